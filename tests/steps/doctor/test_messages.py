import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.reports import findings
from support.tools import oplink

from oplink.steps.doctor.messages import decode, explain

JAVA = 'Exception in thread "main" java.lang.UnsatisfiedLinkError: '


def codes(text):
    return list(findings("--error", text))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("not found", ["not-found"]),
        (JAVA + r"C:\my app\_regex_split_ops.so not found", ["not-found"]),
        (JAVA + "C:\\Jürgen\\x.dll not found\n\tat org.tensorflow.T", ["path", "not-found"]),
        (JAVA + "lib/x.dll not found", ["path", "not-found"]),
        ("TensorFlowException: Cannot parse OpList protocol buffer", ["empty-op-list"]),
        (JAVA + "no jnitensorflow in java.library.path", ["no-native-jar"]),
        (JAVA + "Can't load AMD 64-bit .dll on a IA 32-bit platform", ["java-not-64-bit"]),
        (JAVA + "x.dll: Can't find dependent libraries", ["missing-dll"]),
        ("Trying to access resource using the wrong type. Expected X got X", ["known-broken"]),
        ("Multiple OpKernel registrations\n  match NodeDef", ["two-copies"]),
        ("# Problematic frame:\n# C  [msvcp140.dll+0x12f58]", ["old-runtime"]),
        ("Could not load dynamic library 'cudart64_110.dll'; dlerror: cudart64_110.dll not found",
         ["missing-cuda"]),
        ("at Main.run(Main.java:126)\nat Main.main(Main.java:193)", ["unknown-message"]),
        ("bash: mvn: command not found\nexit", ["unknown-message"]),
    ],
)  # fmt: skip
def test_known_messages(text, expected):
    assert codes(text) == expected


@pytest.mark.parametrize(
    ("code", "spellings"),
    [
        ("no-avx", ["0xC000001D", "c000001d", "exited with code -1073741795.", "3221225501"]),
        ("missing-dll", ["126", "0x7e", "[WinError 126]", "(0x8007007E)", "-1073741515"]),
        ("missing-symbols", ["127", "error code: 127", "0xc0000139", "-2147024769"]),
        ("wrong-format", ["193", "GetLastError=193", "0xc000007b", "HRESULT: 0x8007000B"]),
        ("crash", ["Error 1114", "0x45A", "0xC0000142", "(0xc0000005)"]),
    ],
)
def test_windows_codes_in_hex_and_decimal(code, spellings):
    assert [codes(text) for text in spellings] == [[code]] * len(spellings)


@pytest.mark.parametrize("op", ["'CaseFoldUTF8'", "\\'CaseFoldUTF8\\'", "‘CaseFoldUTF8’"])
def test_an_unregistered_op_gets_its_library(op):
    message = f"Op type not\nregistered {op} in binary running on PC."
    found = findings("--error", message, "--host", "tfjava-0.4.2")["op-not-registered"]
    assert "normalize_ops of tensorflow-text" in found["cause"]
    assert found["command"] == ["oplink", "build", "tensorflow-text", "--host", "tfjava-0.4.2"]


def test_an_entry_point_gets_the_versions_that_have_it():
    message = "Unable to find an entry point named 'TF_StringEncodedSize' in DLL 'tensorflow'."
    found = findings("--error", message)["missing-entry-point"]
    assert "1.5 to 2.3" in found["cause"]
    assert found["command"] == ["oplink", "core", "2.3.4"]


def test_a_log_on_standard_input():
    log = "INFO start\n" * 1000 + "Op type not registered 'SimpleMLCreateModelResource'\n"
    assert "no Windows build" in oplink("doctor", "--error", "-", stdin=log, code=1).stdout


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_logs_as_windows_saves_them(encoding):
    assert decode("Jürgen".encode(encoding)) == "Jürgen"


@given(st.lists(st.sampled_from([".dll not found", "error ", "0x", ": ", "\n"]) | st.text()))
def test_any_text_gets_an_answer(parts):
    assert explain("".join(parts), None)
