"""Python's environments, lock files and requirements."""

import json
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from support.project_files import API, ENCODINGS, found_in, pom, survives_damage, uses, written
from support.tools import oplink

from oplink.errors import OplinkError
from oplink.projects.read import read_project

pytestmark = pytest.mark.usefixtures("isolated")
TXT, TOML = "requirements.txt", "pyproject.toml"
HASH = "--hash=sha256:" + "0" * 64
WINDOWS, ELSEWHERE = "sys_platform == 'win32'", "sys_platform != 'win32'"


def venv(*records, folder=".venv", site="Lib/site-packages", settings="home = C:\\Python"):
    installed = {f"{folder}/{site}/{one}.dist-info/METADATA": "" for one in records}
    return {f"{folder}/pyvenv.cfg": settings, **installed}


def project(*requirements, more=""):
    return f'[project]\nname = "app"\ndependencies = {json.dumps(requirements)}\n{more}'


def locked(name, version, more="", table="package"):
    return f'[[{table}]]\nname = "{name}"\nversion = "{version}"\n{more}\n'


def uv_root(*edges):
    rows = ", ".join(f'{{ name = "{n}", version = "{v}", marker = "{m}" }}' for n, v, m in edges)
    return locked("app", "1", f'source = {{ virtual = "." }}\ndependencies = [{rows}]')


def poetry(value):
    return {TOML: f'[tool.poetry.dependencies]\npython = "^3.10"\nTensorFlow = {value}\n'}


BY_PYTHON = (
    "tensorflow==2.16.1; python_version < '3.12'",
    "tensorflow==2.20.0; python_version >= '3.12'",
)

# The files; the minor version; where it is found; and the tool.
FOUND = {
    "a frozen list": (
        {TXT: "absl-py==2.1.0\ntensorflow==2.18.1\ntensorflow-io-gcs-filesystem==0.31.0\n"
              "tensorflow_intel==2.18.0\n-e git+https://example.org/a.git#egg=a\n./b\n"},
        "2.18", f"{TXT}:2", "pip",
    ),
    "a spelling, extras, a comment and hashes": (
        {TXT: f"#tensorflow\n--pre\nTensorFlow_CPU[a] == 2.19.* \\\n  {HASH} \\\n  {HASH} # x"},
        "2.19", f"{TXT}:3", "pip",
    ),
    "markers": (
        {TXT: f"tensorflow==2.20.0; {ELSEWHERE}\ntensorflow-intel~=2.17.0 ; os_name=='nt' {HASH}"},
        "2.17", f"{TXT}:2", "pip",
    ),
    "includes, a constraint and a cycle": (
        {TXT: "-r deps\\base.txt", "deps/base.txt": f"tensorflow\n--constraint=c.txt\n-r../{TXT}",
         "deps/c.txt": "tensorflow>2.17.9,<2.19"},
        "2.18", "deps/c.txt:1", "pip",
    ),
    "the address of a wheel": (
        {TXT: "https://example.org/tensorflow_cpu-2.19.0-cp311-cp311-win_amd64.whl"},
        "2.19", f"{TXT}:1", "pip",
    ),
    "a release candidate": ({TXT: "tensorflow==2.20.0rc0"}, "2.20", f"{TXT}:1", "pip"),
    "tensorflow-text narrows a range": (
        {TXT: "tensorflow>=2.12\ntensorflow-text==2.17.0"}, "2.17", f"{TXT}:2", "pip",
    ),
    "upstream's last tensorflow-text": (
        {TXT: "tensorflow-text==2.10.0\ntensorflow==2.17.0"}, "2.17", f"{TXT}:2", "pip",
    ),
    "a second list with only tensorflow-text": (
        {TXT: "tensorflow==2.15.1", "requirements-dev.txt": "tensorflow-text"},
        "2.15", f"{TXT}:1", "pip",
    ),
    "a range that reaches below the hosts": ({TXT: "tensorflow<2.12"}, "2.11", f"{TXT}:1", "pip"),
    "a pin within the manifest's range": (
        {TOML: project("tensorflow>=2.16"), TXT: "tensorflow==2.21.0"}, "2.21", f"{TXT}:1", "pip",
    ),
    "the project's Python decides": (
        {TOML: project(*BY_PYTHON, more='requires-python = ">=3.12"')}, "2.20", f"{TOML}:3", "pip",
    ),
    "an extra": (
        {TOML: project(more='[project.optional-dependencies]\nml = ["tensorflow~=2.19.0"]')},
        "2.19", f"{TOML}:5", "pip",
    ),
    "uv's override": (
        {TOML: project("tensorflow==2.16.1",
                       more='[tool.uv]\noverride-dependencies = ["tensorflow==2.18.0"]')},
        "2.18", f"{TOML}:5", "uv",
    ),
    "Poetry's tilde": (poetry('"~2.17"'), "2.17", f"{TOML}:3", "poetry"),
    "Poetry's list": (
        poetry('[{version = "2.16.1", platform = "win32"}, {version = "^2", platform = "linux"}]'),
        "2.16", f"{TOML}:3", "poetry",
    ),
    "Pipfile": ({"Pipfile": '[packages]\ntensorflow = "==2.18.0"'}, "2.18", "Pipfile:2", "pipenv"),
    "uv's forks": (
        {"uv.lock": uv_root(("tensorflow", "2.20.0", ELSEWHERE), ("tensorflow", "2.18.0", WINDOWS))
                    + locked("tensorflow", "2.20.0") + locked("tensorflow", "2.18.0"),
         TOML: project("tensorflow")},
        "2.18", "uv.lock:11", "uv",
    ),
    "a marker further up in uv's graph": (
        {"uv.lock": uv_root(("a", "1", ELSEWHERE), ("tensorflow-cpu", "2.19.0", "extra == 'b'"))
                    + locked("a", "1", 'dependencies = [{ name = "tensorflow" }]')
                    + locked("tensorflow", "2.20.0") + locked("tensorflow-cpu", "2.19.0")},
        "2.19", "uv.lock:15", "uv",
    ),
    "Poetry's lock": (
        {"poetry.lock": locked("tensorflow", "2.20.0", f'markers = {{main = "{ELSEWHERE}"}}')
                        + locked("tensorflow-macos", "2.16.2")
                        + locked("tensorflow", "2.17.1", '[package.dependencies]\nsix = "*"')},
        "2.17", "poetry.lock:10", "poetry",
    ),
    "Pipenv's lock": (
        {"Pipfile.lock": '{"_meta": {"pipfile-spec": 6},\n"default": {"tensorflow": '
                         '{"version": "==2.16.2", "markers": "python_version >= \'3.9\'"}}}'},
        "2.16", "Pipfile.lock:2", "pipenv",
    ),
    "setup.py's constants, and a marker in an extra's name": (
        {"setup.py": 'import setuptools\nA = ["six"]\nB: list = A + ["tensorflow>=2.16"]\n'
                     'setuptools.setup(keywords=["tensorflow"], install_requires=B,\n'
                     'extras_require={":os_name==\'nt\'": ["tensorflow<2.17"],\n'
                     '":os_name!=\'nt\'": ["tensorflow>2.18"]})'},
        "2.16", "setup.py:3", "pip",
    ),
    "a setup.py that reads its list": (
        {TXT: "tensorflow==2.16.1",
         "setup.py": 'setup(keywords="tensorflow", install_requires=open("requirements.txt"))'},
        "2.16", f"{TXT}:1", "pip",
    ),
    "a list within setup.py's range": (
        {"setup.py": 'setup(install_requires=["tensorflow"])', TXT: "tensorflow==2.16.1",
         "docs/requirements.txt": "tensorflow-cpu>=2.12", "a/setup.py": "setup()"},
        "2.16", f"{TXT}:1", "pip",
    ),
    "setup.cfg's extra": (
        {"setup.cfg": "[options.extras_require]\nml =\n  six\n  tensorflow~=2.18.0  # a\n"},
        "2.18", "setup.cfg:4", "pip",
    ),
    "conda's syntax": (
        {"environment.yml": "dependencies:\n- python=3.11\n- conda-forge::tensorflow=2.17\n"},
        "2.17", "environment.yml:3", "pip",
    ),
    "pip's list in conda's, and conda's Python": (
        {"environment.yaml": "dependencies: [python 3.12.*, tensorflow=2.10, pip: [-r a.txt]]",
         "a.txt": "\n".join(BY_PYTHON)},
        "2.20", "a.txt:2", "pip",
    ),
    "conda's explicit list": (
        {"spec-file.txt": "@EXPLICIT\nhttps://example.org/tensorflow-2.19.1-cpu_py312_0.conda"},
        "2.19", "spec-file.txt:2", "pip",
    ),
    "a folder of lists": (
        {"a.py": "", "requirements/base.txt": "tensorflow==2.17.1",
         "requirements/prod.txt": "-r base.txt"},
        "2.17", "requirements/base.txt:1", "pip",
    ),
    "PDM's lock": (
        {"pdm.lock": locked("tensorflow", "2.17.0"), TOML: project("tensorflow")},
        "2.17", "pdm.lock:2", "pdm",
    ),
    "an environment before files that differ": (
        {"setup.py": 'print "tensorflow"', "docs/requirements.txt": "tensorflow==2.12.0",
         **venv("tensorflow-2.17.0")},
        "2.17", ".venv/Lib/site-packages/tensorflow-2.17.0.dist-info", "pip",
    ),
    "pylock.toml within requirements": (
        {"pylock.toml": locked("tensorflow", "2.21.0", "marker = \"'ml' in extras\"", "packages"),
         TXT: "tensorflow>=2.16.1"},
        "2.21", "pylock.toml:2", "pip",
    ),
    "an environment before a lock": (
        {"uv.lock": locked("tensorflow", "2.20.0"),
         **venv("tensorflow-2.17.0", "~ensorflow-2.16.1", "tensorflow_text-2.10.0")},
        "2.17", ".venv/Lib/site-packages/tensorflow-2.17.0.dist-info", "uv",
    ),
    "uv's environment on Linux": (
        {TXT: "tensorflow",
         **venv("tensorflow_cpu-2.19.1", folder="e", site="lib/python3.12/site-packages",
                settings="uv = 0.9")},
        "2.19", "e/lib/python3.12/site-packages/tensorflow_cpu-2.19.1.dist-info", "uv-pip",
    ),
    "an environment that is still empty": (
        {TXT: "tensorflow==2.16.1", **venv("pip-24.0")}, "2.16", f"{TXT}:1", "pip",
    ),
    "conda's own package": (
        {"a.py": "", "env/conda-meta/tensorflow-2.18.1-cpu_py312h1_0.json": "{}"},
        "2.18", "env/conda-meta/tensorflow-2.18.1-cpu_py312h1_0.json", "pip",
    ),
    "pip over conda's package": (
        {"a.py": "", "conda-meta/tensorflow-2.10.0-mkl_0.json": "{}",
         "Lib/site-packages/tensorflow-2.19.0.dist-info/METADATA": ""},
        "2.19", "Lib/site-packages/tensorflow-2.19.0.dist-info", "pip",
    ),
}  # fmt: skip

REFUSED = {
    "a range": ({TXT: "tensorflow>=2.17,<2.19"}, r"of: --host python-2.17, --host python-2.18\."),
    "no version": ({TXT: "tensorflow"}, "more than one TensorFlow:\n  tensorflow in .*line 1"),
    "Poetry's caret": (poetry('"^2.20"'), "--host python-2.20, --host python-2.21"),
    "Poetry's alternatives": (poetry('"2.16.1 || >=2.18 <2.19"'), r"2.16, --host python-2.18\."),
    "a version for each Python": ({TOML: project(*BY_PYTHON)}, r"2.16, --host python-2.20\."),
    "an old version for an old Python": (
        {TXT: BY_PYTHON[0].replace("16.1", "10.1") + "\n" + BY_PYTHON[1]}, "more than one",
    ),
    "a lock that the manifest rules out": (
        {"uv.lock": locked("tensorflow", "2.15.0"), TOML: project("tensorflow==2.18.0")},
        r"lock has tensorflow==2\.15\.0.*now asks for tensorflow==2\.18\.0",
    ),
    "two lists": ({TXT: "tensorflow==2.16.1", "requirements-new.txt": "tensorflow>2.17"}, "more"),
    "two environments": (
        venv("tensorflow-2.16.1") | venv("tensorflow-2.18.0", folder="b"), "more than one",
    ),
    "a half-upgraded environment": (
        venv("tensorflow-2.19.0", "tensorflow_intel-2.16.1"), "more than one",
    ),
    "a contradiction": ({TXT: "tensorflow==2.16.1\ntensorflow-cpu==2.18.0"}, "No TensorFlow fits"),
    "only elsewhere": ({TXT: f"tensorflow==2.16.1; {ELSEWHERE}"}, "leaves Windows out"),
    "2.10": ({TXT: "tensorflow<2.11"}, r'needs nothing(.|\n)*install "tensorflow-text==2\.10\.\*"'),
    "2.6 on a GPU": (venv("tensorflow_gpu-2.6.0"), r"tensorflow-text==2\.6\.\*"),
    "1.15": ({TXT: "tensorflow==1.15.5"}, "no Python host for TensorFlow 1.15"),
    "a later release": ({TXT: "tensorflow==3.0.0"}, "no Python host for TensorFlow 3.0"),
    "a nightly": (venv("tf_nightly-2.21.0.dev20260101"), "is a nightly build"),
    "a checkout": ({TXT: "git+https://example.org/t.git#egg=tensorflow"}, "more than one"),
    "a missing include": ({TXT: "-r https://example.org/a.txt"}, "line 1 includes https"),
    "no known syntax": ({TXT: "tensorflow=>2"}, "line 1: pip would not understand"),
    "a lock and a list that differ": (
        {"uv.lock": locked("tensorflow", "2.15.0"), TXT: "tensorflow==2.18.0"},
        r"disagree:\n.*uv\.lock.*\n.*requirements\.txt",
    ),
    "a list below that differs": (
        {TXT: "tensorflow==2.18.0", "app/api/requirements.txt": "tensorflow==2.15.0"},
        "disagree:\n.*\n.*api.requirements",
    ),
    "a Java build below": (
        {TXT: "tensorflow==2.18.0", "j/pom.xml": pom(uses(API, "1.1.0"))}, "disagree:\n.*\n.*pom",
    ),
    "a side list within a range": (
        {TOML: project("tensorflow>=2.17"), "requirements-docs.txt": "tensorflow==2.18.0"}, "more",
    ),
    "only a side list": (
        {"setup.py": "setup()", "requirements-docs.txt": "tensorflow==2.18.0"},
        "These files name TensorFlow:\n.*requirements-docs",
    ),
    "a list that two searches find": (
        {"setup.py": "setup()", "requirements/requirements-docs.txt": "tensorflow==2.18.0"},
        "name TensorFlow:\n.*requirements-docs.txt\nGive",
    ),
    "a setup.py that computes": (
        {"setup.py": 'A = ["six"]\nA.append(f"tensorflow=={v}")\nsetup(install_requires=A)',
         TXT: "tensorflow==2.18.0"},
        r"setup\.py, line 2: only running it",
    ),
    "a setup.py with a condition": (
        {"setup.py": 'A = ["tensorflow==2.15.0"]\nif b:\n A = []\nsetup(install_requires=A)'},
        "only running it",
    ),
    "a file that is not read": (
        {TXT: "tensorflow==2.18.0", "pixi.toml": '[dependencies]\ntensorflow = "2.17.*"'},
        r"pixi\.toml names TensorFlow too",
    ),
    "a table that is not read": (
        {TOML: '[tool.pixi.dependencies]\ntensorflow = "2.17.*"', TXT: "tensorflow==2.18.0"},
        r"pyproject\.toml, line 2 names TensorFlow",
    ),
    "damaged YAML": ({"environment.yml": "dependencies: [tensorflow"}, "not valid as YAML"),
    "a bad marker": ({TXT: "tensorflow==2.16.1; windows"}, "would not understand"),
    "only another library": ({TXT: "keras-hub"}, "Found no TensorFlow host"),
    "a damaged lock": ({"uv.lock": "<<<<<<< HEAD"}, "uv.lock is not valid"),
    "a list that repeats itself": ({TXT: "tensorflow\n" * 501}, "more than 500 entries"),
    "a list of 3 MB": ({TXT: "a\n" * 1_500_000}, "larger than the 2 MB"),
}  # fmt: skip


@pytest.mark.parametrize("encode", ENCODINGS)
@pytest.mark.parametrize("case", FOUND)
def test_the_host_its_place_and_the_tool_are_found(case, encode, tmp_path):
    files, version, where, tool = FOUND[case]
    written(files, tmp_path, encode)
    found = found_in(tmp_path)
    name, _, line = where.partition(":")
    assert (found.host.name, read_project(tmp_path).tool) == (f"python-{version}", tool)
    assert (found.place.file, found.place.line) == (tmp_path / name, int(line) if line else None)


@pytest.mark.parametrize("case", REFUSED)
def test_what_names_no_one_host_is_refused(case, tmp_path):
    files, words = REFUSED[case]
    written(files, tmp_path)
    with pytest.raises(OplinkError, match=words):
        found_in(tmp_path)


SAMPLES = Path(__file__).parents[1] / "data/python-projects"
# The answers of answers.tsv there: a host, or what the refusal must say.
ANSWERS = {
    "requirements-beside-stray": r"base\.txt.*\n.*requirements-old\.txt",
    "setup-py-beside-docs": r"setup\.py.*\n.*requirements-docs\.txt",
    "pdm-lock": "python-2.17",
    "uv-workspace-member/packages/svc": "python-2.18",
    "setup-cfg": "python-2.15",
    "setup-py-only": "python-2.15",
    "conda-environment": "python-2.19",
    "conda-export": "python-2.15",
    "poetry-pins-gcs": "python-2.12",
    "build-file-one-down": r"java.pom\.xml",
    "same-range-twice": r"TensorFlow:\n.*line 4\n.*line 6\nPin",
    "locked-patch-misreported": "python-2.17",
    "djl-017-native-27": "--host djl-0.19.0",
}


@pytest.mark.parametrize("name", ANSWERS)
def test_a_project_that_was_misread(name):
    if ANSWERS[name].startswith("python-"):
        assert found_in(SAMPLES / name).host.name == ANSWERS[name]
    else:
        with pytest.raises(OplinkError, match=ANSWERS[name]):
            found_in(SAMPLES / name)


def test_a_member_of_a_workspace_gets_only_what_it_needs(tmp_path):
    member = 'source = {{ editable = "{}" }}\ndependencies = [{{ name = "{}" }}]'.format
    lock = locked("a", "1", member("a", "tensorflow")) + locked("b", "1", member("b", "six"))
    manifests = {f"{name}/{TOML}": project() for name in "abc"}
    written({"uv.lock": lock + locked("tensorflow", "2.18.1"), **manifests}, tmp_path)
    assert (found_in(tmp_path / "a").host.name, read_project(tmp_path / "a").tool) == (
        "python-2.18",
        "uv",
    )
    for name in "bc":
        with pytest.raises(OplinkError, match="Found no TensorFlow host"):
            found_in(tmp_path / name)


def test_a_build_below_that_is_no_module_must_agree(tmp_path):
    written({"pom.xml": pom(uses(API, "1.1.0")), "a/pom.xml": pom(uses(API, "1.1.0"))}, tmp_path)
    assert found_in(tmp_path).host.name == "tfjava-1.1.0"
    for version, words in [("0.5.0", "disagree:\n.*\n  tfjava-0.5.0"), ("${v}", "cannot tell")]:
        written({"a/pom.xml": pom(uses(API, version))}, tmp_path)
        with pytest.raises(OplinkError, match=words):
            found_in(tmp_path)
        assert found_in(tmp_path / "pom.xml").host.name == "tfjava-1.1.0"


def test_a_named_file_is_read_alone_and_a_folder_names_what_differs(tmp_path):
    written(FOUND["an environment before a lock"][0], tmp_path)
    assert found_in(tmp_path / "uv.lock").host.name == "python-2.20"
    assert found_in(tmp_path / ".venv").host.name == "python-2.17"
    assert "tensorflow==2.20.0 in" in found_in(tmp_path).note


@pytest.mark.parametrize("variable", ["VIRTUAL_ENV", "CONDA_PREFIX"])
def test_the_active_environment_counts_unless_the_project_differs(variable, tmp_path, monkeypatch):
    written(venv("tensorflow-2.17.0"), tmp_path)
    monkeypatch.setenv(variable, str(tmp_path / ".venv"))
    for name, files in {"empty": {"a.py": ""}, "open": {TXT: "tensorflow"}}.items():
        assert found_in(written(files, tmp_path / name).parent).host.name == "python-2.17"
    with pytest.raises(OplinkError, match=r"active environment has .*2\.17\.0.*2\.18\.0"):
        found_in(written({TXT: "tensorflow==2.18.0"}, tmp_path / "other").parent)
    with pytest.raises(OplinkError, match="Found no TensorFlow host"):
        found_in(written({"pom.xml": "<project/>"}, tmp_path / "java").parent)


def test_list_shows_the_projects_host(tmp_path):
    written({TXT: "tensorflow==2.18.0"}, tmp_path)
    result = oplink("list", "--project", tmp_path)
    assert "Found python-2.18 (TensorFlow 2.18) in" in result.stderr
    assert "python-2.18" in result.stdout and "python-2.19" not in result.stdout


@settings(max_examples=300, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.sampled_from(sorted(FOUND)), st.data())
def test_a_damaged_file_gives_a_host_or_a_clear_error(tmp_path, case, data):
    survives_damage(FOUND[case][0], tmp_path / str(sorted(FOUND).index(case)), data)
