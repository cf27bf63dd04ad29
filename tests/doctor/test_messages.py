import re
import shlex
import textwrap
from typing import get_args

import message_table
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.fake_pe import fake_dll
from support.messages import explain, words_of
from support.reports import findings, printed, report
from support.tools import oplink

from oplink.catalog import lookup
from oplink.catalog.messages import table
from oplink.doctor.facts import Facts
from oplink.doctor.findings import Code
from oplink.doctor.messages import decode, recognise

JAVA = 'Exception in thread "main" java.lang.UnsatisfiedLinkError: '
TRACEBACK = 'Traceback (most recent call last):\n  File "run.py", line 3, in <module>\n'
CUDA = (
    "W dso_loader.cc:64] Could not load dynamic library 'cudart64_101.dll'; dlerror: "
    "cudart64_101.dll not found\nI cudart_stub.cc:29] Ignore above cudart dlerror if you do not "
    "have a GPU set up on your machine.\n"
)
PACKAGES = r"D:\env\Lib\site-packages"


def no_op(op):
    return f"Op type not registered '{op}' in binary running on BOX. Make sure the Op and Kernel"


# Written for these tests, in the form of public reports: the log, its codes in order, words that
# the first answer must have, and words that no answer may have.
LOGS = {
    "an error after a warning": (
        CUDA + JAVA + r"D:\my ops\_normalize_ops.so not found",
        "not-found missing-cuda", ["Python's core", "build tensorflow-text --host tfjava-"], [],
    ),
    "a warning alone": (CUDA, "missing-cuda", ["only a warning", "CUDA 10.1"], []),
    "an unknown error after a warning": (
        CUDA + "java.lang.IllegalStateException: closed", "unknown-message missing-cuda", [], [],
    ),
    "a warning on Linux": (
        "Could not load dynamic library 'libcudart.so.11.0'; dlerror: libcudart.so.11.0: cannot "
        "open shared object file: No such file or directory\n" + TRACEBACK + no_op("RougeL"),
        "op-not-registered missing-cuda", ["import tensorflow_text"], ["Windows"],
    ),
    "CUDA that is required": (
        TRACEBACK + "ImportError: Could not find 'cudart64_90.dll'. TensorFlow requires that",
        "missing-cuda", ["does not run without CUDA 9.0"], ["warning"],
    ),
    "a failed load, then its op": (
        no_op("RougeL") + "\n" + JAVA + r"C:\x\ops.dll not found",
        "not-found op-not-registered", [], [],
    ),
    "a library of one's own": (JAVA + r"C:\x\my_image_ops.so not found", "not-found",
        [], ["build"]),
    "a library of two recipes": (
        JAVA + PACKAGES + r"\tensorflow\contrib\image\_image_ops.so not found",
        "not-found", ["build tensorflow-contrib"], ["import tensorflow"],
    ),
    "python": (
        TRACEBACK + "RuntimeError: " + no_op("Addons>Resampler"),
        "op-not-registered", ["import tensorflow_addons"], ["tfjava"],
    ),
    "node": (
        "Error: Failed to load SavedModel: " + no_op("SentencepieceOp"),
        "op-not-registered", ["tfjs-node"], ["oplink build"],
    ),
    "serving": (
        "E tensorflow_serving/util/retrier.cc:37] Loading servable failed: " + no_op("RougeL"),
        "op-not-registered", ["TensorFlow Serving"], ["oplink build"],
    ),
    "keras": (
        "ImportError: BertTokenizer requires `tensorflow` and `tensorflow-text` for text",
        "no-wheel", ["after 2.10"], [],
    ),
    "dotnet": (
        "Tensorflow.TensorflowException: " + no_op("RegexSplitWithOffsets"),
        "op-not-registered", ["--format nupkg"], ["tfjava"],
    ),
    "djl": (
        no_op("TFText>NgramsStringJoin") + "\n at ai.djl.tensorflow.engine.TfModel.load",
        "op-not-registered", ["ngrams_op", "--host djl-"], ["tfjava"],
    ),
    "java on linux, with its jar in the trace": (
        "Reading SavedModel from: /home/ann/model\n" + no_op("CaseFoldUTF8")
        + "\n at org.tensorflow.Graph.load(Graph.java:1) ~[tensorflow-core-api-0.4.1.jar:na]",
        "op-not-registered", ["--host tfjava-0.4.1 --platform linux-x86_64"], [".dll"],
    ),
    "java on a mac": (
        "Reading SavedModel from: /Users/ann/model\norg.tensorflow.exceptions.TensorFlowException: "
        + no_op("CaseFoldUTF8"),
        "op-not-registered", ["--platform macosx-x86_64"], [".dll"],
    ),
    "an op that moved into the core": (
        no_op("LSTMBlockCell"), "op-not-registered",
        ["lstm_ops", "1.15 or later", "--host tfjava-legacy-1.12.0"], [],
    ),
    "a newer op": (no_op("StatelessShuffle"), "op-not-registered", ["2.10 or later"], ["build "]),
    "an op of one's own": (no_op("My>AddTwice"), "op-not-registered", ["My>AddTwice"], []),
    "an op without quotes": (
        "ValueError: No op named GatherTree in defined operations.",
        "op-not-registered", ["GatherTree is defined", "tf.contrib"], [],
    ),
    "a library's kernel": (
        JAVA + "No OpKernel was registered to support Op 'GRUBlockCell' used by node a",
        "no-kernel", ["gru_ops of tensorflow-contrib", "oplink build"], [],
    ),
    "a core's kernel": (
        "No OpKernel was registered to support Op 'CudnnRNN' with these attrs.",
        "no-kernel", ["CudnnRNN", "GPU"], ["oplink build"],
    ),
    "a refused attribute": (
        "NodeDef mentions attr 'batch_dims' not in Op<name=GatherV2; signature=params:Tparams -> "
        "output:Tparams>. (Check whether your GraphDef-interpreting binary is up to date",
        "newer-model", ["batch_dims of GatherV2", "TensorFlow 1.15 or later"], [],
    ),
    "an ignored attribute before an error": (
        "NodeDef mentions attribute grad_a which is not in the op definition: Op<name=MatMul; sig\n"
        + no_op("DisableCopyOnRead"),
        "op-not-registered newer-model", ["2.10 or later"], [],
    ),
    "pip": (
        "Could not find a version that satisfies the requirement tensorflow_text<2.16,>=2.15",
        "no-wheel", ["no Windows wheel of tensorflow-text after 2.10"], ["tfjava"],
    ),
    "text in python": (
        TRACEBACK + "NotFoundError: " + PACKAGES + r"\tensorflow_text\ops\_mst_ops.so not found",
        "other-version", ["minor version"], ["Python's core"],
    ),
    "io in python": (
        "NotImplementedError: unable to open file: libtensorflow_io.so, from paths: ['x']\ncaused "
        "by: ['[WinError 127] The specified procedure could not be found']",
        "other-version", ["0.27.0 with 2.10", "0.31.0 with 2.11"], [],
    ),
    "text on a mac": (
        "NotFoundError: dlopen(/Users/a/site-packages/tensorflow_text/python/ops/_mst_ops.dylib, "
        "0x0006): Symbol not found: __ZN10tensorflow8OpKernelD2Ev",
        "other-version", ["minor version", "tensorflow-text==2.16.1"], ["Windows"],
    ),
    "decision forests": (
        "NotFoundError: " + PACKAGES + r"\tensorflow_decision_forests\ops\training.so not found",
        "no-windows-build", ["WSL"], ["Python's core", "relative"],
    ),
    "python's own core": (
        TRACEBACK + "ImportError: DLL load failed while importing _pywrap_tensorflow_internal: The "
        "specified module could not be found.\nFailed to load the native TensorFlow runtime.",
        "missing-dll", ["VC runtime"], ["--java"],
    ),
    "dotnet without a core": (
        "System.FormatException: Tensorflow exception triggered while loading model. ---> "
        "System.DllNotFoundException: Unable to load DLL 'tensorflow': x (HRESULT: 0x8007007E)",
        "missing-dll", ["Redist", "x64", "output folder"], ["--java"],
    ),
    "dotnet with a core that crashes": (
        "System.DllNotFoundException: Unable to load DLL 'tensorflow': (HRESULT: 0x8007045A)",
        "crash", ["AVX"], ["--java"],
    ),
    "an entry point in Mono's words": (
        "System.EntryPointNotFoundException: TF_StringDecode\n  at Tensorflow.c_api.Decode",
        "missing-entry-point", ["calls TF_StringDecode,", "2.3.1", "core 2.3.4 --format nupkg"], [],
    ),
    "legacy java": (
        JAVA + "Cannot find TensorFlow native library for OS: windows, architecture: x86_64. See",
        "no-native-jar", ["libtensorflow_jni", "NativeLibrary.DEBUG=1"], ["32-bit"],
    ),
    "legacy java in 32 bits": (
        JAVA + "Cannot find TensorFlow native library for OS: windows, architecture: x86. See",
        "java-not-64-bit", [], [],
    ),
    "djl before its engine": (
        JAVA + "no jnitensorflow in java.library.path\n at ai.djl.Demo.main(Demo.java:9)",
        "no-native-jar", ["engine had not started", "Engine.getEngine"], ["classifier"],
    ),
    "java on apple silicon": (
        JAVA + "no jnitensorflow in java.library.path: /Users/ann/lib (Mac OS X, aarch64)",
        "no-native-jar", ["macosx-arm64"], ["windows"],
    ),
    "wordpiece in an old bundle": (
        "FAILED_PRECONDITION: WordpieceTokenizeWithOffsets cannot reach its lookup table",
        "known-broken", ["fast wordpiece", "Build the bundle again"], [],
    ),
    "a shell's exit code": ("Process ended with exit code 127", "unknown-message", [], []),
    "a code before a date": ("LoadLibrary: error 126\n2024-05-01 done", "missing-dll", [], []),
}  # fmt: skip


@pytest.mark.parametrize(("log", "expected", "said", "unsaid"), LOGS.values(), ids=LOGS)
def test_a_log_gets_its_cause_first_and_an_answer_for_its_user(log, expected, said, unsaid):
    found = explain(log, None)
    assert [finding.code for finding in found] == expected.split()
    assert [words for words in said if words not in words_of(found[0])] == []
    assert [words for words in unsaid if words in " ".join(map(words_of, found))] == []


def wrapped(log, start, width=80):
    """As a console breaks it, when the first line begins in column `start`."""
    lines = (" " * start + log).splitlines()
    return "\r\n".join(line[n : n + width] for line in lines for n in range(0, len(line), width))


@pytest.mark.parametrize("log", [log for log, *_ in LOGS.values()], ids=LOGS)
def test_wrapped_text_and_markdown_get_the_answer_of_clean_text(log):
    forms = [wrapped(log, start) for start in range(0, 80, 7)]
    forms += [
        wrapped(log, 0, 7),
        textwrap.fill(log, 30, replace_whitespace=False, break_long_words=False),
        f"```text\n{log}\n```",
        textwrap.indent(wrapped(log, 0), "> "),
        re.sub(r"'([\w>.]+)'", r"'**\1**'", log),
        re.sub(r"'([\w>.]+)'", r"`\1`", log),
        re.sub(r"[\\_]", r"\\\g<0>", log),
        log.replace("<", "&lt;").replace(">", "&gt;").replace("'", "&#39;"),
        re.sub(r"(\w+Error)", "\x1b[1;31m\\1\x1b[0m", log),
    ]
    clean = explain(log, None)
    for form in forms:
        assert explain(form, None) == clean, form


EXAMPLES = [message for message in table().messages if message.example]
SYSTEMS = {"windows": "", "linux": "/home/a/b\n", "macosx": "darwin\n"}


@pytest.mark.parametrize("message", EXAMPLES, ids=lambda message: message.name)
def test_each_message_of_the_table_knows_its_example(message):
    assert set(message.explains) <= {other.name for other in table().messages}
    for language in message.languages or (None, "java", "djl", "dotnet", "node", "python", "c"):
        for system in message.systems or SYSTEMS:
            found = recognise(SYSTEMS[system] + message.example, Facts(language=language), [])
            assert {finding.code for finding in found[message.name]} == {message.code}
            assert all(finding.cause and finding.fix for finding in found[message.name])


def test_the_troubleshooting_page_has_the_table_and_a_true_example(monkeypatch):
    page = message_table.PAGE.read_text("utf-8")
    assert page == message_table.updated()
    assert tuple(table().codes) == get_args(Code)
    command, output = re.findall(r"(?s)```\w+\n(.*?)```", page)[:2]
    monkeypatch.setenv("COLUMNS", "100")
    assert printed(*shlex.split(command)[1:]) == (1, output)


def test_the_host_decides_the_language():
    (found,) = explain("no jnitensorflow in java.library.path", lookup.host("djl-0.27.0"))
    assert found.fix.startswith("Call Engine.getEngine")


def test_a_message_is_answered_for_the_core_that_was_given(tmp_path):
    def answer(version):
        core.write_bytes(fake_dll(version=version))
        return findings("--error", no_op("SentencepieceOp"), "--core", core)["op-not-registered"]

    core = tmp_path / "tensorflow.dll"
    assert answer("2.4.1")["command"] == ["oplink", "build", "tensorflow-text", "--core", str(core)]
    old = answer("2.3.1")
    assert (old["command"], "built for TensorFlow 2.3" in old["details"][0]) == (None, True)


def test_a_warning_is_not_called_a_problem():
    assert report("doctor", "--error", CUDA)["findings"][0]["warning"]
    lines = printed("doctor", "--error", CUDA)[1].splitlines()
    labels = [line.split()[0] for line in lines if line[:1].isalnum()]
    assert (labels, lines[-1]) == (["fix:", "warning:", "1"], "1 warning found.")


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


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_logs_as_windows_saves_them(encoding):
    assert decode("Jürgen".encode(encoding)) == "Jürgen"


PIECES = [
    ".so not found",
    "Error: ",
    "0x",
    "\\" * 200,
    "\n",
    "entry point TF_",
    "No op named ",
    "‘",
]


@given(st.lists(st.sampled_from(PIECES) | st.text()))
def test_any_text_gets_an_answer(parts):
    assert explain("".join(parts), None)
