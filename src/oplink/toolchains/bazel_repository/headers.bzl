"""Makes a repository of the headers that oplink has unpacked."""

load(":settings.bzl", "SETTINGS")

def _headers(ctx):
    ctx.symlink(ctx.attr.path, "include")
    ctx.file("BUILD", ctx.read(Label("@oplink//:headers.BUILD")))

_repository = repository_rule(_headers, attrs = {"path": attr.string()})

def headers(name):
    _repository(name = name, path = SETTINGS["headers"])
