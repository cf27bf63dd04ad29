"""Record what upstream's Linux wheels compute, for the run check to compare with.

    python scripts/record_answers.py tensorflow-text==2.10.0 tensorflow-addons

Each version gets a throw-away virtual environment, as `cases/environments.toml` describes it, in
which `cases/RECIPE.py` runs. The result replaces `recipes/RECIPE/answers/VERSION/`.

Needs Linux on x86-64, uv, and each environment's Python, as `python3.X` on PATH or under pyenv.
Each TensorFlow stays in uv's cache, 1 to 2 GB of it, until `uv cache clean`.
"""

import argparse
import os
import platform
import shutil
import subprocess
import sys
import tempfile
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import with_servers

CASES = Path(__file__).resolve().parent / "cases"
ROOT = CASES.parent.parent
RECIPES = ROOT / "recipes"

CASE_VARIABLES = {
    "PYTHONDONTWRITEBYTECODE": "1",
    "PYTHONFAULTHANDLER": "1",
    "PYTHONHASHSEED": "0",
    "LC_ALL": "C.UTF-8",
    "TF_CPP_MIN_LOG_LEVEL": "2",
    # oneDNN picks its kernels by processor, which would tie the answers to one machine.
    "TF_ENABLE_ONEDNN_OPTS": "0",
}


class RecordingError(Exception):
    """Something that the person who runs the script can put right."""


@dataclass(frozen=True)
class Environment:
    """One entry of `environments.toml`, which documents the fields."""

    recipe: str
    versions: list[str]
    python: str
    tensorflow: str
    requirements: list[str]
    package: str | None = None
    folder: str | None = None
    servers: bool = False


def select(selector: str) -> list[tuple[Environment, str]]:
    """Return the environments and versions that `RECIPE[==VERSION]` names."""
    entries = tomllib.loads((CASES / "environments.toml").read_text("utf-8"))["environment"]
    environments = [Environment(**entry) for entry in entries]
    known = [(each, version) for each in environments for version in each.versions]
    chosen = [
        (each, version)
        for each, version in known
        if selector in (each.recipe, f"{each.recipe}=={version}")
    ]
    if not chosen:
        names = ", ".join(f"{each.recipe}=={version}" for each, version in known)
        raise RecordingError(f"environments.toml has no {selector}. It has: {names}")
    return chosen


def python_candidates(version: str) -> Iterator[Path]:
    """Yield the files that may be Python `version`."""
    if on_path := shutil.which(f"python{version}"):
        yield Path(on_path)
    pyenv = Path(os.environ.get("PYENV_ROOT", Path.home() / ".pyenv"))
    yield from sorted(pyenv.glob(f"versions/{version}.*/bin/python"))


def find_python(version: str) -> Path:
    """Return a Python `version` that starts, which a pyenv shim on PATH may not."""
    for python in python_candidates(version):
        if subprocess.run([python, "-V"], capture_output=True, check=False).returncode == 0:
            return python
    raise RecordingError(f"Python {version} is missing. Put python{version} on PATH.")


def find_uv() -> str:
    """Return uv, from beside this interpreter or from PATH."""
    uv = shutil.which("uv", path=Path(sys.executable).parent) or shutil.which("uv")
    if uv is None:
        raise RecordingError("uv is missing. Install it with `pip install uv`.")
    return uv


def create_environment(environment: Environment, subject: list[str], folder: Path) -> Path:
    """Install into `folder` and return its Python. uv's cache shares TensorFlow between them."""
    uv = [find_uv(), "--quiet", "--no-config"]
    base = find_python(environment.python)
    subprocess.run([*uv, "venv", "--python", base, folder], check=True)
    python = folder / "bin" / "python"
    install: list[str | Path] = [*uv, "pip", "install", "--python", python]
    subprocess.run([*install, environment.tensorflow, *environment.requirements], check=True)
    if subject:
        subprocess.run([*install, "--no-deps", *subject], check=True)
    return python


def record(environment: Environment, version: str) -> Path:
    """Record one version and return its folder. A failure leaves the old answers alone."""
    subject = [f"{environment.package}=={version}"] if environment.package else []
    destination = ROOT / (environment.folder or RECIPES / environment.recipe / "answers") / version
    with tempfile.TemporaryDirectory(prefix="oplink-answers-") as scratch:
        python = create_environment(environment, subject, Path(scratch, "venv"))
        answers = Path(scratch, "answers")
        answers.mkdir()
        beside = with_servers.launcher() if environment.servers else []
        script = CASES / f"{environment.recipe}.py"
        subprocess.run(
            [*beside, python, script, answers, *subject, environment.tensorflow],
            cwd=scratch,
            env=os.environ | CASE_VARIABLES,
            check=True,
        )
        if destination.exists():
            shutil.rmtree(destination)
        shutil.copytree(answers, destination)
    return destination


def main() -> None:
    """Record every version that the command line names."""
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("selectors", nargs="+", metavar="RECIPE[==VERSION]")
    selectors = parser.parse_args().selectors
    if (platform.system(), platform.machine()) != ("Linux", "x86_64"):
        parser.error("the answers are those of the Linux x86-64 wheels; run this there")
    try:
        chosen = [each for selector in selectors for each in select(selector)]
        for environment, version in chosen:
            print(f"Recording {environment.recipe} {version}", flush=True)
            print(f"Wrote {record(environment, version)}", flush=True)
    except RecordingError as error:
        sys.exit(f"error: {error}")
    except subprocess.CalledProcessError as error:
        command = " ".join(map(str, error.cmd))
        sys.exit(f"error: `{command}` ended with status {error.returncode}")


if __name__ == "__main__":
    main()
