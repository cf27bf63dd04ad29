"""Runs a generator for Windows, such as protoc.exe: directly, or under Wine. It needs no bash."""

load(":settings.bzl", "SETTINGS")

def _generate(ctx):
    package = "/".join([part for part in (ctx.label.workspace_root, ctx.label.package) if part])
    folders = {
        "RULEDIR": "/".join([part for part in (ctx.bin_dir.path, package) if part]),
        "SRCDIR": package or ".",
    }
    named = depset(ctx.attr.srcs + ctx.attr.data).to_list()  # a repeated one crashes Bazel
    arguments = []
    for word in ctx.attr.args:
        if word == "$(SRCS)":
            arguments += [file.path for file in ctx.files.srcs]
        else:
            word = ctx.expand_location(word, named)
            arguments.append(ctx.expand_make_variables("args", word, folders))
    tool, wine = ctx.file.tool, SETTINGS["env"].get("OPLINK_WINE")
    ctx.actions.run(
        executable = wine or tool,
        arguments = ([tool.path] if wine else []) + arguments,
        inputs = ctx.files.srcs + ctx.files.data + [tool],
        outputs = ctx.outputs.outs,
        env = SETTINGS["env"],
        mnemonic = "Generate",
        progress_message = "Running %s for %%{label}" % tool.basename,
    )

generate = rule(
    _generate,
    attrs = {
        "args": attr.string_list(doc = "May hold $(SRCS), $(SRCDIR), $(RULEDIR) and $(location X)."),
        "data": attr.label_list(allow_files = True, doc = "Other files that the tool reads or loads."),
        "outs": attr.output_list(mandatory = True),
        "srcs": attr.label_list(allow_files = True),
        "tool": attr.label(allow_single_file = [".exe"], mandatory = True),
    },
)

def protoc(name, srcs, tool, **rest):
    """X.pb.h and X.pb.cc beside each X.proto. Imports start at the package."""
    generate(
        name = name,
        srcs = srcs,
        outs = [src[:-len(".proto")] + end for src in srcs for end in (".pb.h", ".pb.cc")],
        args = ["--proto_path=$(SRCDIR)", "--cpp_out=$(RULEDIR)", "$(SRCS)"],
        tool = tool,
        **rest
    )

def flatc(name, srcs, tool, args = [], **rest):
    """X_generated.h beside each X.fbs, which must be in one folder."""
    folder = srcs[0].rpartition("/")[0] or "."
    generate(
        name = name,
        srcs = srcs,
        outs = [src[:-len(".fbs")] + "_generated.h" for src in srcs],
        args = ["--cpp", "-o", "$(RULEDIR)/" + folder, "-I", "$(SRCDIR)"] + args + ["$(SRCS)"],
        tool = tool,
        **rest
    )
