"""Whatever the doctor offers fits the facts in the message, and can be carried out."""

import re
import subprocess
import sys
from pathlib import Path

import pytest
from support.fake_pe import fake_dll
from support.messages import explain, words_of
from support.reports import findings, printed, report
from support.tools import oplink

from oplink.catalog import lookup, records
from oplink.catalog.hosts import WINDOWS
from oplink.catalog.messages import table
from oplink.doctor import advice
from oplink.doctor.facts import Facts
from oplink.doctor.logs.clues import read_facts
from oplink.doctor.logs.text import Log


def rows(name):
    """Public reports with names and paths replaced. Their answers are model-labelled."""
    lines = (Path(__file__).parents[1] / "data/messages" / name).read_text("utf-8").splitlines()
    return [line.split("\t")[0] for line in lines[1:]]


SAMPLES = rows("advice.tsv")
# For each row: the code, words that the answer must have, and words that it must not.
ANSWERS = [
    ("no-kernel", ["no Windows build", "HierarchicalCopyAllReduce"], ["TensorFlow 1", "contrib"]),
    ("op-not-registered", ["tensorflow-addons==0.11.2"], ["0.12", "0.22"]),
    ("other-version", ["--host python-2.20", "assumes", "2.10.0 with 2.10"], ["2.22", "2.4.3"]),
    ("no-wheel", ["linux", "tensorflow-text==2.3.0"], ["2.22", "oplink build"]),
    ("other-version", ["only with TensorFlow 2.10", "tensorflow-cpu==2.10.0"], ["oplink"]),
    ("missing-dll", ["references no core", "x64", "VC runtime"], ["inner"]),
    ("no-wheel", ["32-bit", "no wheel for this version of Python"], []),
    ("missing-dll", ["tensorflow.dll and tensorflow.lib", "oplink core 2.3.4", "assumes"], []),
    ("no-native-jar", ["native method", "different versions", "did not load"], []),
    ("no-artifact", ["no Windows jar of TF Java 1.2.0", "core tfjava-1.2.0"], ["mirror"]),
    ("other-version", ["NumPy 2.6", "2.4.6"], []),
    ("op-not-registered", ["whitespace_tokenizer_v2", "inference"], []),
]
NONE_FOR = "ERROR: No matching distribution found for "
PYTHON = 'File "C:\\Python{}\\lib\\site-packages\\a.py", line 1\nRuntimeError: '
DOTNET = "Tensorflow.TensorflowException: "


def no_op(op):
    return f"Op type not registered '{op}' in binary running on PC."


# Written for these tests, in the same form.
KINDS = {
    PYTHON.format(38) + "No module named 'tensorflow_text'": (["python-2.13"], ["2.14"]),
    PYTHON.format(37) + no_op("CaseFoldUTF8"): (["python-2.11"], ["2.12"]),
    PYTHON.format(36) + no_op("CaseFoldUTF8"): (["tensorflow-text==2.6.0"], ["oplink build"]),
    PYTHON.format(36) + no_op("FastBertNormalize"): (["use Python 3.10 to"], ["pip install"]),
    PYTHON.format(310) + no_op("Addons>Mish"): (["Python 3.5 to 3.8"], ["pip install", "0.22"]),
    PYTHON.format(39) + no_op("GatherTree"): (["tf.contrib", "TensorFlow 1.15"], ["pip install"]),
    PYTHON.format(36) + no_op("GatherTree"): (["tensorflow==1.15.*"], []),
    PYTHON.format(38) + no_op("StatelessShuffle"): (["tensorflow==2.13.*"], []),
    PYTHON.format(312) + NONE_FOR + "tensorflow-io-gcs-filesystem": (["drop"], ["pip install"]),
    PYTHON.format(312) + NONE_FOR + "tensorflow-directml-plugin": (["3.10"], ["pip install"]),
    PYTHON.format(311) + NONE_FOR + "tensorflow==2.10.1": (["3.7 to 3.10", "2.12 to"], ["pip "]),
    "satisfies the requirement tensorflow==2.15 (from versions: 2.16.0rc0, 2.16.1)":
        (["Python 3.12", "TensorFlow 2.16 to"], ["pip "]),
    "Python: 3.7.7\nTF Version: 2.2.0\n" + NONE_FOR + "tensorflow-text":
        (["TensorFlow 2.2 and Python 3.7", "Move to TensorFlow 2.4 to 2.11"], ["oplink build"]),
    "satisfies the requirement tensorflow-text==1.15.0 (from versions: 0.1.0, 1.15.1)":
        (["linux", "tensorflow-text==1.15.1"], ["WSL"]),
    NONE_FOR + "tensorflow-text<2.4,>=2.3": (["fits TensorFlow 2.3", "WSL"], ["oplink build"]),
    NONE_FOR + "tensorflow-text==1.15.0rc0": (["fits TensorFlow 1.15"], ["oplink build"]),
    NONE_FOR + "tensorflow-io==0.25.0": (["tensorflow==2.8.*", "tensorflow-io==0.25.0"], []),
    "unable to open file: libtensorflow_io.so\nNotImplementedError: x":
        (["0.25.0 with 2.8", "0.26.0 with 2.9"], []),
    "UserWarning: Tensorflow Addons supports using Python ops for all Tensorflow versions above\n"
    "The versions of TensorFlow you are currently using is 2.9.1 and is not supported.":
        (["tensorflow-addons==0.17.1"], ["assumes"]),
    DOTNET + no_op("FusedBatchNormV3"): (["core-", "--format nupkg"], ["tfjava", "djl", "python"]),
    "TFException: " + no_op("LeakyRelu"): (["oplink core 1.15.5"], ["tfjava"]),
    DOTNET + no_op("Addons>Mish"): (["--host core-2.3.4"], ["tfjava"]),
    no_op("LeakyRelu"): (["1.15 or later"], ["tfjava", "core-"]),
    no_op("ImageProjectiveTransform") + "\n at a.B(B.java:1) ~[tensorflow-core-api-0.4.2.jar]":
        (["image_ops of tensorflow-contrib"], ["needs TensorFlow", "core-1"]),
    "No OpKernel was registered to support Op 'Resampler' with these attrs. Registered kernels:\n"
    "  device='GPU'": (["for the processor"], ["not loaded"]),
    "No OpKernel was registered to support Op 'TPUOrdinalSelector'. <no registered kernels>":
        (["on any device"], ["cast"]),
    "The type initializer for 'Tensorflow.Binding' threw an exception. ---> A.BException: c":
        (["knows no other error"], ["does not show"]),
    "Nie można odnaleźć punktu wejścia „TF_NewGraph” w bibliotece DLL": (["calls TF_NewGraph"], []),
    "at Tensorflow.c_api.TF_StringEncodedSize(UInt64 len)": (["oplink core 2.3.4"], []),
    "UnsatisfiedLinkError: 'long org.tensorflow.Graph.allocate()'": (["native method"], []),
    "failed to run custom build command for `tensorflow-sys v0.23.0`": (["core 2.11"], ["assumes"]),
}  # fmt: skip


def assert_words(finding, said, unsaid):
    assert [words for words in said if words not in words_of(finding)] == [], finding
    assert [words for words in unsaid if words in words_of(finding)] == [], finding


@pytest.mark.parametrize(
    ("text", "answer"), list(zip(SAMPLES, ANSWERS, strict=True)), ids=range(12)
)
def test_each_report_gets_its_answer(text, answer):
    (found,) = explain(text, None)
    assert found.code == answer[0]
    assert_words(found, *answer[1:])


@pytest.mark.parametrize("text", KINDS, ids=range(len(KINDS)))
def test_the_offer_fits_the_facts(text):
    (found,) = explain(text, None)
    assert_words(found, *KINDS[text])


def test_what_is_assumed_is_called_so():
    def notes(text):
        return " ".join(report("doctor", "--error", text)["notes"])

    assert "assumes Windows" in notes(no_op("RougeL"))
    assert "assumes Linux" in notes(SAMPLES[3])
    assert notes(SAMPLES[2]) == ""
    assert "assumes the host tfjava-" in explain(no_op("RougeL"), None)[0].fix
    assert "assumes" not in explain(no_op("RougeL"), lookup.host("tfjava-0.5.0"))[0].fix


TEXTS = [
    *SAMPLES,
    *rows("reports.tsv"),
    *KINDS,
    *(m.example for m in table().messages if m.example),
]


def test_an_answer_starts_with_a_fix_of_three_sentences_at_most():
    fixes = {found.fix for text in TEXTS for found in explain(text, None)}
    fixes |= {one.fix for message in table().messages for one in (message, *message.answers)}
    whole = (fix.replace("{examine}", table().examine) for fix in fixes)
    assert [fix for fix in whole if len(re.findall(r"\.(?: |$)", fix)) > 3] == []
    assert printed("doctor", "--error", SAMPLES[0])[1].startswith("fix: ")


@pytest.mark.parametrize("package", ["tensorflow-text", "tensorflow-addons", "tensorflow-io"])
def test_no_python_is_offered_a_tensorflow_that_it_cannot_install(package):
    for python in (f"3.{number}" for number in range(5, 16)):
        command = advice.install(package, Facts(language="python", python=python)).command or ()
        for minor in re.findall(r"(?:tensorflow==|python-)(\d\.\d+)", " ".join(command)):
            own = (
                one for one in records.releases()["tensorflow"].values() if one.tensorflow == minor
            )
            assert any(python in one.pythons.get(WINDOWS, ()) for one in own), command


def test_a_library_for_another_version_lists_only_hosts_of_the_users_language(tmp_path):
    only_2_4 = next(name for name, known in records.symbols().items() if known == {"2.4"})
    (tmp_path / "ops.dll").write_bytes(fake_dll({"tensorflow.dll": [only_2_4]}))
    fix = findings(tmp_path, "--host", "core-2.10.1", "--offline")["other-version"]["fix"]
    assert ("core-2.4.1" in fix, "tfjava" in fix) == (True, False)


def test_in_pythons_own_folder_a_library_meets_pythons_core(tmp_path):
    only_2_4 = next(name for name, known in records.symbols().items() if known == {"2.4"})
    core, exports = "_pywrap_tensorflow_internal.pyd", [only_2_4, "PyInit__pywrap"]
    (tmp_path / "_ops.so").write_bytes(fake_dll({core: [only_2_4]}))
    (tmp_path / core).write_bytes(fake_dll({"python38.dll": ["f"]}, exports, version="2.4.1"))
    assert findings(tmp_path) == {}
    (tmp_path / core).write_bytes(fake_dll({"python38.dll": ["f"]}, exports[1:], version="2.5.0"))
    assert list(findings(tmp_path)) == ["other-version"]


def commands():
    """Each command for the texts, with the platform and the Pythons that it is offered for."""
    found = {}
    for text in (*SAMPLES, *KINDS):
        user, (finding, *_) = read_facts(Log(text), Facts(), []), explain(text, None)
        named = re.search(r"Python (3\.\d+)(?: (?:to|or) (3\.\d+))?,? ", finding.fix)
        pythons = {user.python} if user.python else set(named.groups()) if named else {"3.12"}
        if finding.command:
            found[finding.command] = (user.platform, pythons - {None})
    for answer in (one for message in table().messages for one in message.answers if one.install):
        pythons = {*answer.pythons[:1], *answer.pythons[-1:]} or {"3.12"}
        found["pip", "install", *answer.install] = (WINDOWS, pythons)
    return found


def resolve(requirements, python, platform):
    """uv resolves for no Python before 3.7, and pip reads markers for this machine."""
    if any(";" in one for one in requirements) or python not in ("3.5", "3.6"):
        target = "x86_64-pc-windows-msvc" if platform == WINDOWS else "x86_64-manylinux_2_31"
        argv = [
            "uv",
            "pip",
            "compile",
            "-",
            "--python",
            sys.executable,
            "--python-platform",
            target,
        ]
        argv += ["--python-version", python]
        for package in ("tensorflow", "tensorflow-cpu", "numpy", *table().packages):
            argv += ["--only-binary", package]
        return subprocess.run(
            [sys.executable, "-m", *argv],
            input="\n".join(requirements),
            capture_output=True,
            text=True,
        )
    return None


@pytest.mark.real
def test_each_installers_command_resolves_for_the_python_that_is_named():
    resolved = 0
    for command, (platform, pythons) in commands().items():
        for python in pythons if command[0] == "pip" else ():
            if done := resolve(command[2:], python, platform):
                assert done.returncode == 0, (command, python, done.stderr)
                resolved += 1
    assert resolved > 15


@pytest.mark.real
def test_each_of_oplinks_commands_for_the_reports_runs(tmp_path):
    printed = {found.command for text in SAMPLES for found in explain(text, None)}
    own = sorted(command for command in printed if command and command[0] == "oplink")
    assert {command[1] for command in own} == {"build", "core"}
    # tests/hosts/test_tfjava_project.py makes that jar, which takes minutes.
    own.remove(("oplink", "core", "tfjava-1.2.0", "--format", "maven"))
    for number, command in enumerate(own):
        oplink(*command[1:], "--no-verify", "--out", tmp_path / str(number))
        assert any((tmp_path / str(number)).iterdir())
