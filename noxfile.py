"""Each session only calls the package or a script. Arguments after `--` go to that program."""

from pathlib import Path

import nox

nox.needs_version = ">=2025.2.9"
nox.options.reuse_venv = "yes"

PROJECT = nox.project.load_toml("pyproject.toml")
NATIVE_TOPS = ("examples", "scripts", "src", "tests")


def install(session: nox.Session, *groups: str) -> None:
    """Install the checkout, unless the environment holds it already: a rerun needs no network."""
    stamp = Path(session.virtualenv.location, "installed.toml")
    wanted = Path("pyproject.toml").read_bytes()
    if not stamp.exists() or stamp.read_bytes() != wanted:
        session.install("-e", ".", *nox.project.dependency_groups(PROJECT, *groups))
        # Before 3.13, Python on Windows may read this file in the ANSI code page, and not start.
        for link in stamp.parent.glob("Lib/site-packages/_*oplink.pth"):
            link.write_text(f"import sys; sys.path.append({str(Path('src').resolve())!a})\n")
        stamp.write_bytes(wanted)


def oplink(session: nox.Session, command: str) -> None:
    install(session)
    with session.chdir(session.invoked_from):
        session.run("oplink", command, *session.posargs)


def script(session: nox.Session, name: str, *groups: str) -> None:
    install(session, *groups)
    # Those that compare with Linux use the tests' environments.
    session.run("python", f"scripts/{name}.py", *session.posargs, env={"PYTHONPATH": "tests"})


def long_test(session: nox.Session, name: str, *groups: str) -> None:
    install(session, *groups)
    session.run("python", f"tests/long/{name}.py", *session.posargs, env={"PYTHONPATH": "tests"})


@nox.session(name="build-windows")
def build_windows(session: nox.Session) -> None:
    """Build, check and pack bundles into dist/ (`oplink build`)."""
    oplink(session, "build")


@nox.session(default=False)
def core(session: nox.Session) -> None:
    """Make a standalone core (`oplink core`)."""
    oplink(session, "core")


@nox.session(default=False)
def verify(session: nox.Session) -> None:
    """Check a finished bundle (`oplink verify`)."""
    oplink(session, "verify")


@nox.session(default=False)
def tests(session: nox.Session) -> None:
    """Run the fast tests and a sample of the real ones. `-- -m EXPRESSION` chooses others."""
    install(session, "test")
    session.run("pytest", "-m", "not real or sample", *session.posargs)


@nox.session(default=False)
def lint(session: nox.Session) -> None:
    """Check style, types and layers."""
    install(session, "lint")
    session.run("ruff", "check", ".")
    session.run("ruff", "format", "--check", ".")
    sources = (path for top in NATIVE_TOPS for path in Path(top).rglob("*"))
    native = sorted(path for path in sources if path.suffix in (".c", ".cc", ".cpp", ".h"))
    session.run("clang-format", "--dry-run", "--Werror", *native, log=False)
    session.run("mypy")
    session.run("lint-imports")


@nox.session(default=False)
def benchmark(session: nox.Session) -> None:
    """Measure time and memory beside each job's peer."""
    script(session, "benchmark", "benchmark")


@nox.session(default=False)
def release(session: nox.Session) -> None:
    """Plan or collect a release."""
    script(session, "release")


@nox.session(name="every-target", default=False)
def every_target(session: nox.Session) -> None:
    """Build every target and core, and record how each ended."""
    script(session, "every_target")


@nox.session(name="own-op", default=False)
def own_op(session: nox.Session) -> None:
    """Build and run the op of `oplink new` on every core."""
    long_test(session, "own_op")


@nox.session(name="static-libraries", default=False)
def static_libraries(session: nox.Session) -> None:
    """Link all of Abseil, protobuf and RE2 into an op, and run it."""
    install(session)
    recipe, out = "tests/data/static-libraries", session.create_tmp()
    session.run("oplink", "build", recipe, "--host", "tfjava-1.1.0", "--out", out, *session.posargs)


@nox.session(default=False)
def rust(session: nox.Session) -> None:
    """Cross-compile the Rust example, and run it under Wine."""
    long_test(session, "rust_example")


@nox.session(default=False)
def differential(session: nox.Session) -> None:
    """Compare every text op with Linux on generated inputs."""
    long_test(session, "differential", "test")


@nox.session(default=False)
def unicode(session: nox.Session) -> None:
    """Compare every character with Linux, for each set of Unicode tables."""
    long_test(session, "every_character", "test")


@nox.session(name="python-wheels", default=False)
def python_wheels(session: nox.Session) -> None:
    """Build and run the wheel for every version of Python's TensorFlow."""
    install(session, "test")
    session.run("python", "scripts/every_target.py", "*-python-*", *session.posargs)
    session.run("pytest", "tests/packages/python", "-m", "exhaustive")


@nox.session(default=False)
def references(session: nox.Session) -> None:
    """Run every Linux reference of `oplink compare`."""
    install(session, "test")
    session.run("pytest", "tests/compare", "-m", "exhaustive", *session.posargs)


@nox.session(name="tf-java", default=False)
def tf_java(session: nox.Session) -> None:
    """Build and run a Maven project on TF Java 1.2.0, also without AVX."""
    install(session, "test")
    session.run("pytest", "tests/hosts", "-m", "exhaustive", *session.posargs)
