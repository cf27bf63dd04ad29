"""What pip, uv, Poetry and Maven really wrote, in `data/messages`.

pip 26.3 and uv 0.13 had Windows as their platform, Poetry 2.5 ran under Wine, and Maven 3.8.7 had a
folder as its mirror. Only the addresses are replaced.
"""

from pathlib import Path

import pytest
from support.messages import explain
from support.reports import findings, report

from oplink.catalog import lookup
from oplink.catalog.messages import table

LOGS = Path(__file__).parents[1] / "data/messages"
PIN = "tensorflow-io-gcs-filesystem==0.31.0; sys_platform == 'win32' and python_version < '3.12'"
NONE_FOR = "ERROR: No matching distribution found for "


def log(name):
    return (LOGS / f"{name}.txt").read_text("utf-8")


def wheel(minor):
    return ("oplink", "build", "tensorflow-text", "--host", f"python-{minor}", "--format", "wheel")


@pytest.mark.parametrize(
    ("text", "minor"),
    [
        (log("pip-text"), "2.15"),
        (log("pip-text-range"), "2.19"),
        (log("uv-sync-text"), "2.20"),
        (log("uv-models"), "2.19"),
        (log("uv-mediapipe"), "2.15"),
        (NONE_FOR + "TensorFlow_Text==2.14.*", "2.14"),
        (NONE_FOR + "tensorflow-text==2.16.0rc0", "2.16"),
        (NONE_FOR + "tensorflow-text>=2.12,<2.14", "2.13"),
        (NONE_FOR + "tensorflow-text<=2.12.1", "2.12"),
        ("Collecting tensorflow==2.17.1\n" + NONE_FOR + "tensorflow-text>=2.11", "2.17"),
        ("Unable to find installation candidates for tensorflow-text (2.16.1)", "2.16"),
        ("Not available from current channels:\n\n  - tensorflow-text=2.13", "2.13"),
        ("The user requested tensorflow==2.15.0\n"
         "tensorflow-text 2.10.0 depends on tensorflow<2.11 and >=2.10.0", "2.15"),
        ("a 2.14.2 depends on tensorflow-text~=2.14.0\n"
         "a 2.13.2 depends on tensorflow-text~=2.13.0", "2.14"),
        ("Collecting mediapipe-model-maker\nCollecting pyyaml<6 (from tf-models-official>=2.11.5)\n"
         "error: metadata-generation-failed", "2.15"),
        ("ERROR: Cannot install tf-models-official==2.16.0, as it has conflicting needs", "2.16"),
    ],
    ids=lambda value: value[:20],
)  # fmt: skip
def test_the_wheel_is_for_the_version_that_was_asked_for(text, minor):
    (found,) = explain(text, None)
    assert found.command == wheel(minor)
    assert (f"for TensorFlow {minor}," in found.fix, "2.22" in found.fix) == (True, False)


@pytest.mark.parametrize("text", [log("uv-text-any"), NONE_FOR + "tensorflow-text>=2.15"])
def test_with_no_bound_the_answer_says_that_the_version_is_open(text):
    assert "--project or --host names yours" in explain(text, None)[0].fix


def test_a_version_that_oplink_has_no_wheel_for_gets_no_other():
    (old,) = explain(f"{NONE_FOR}tensorflow-text==2.9.0", None)
    assert old.command[:4] == ("pip", "install", "tensorflow==2.9.*", "tensorflow-text==2.9.0")
    assert "Python 3.7 to 3.10" in old.fix
    (unknown,) = explain(f"{NONE_FOR}tensorflow-text==2.99.0", None)
    assert (unknown.command, "fits TensorFlow 2.99" in unknown.fix) == (None, True)


def test_the_users_tensorflow_wins_over_the_message():
    (found,) = explain(log("pip-text"), lookup.host("python-2.18"))
    assert found.command == wheel("2.18")
    assert found.details == ("The message asks for 2.15, but your TensorFlow is 2.18.",)
    assert explain(log("pip-text"), lookup.host("python-2.15"))[0].details == ()


@pytest.mark.parametrize(
    ("name", "start"),
    [
        ("pip-gcs", "pip install"),
        ("pip-gcs312", "pip install"),
        ("uv-gcs", "uv pip install"),
        ("uv-sync-gcs", "uv add"),
        ("poetry-gcs", "poetry add"),
    ],
)
def test_the_gcs_filesystem_is_pinned_with_the_users_tool(name, start):
    (found,) = explain(log(name), None)
    assert " ".join(found.command).startswith(f"{start} {PIN}")


def test_a_python_project_gives_the_version_and_the_tool(tmp_path):
    project = '[project]\nname = "a"\ndependencies = ["tensorflow==2.15.1"]\n[tool.uv]\n'
    (tmp_path / "pyproject.toml").write_text(project, "utf-8")

    def answer(text):
        (found,) = findings("--project", tmp_path, "--error", text).values()
        return found

    text = answer("ModuleNotFoundError: No module named 'tensorflow_text'")
    assert (tuple(text["command"]), "lines for uv" in text["details"][0]) == (wheel("2.15"), True)
    assert tuple(answer("KeyError: 'CaseFoldUTF8'")["command"]) == wheel("2.15")
    assert answer(log("pip-gcs"))["command"][:3] == ["uv", "add", PIN]
    assert report("doctor", "--project", tmp_path, "--offline", "--cpu", "avx")["ok"]


@pytest.mark.parametrize(
    ("name", "code", "words"),
    [
        ("pip-df", "no-windows-build", "ydf"),
        ("uv-tfjs", "no-windows-build", "WSL"),
        ("uv-cuda", "no-gpu", "WSL"),
        ("maven-mirror", "no-artifact", "<mirrorOf>*,!oplink</mirrorOf>"),
        ("maven-mirror-again", "no-artifact", "<mirrorOf>*,!oplink</mirrorOf>"),
    ],
)
def test_what_no_build_cures(name, code, words):
    (found,) = explain(log(name), None)
    assert (found.code, words in found.fix, found.command) == (code, True, None)


@pytest.mark.parametrize("package", table().packages)
def test_each_package_of_the_table_is_known_in_pips_message(package):
    (found,) = explain(NONE_FOR + package, None)
    assert (found.code == "unknown-message", found.inferred) == (False, False)


def test_only_oplinks_packages_are_blamed_on_nuget_s_lines():
    text = "a.csproj : error NU1008: Projects that use central versions ... items: {}."
    assert "--project ." in explain(text.format("oplink.core"), None)[0].fix
    assert explain(text.format("Serilog"), None)[0].code == "unknown-message"


def test_only_oplinks_artifacts_are_blamed_on_a_mirror():
    text = log("maven-mirror")
    assert "mirrorOf" in explain(text.replace("oplink:", "com.example:"), None)[0].fix
    assert "mirrorOf" not in explain(text.replace("in company", "in oplink"), None)[0].fix
    other = text.replace("oplink:tensorflow-text-tfjava-1.1.0", "org.example:util")
    assert explain(other, None)[0].code == "unknown-message"


def test_the_platforms_that_uv_lists_are_not_the_users():
    on_a_mac = log("uv-gcs").replace("macosx_12_0_arm64", "win32").replace("win_amd64", "macosx_14")
    assert "macosx" in explain(on_a_mac, None)[0].cause
