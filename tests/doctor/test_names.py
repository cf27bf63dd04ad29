"""Messages of the kinds that users report, in wordings that no rule need know."""

import io
import sys
from pathlib import Path

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from support.messages import explain, words_of
from support.reports import printed, report

from oplink.catalog import lookup
from oplink.catalog.messages import table
from oplink.doctor.messages import LONGEST

# Public reports with names and paths replaced. Their answers are model-labelled.
REPORTS = Path(__file__).parents[1] / "data/messages/reports.tsv"
ROWS = [line.split("\t")[0] for line in REPORTS.read_text("utf-8").splitlines()[1:]]
GCS = (
    "no-wheel",
    ["Keep your version of TensorFlow", "==0.31.0; sys_platform", "3.11", "does not ask"],
    ["oplink build "],
)
# For each row: the code, words that the answer must have, and words that it must not.
ANSWERS = [
    GCS,
    GCS,
    ("no-wheel", ["--host python-2.15 --format wheel"], ["2.22"]),
    ("no-wheel", ["Probably", "old tf-models-official", "--host python-2.20"], ["2.22"]),
    ("no-wheel", ["is installed and fails to import", "python -c import tensorflow_text"], []),
    ("other-version", ["has ended", "Keras 2", "0.22.0", "TensorFlow 2.14"], []),
    ("no-windows-build", ["only 1.8.1", "no DLL", "no version", "tensorflowjs"], ["table"]),
    ("missing-dll", ["absent, or cannot be opened"], ["version", "match"]),
    ("no-windows-build", ["scann has no Windows wheel", "no recipe"], []),
    ("op-not-registered", ["import tensorflow_text before loading", "inference"], []),
    ("missing-header", ["lacks or misplaces", "source route supplies"], ["oplink core"]),
    ("missing-symbols", ["KernelDefBuilder", "TensorFlow 1.5 to 2.19", "oplink new"], []),
    ("no-shape-function", ["DemoLoadModel", "C API", "SetShapeFn"], []),
]


@pytest.mark.parametrize(("text", "answer"), list(zip(ROWS, ANSWERS, strict=True)), ids=range(13))
def test_each_report_gets_its_answer(text, answer):
    code, said, unsaid = answer
    (found,) = explain(text, None)
    assert found.code == code
    assert [words for words in said if words not in words_of(found)] == []
    assert [words for words in unsaid if words in words_of(found)] == []


LINK = "a.obj : error LNK2019: unresolved external symbol "
FRAME = 'File "C:\\env\\Lib\\site-packages\\tensorflow_io\\python\\ops\\__init__.py", line 9\n'
# Written for these tests: the text, its code, whether it is an inference, and words of the answer.
WORDINGS = [
    ("Op type not registered: 'RegexSplitWithOffsets'", "op-not-registered", True, "regex_split"),
    ("ValueError: Unknown op 'Addons>\nGatherTree'", "op-not-registered", True, "addons"),
    ("SentencepieceOp", "op-not-registered", True, "sentencepiece_tokenizer"),
    ("op_dict[node.op]\nKeyError: 'Resampler'", "op-not-registered", True, "resampler_ops"),
    ("in import_meta_graph\nKeyError: 'BatchMatMulV2'", "op-not-registered", True, "1.15 or later"),
    ("opération Addons>Resampler inconnue", "op-not-registered", True, "resampler_ops"),
    ("KeyError: 'SimpleMLCreateModelResource'", "op-not-registered", True, "Decision Forests"),
    ("ERROR - Tensorflow op [a: SentencepieceOp] is not supported", "other-runtime", False, "text"),
    ("java.lang.Error: Can't load C:\\x\\normalize_ops.dll", "not-found", True, "lib folder"),
    ("java.lang.Error: failed to open C:\\x\\_mst_ops.so", "not-found", True, "Python's core"),
    ("cannot load tensorflow.dll", "missing-dll", True, "TensorFlow's core"),
    ("UnsatisfiedLinkError: C:\\t\\tensorflow_jni.dll: U", "no-native-jar", True, "Legacy"),
    ('cannot open source file "c_api.h"', "missing-header", False, "include folder"),
    ("找不到 MSVCP140_1.dll", "missing-dll", True, "VC runtime"),
    ("AttributeError: function 'TFE_NewOp' not found", "missing-entry-point", True, "oplink core"),
    ("No entry point named 'TFE_Py_Execute'", "missing-entry-point", False, "only inside Python"),
    ("No entry point named 'TF_MadeUp'", "missing-entry-point", False, "in no catalog core"),
    ("Error looking up function 'TF_StringInit': The specified procedure could not be found.",
     "missing-entry-point", False, "2.5 to"),
    (LINK + "__imp_TF_Version referenced in function main", "missing-symbols", False, ".lib"),
    (LINK + "?NewSession@tensorflow@@YAXXZ", "missing-symbols", False, "oplink core 2.19"),
    (LINK + "??0SessionOptions@tensorflow@@QEAA@XZ", "missing-symbols", False, "1.5, 2.3 to 2.22"),
    (LINK + "?Unheard@tensorflow@@YAXXZ", "missing-symbols", False, "by no core"),
    (LINK + "??0SessionOptions@tensorflow@@QEAA@XZ\n" + LINK + "tensorflow::Scope::NewRootScope()",
     "missing-symbols", False, "No core of TensorFlow 2"),
    (LINK + "?IsSequence@swig@tensorflow@@YA_NPEAU_object@@@Z", "missing-symbols", False,
     "only inside Python"),
    ("undefined reference to `tensorflow::OpKernel::~OpKernel()'", "missing-symbols", False,
     "in some form"),
    ("missing import ??0KernelDefBuilder@tensorflow@@QEAA@PEBD@Z, failed to resolve",
     "missing-symbols", True, "another version"),
    ("c_api.h:23:36: fatal error: tensorflow/c/tf_buffer.h: No such file", "missing-header", False,
     "oplink core"),
    ("fatal error: 'xla/tsl/c/tsl_status.h' file not found", "missing-header", False, "C zip"),
    ("libtensorflow-cpu-windows-x86_64-2.15.0.zip is missing tf_buffer.h", "missing-header", True,
     "oplink core 2.15"),
    ("error C1083: 无法打开包括文件: “tensorflow/core/framework/op.h”: No such file",
     "missing-header", False, "source route"),
    ("ImportError: DLL load failed while importing _pywrap_tfe: An Application Control policy has "
     "blocked this file.", "blocked", False, "Signing"),
    ("OSError: [WinError 4551] ...", "blocked", True, "unsigned"),
    ("Unable to load DLL 'tensorflow' (0x800704EC)", "blocked", True, "WDAC"),
    ("Bad Image: tensorflow_cc.dll. Error status 0xc0e90002", "blocked", True, "WDAC"),
    ("Your organization used Device Guard to block this app.", "blocked", False, "WDAC"),
    *((f"{before} TF_TensorData {after} tensorflow.dll", "missing-entry-point", True, "calls TF_T")
      for before, after in [("Der Einsprungpunkt", "wurde nicht gefunden in"),
                            ("Le point d'entrée", "est introuvable dans"),
                            ("No se encuentra el punto de entrada", "en"),
                            ("Não foi possível encontrar", "em"),
                            ("Impossibile trovare il punto di ingresso", "in"),
                            ("Точка входа", "не найдена в"), ("无法定位程序输入点", "于")]),
    ("AlreadyExistsError: Op with name SentencepieceOp", "two-copies", False, "loaded twice"),
    ("NotFoundError: D:\\a\\tensorflow_text\\python\\ops\\_regex_split_ops.so not found\n"
     "[12] Failed to execute script 'a'", "not-found", False, "--collect-all tensorflow_text"),
    ("ld.exe: cannot find -ltensorflow", "missing-symbols", False, "tensorflow.lib"),
    ("ERROR: tensorflow_text-2.15.0-cp310-cp310-manylinux_2_17_x86_64.manylinux2014_x86_64.whl is "
     "not a supported wheel on this platform.", "no-wheel", False, "--host python-2.15"),
    ("LoadLibrary: Fehler 1260", "blocked", True, "the code 1260"),
    ("Num GPUs Available:  0", "no-gpu", False, "oplink does not supply"),
    ("could not lock scann for this machine: error", "no-windows-build", True, "scann"),
    (FRAME + "AttributeError: no attribute 'x'", "other-version", True, "0.31.0 with 2.11"),
    ("System.DllNotFoundException: Unable to load shared library 'tensorflow': libtensorflow: "
     "cannot open shared object file", "missing-dll", False, "linux-x86_64"),
    ("Expected a non-negative size, got -25536 [Op:TFText>FastSentencepieceTokenize]",
     "known-broken", False, "wheel again"),
    ("Expected a non-negative size, got -25536", "known-broken", False, "wheel again"),
]  # fmt: skip


@pytest.mark.parametrize(("text", "code", "inferred", "words"), WORDINGS, ids=range(len(WORDINGS)))
def test_a_name_gives_the_answer(text, code, inferred, words):
    (found,) = explain(text, None)
    assert (found.code, found.inferred, "inference" in found.cause) == (code, inferred, inferred)
    assert words in words_of(found)


@pytest.mark.parametrize(
    "text",
    [
        "KeyError: 'user_id'",
        "KeyError: 'Resampler'",
        "in import_meta_graph\nKeyError: 'Softmax'",
        "ImportError: cannot import name 'NearestNeighbors' from sklearn",
        "INFO loaded SentencepieceOp from normalize_ops.dll\nERROR java.lang.NullPointerException",
        "InvalidArgumentError: input must be a vector [Op:SentencepieceTokenizeOp]",
        "NOT_FOUND: Resource a/_0_SentencepieceOp/b does not exist.\n\t [[RemoteCall]]",
        "ArgumentException: could not find x\n   at Tensorflow.c_api.TF_NewGraph()",
        "Error: TF_CPP_MIN_LOG_LEVEL not found",
        "IOException: cannot delete tensorflow.dll, as it is open",
        LINK + "foo referenced in function TF_Version",
        "fatal error C1083: Cannot open include file: 'absl/base/config.h': No such file",
        "fatal error C1083: Cannot open include file: 'tensorflow/lite/c/c_api.h': No such file",
        "ld.exe: cannot find -ltensorflowlite_c",
        "No matching distribution found for scanner",
        "No matching distribution found for tensorflow-text-nightly",
        "Collecting tensorflow-text\nERROR: Could not install packages: no space left on device",
        "ModuleNotFoundError: No module named 'keras.src.engine'",
        "ImportError: libGL.so.1: cannot open shared object file",
        "make: *** [Makefile:3: all] Error 127",
        "Expected a non-negative size, got -1 [[{{node Fill}}]]",
    ],
)
def test_with_no_name_that_is_at_fault_there_is_no_cause(text):
    assert [found.code for found in explain(text, None)] == ["unknown-message"]


def test_a_patched_fault_is_built_again_for_the_users_host():
    for name in ("lookup-table", "large-call"):
        (found,) = explain(table().message(name).example, lookup.host("core-2.22.0"))
        assert found.command == ("oplink", "build", "tensorflow-text", "--host", "core-2.22.0")


@pytest.mark.parametrize("op", ["Resampler", "GatherTree", "Addons>Resampler"])
def test_the_library_that_is_blamed_is_the_one_to_load(op):
    (found,) = explain(f"java.lang.Error: Op type not registered '{op}'", None)
    library = found.cause.partition("defined by ")[2].split()[0]
    assert f"load {library}.dll" in found.fix
    assert found.command[-1] == "tfjava-1.1.0"


def test_a_name_is_found_at_the_end_of_a_long_log():
    log = "".join(f"ERROR request {number} failed\n" for number in range(5000))
    assert explain(log + "KeyError: 'RougeL'", None)[0].inferred


def test_a_log_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"x" * (LONGEST + 9))))
    assert "longer than 32 MB" in report("doctor", "--error", "-")["error"]["cause"]


def test_prose_fits_80_columns_and_a_command_stays_whole(monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    lines = printed("doctor", "--error", ROWS[0])[1].splitlines()
    (long,) = (line for line in lines if len(line) > 80)
    assert (long.split()[:2], long.count("python_version")) == (["uv", "add"], 2)


STARTS = [
    *ROWS,
    *(text for text, *_ in WORDINGS),
    *(message.example for message in table().messages),
    "depends on tensorflow-text",
    "tensorflow==",
    "tf-models-official==",
    "tensorflow-core-api-",
    "windows-x86_64-",
    "error ?",
    "&#",
    "&#x",
]
FILLERS = [*"9.?@\\/<=~(['{\n\0;٣\ud800İ", "1.", "a@", "::a", "&amp;", "{0}", "==2.", "_Z"]
PIECES = st.one_of(
    st.sampled_from(STARTS),
    st.builds(str.__mul__, st.sampled_from(FILLERS), st.sampled_from([1, 2, 5, 300, 5000])),
    st.text(max_size=20),
)


@settings(max_examples=200)
@given(st.lists(st.tuples(PIECES, st.none() | st.integers(0, 120)), min_size=1, max_size=8))
@example([("&#" + "9" * 5000 + ";", None)])
@example([("tensorflow-core-api-1." + "9" * 5000 + ".0 depends on tensorflow-text==٣.٣", None)])
def test_no_text_ends_in_a_traceback(parts):
    text = "".join(piece[:cut] for piece, cut in parts)
    code, output = printed("doctor", f"--error=:{text}")
    assert (code, output.rstrip().endswith("found.")) == (1, True), output
    output.encode()
