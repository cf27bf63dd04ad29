import pytest

from oplink.toolchains.bazel_workspace import add_default_build, path_flags, skip_unused_defaults


@pytest.mark.parametrize(
    ("name", "text", "skipped"),
    [
        ("BUILD", 'f(deps = ["@oplink//:tensorflow", "@z", "@//:a"])', True),
        ("a/BUILD.bazel", 'load("@rules_cc//cc:defs.bzl", "cc_binary")', False),
        ("a.bzl", "load('@bazel_skylib//lib:paths.bzl', 'paths')", False),
        ("BUILD", 'genrule(tools = [":script"])', False),
        ("WORKSPACE", "", False),
    ],
)
@pytest.mark.parametrize("place", ["src", "z"])
def test_bazels_defaults_stay_for_whatever_may_need_them(tmp_path, place, name, text, skipped):
    for folder in ("src/a", "z/a"):
        (tmp_path / folder).mkdir(parents=True)
    (tmp_path / place / name).write_text(text)
    skip_unused_defaults(tmp_path / "src", {"z": tmp_path / "z"})
    unread = (place, name) == ("z", "WORKSPACE")
    assert (tmp_path / "src/WORKSPACE.bazel").exists() is (skipped or unread)


@pytest.mark.parametrize(
    ("name", "text", "hidden"),
    [
        ("BUILD", 'cc_binary(deps = ["@oplink//:tensorflow"])', True),
        ("BUILD", 'genrule(cmd = "python x.py")', False),
        ("a.bzl", "ctx.actions.run(use_default_shell_env = True)", False),
        ("BUILD", 'load("@elsewhere//:rules.bzl", "anything")', False),
        ("WORKSPACE", "", False),
    ],
)
def test_the_users_path_stays_for_whatever_may_read_it(tmp_path, name, text, hidden):
    (tmp_path / name).write_text(text)
    assert bool(path_flags(tmp_path, {})) is hidden


def test_only_sources_with_no_build_file_get_the_default(tmp_path):
    (tmp_path / "a").mkdir()
    (tmp_path / "a/BUILD").touch()
    add_default_build(tmp_path, ["//:x.dll"])
    (tmp_path / "a/BUILD").unlink()
    add_default_build(tmp_path, ['//:x".dll'])
    assert not (tmp_path / "BUILD.bazel").exists()
    add_default_build(tmp_path, ["//:x.dll"])
    assert 'name = "x.dll"' in (tmp_path / "BUILD.bazel").read_text()
