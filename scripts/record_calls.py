"""Record what the public API of upstream's Linux wheels gives, for the check of oplink's wheels.

    python scripts/record_calls.py RECIPE [EARLIER_VERSION...]

For tensorflow-text it records 2.18.1, which stands for every release since 2.16, and then where
each earlier release differs from that. It needs what record_answers.py needs.
"""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from record_answers import CASE_VARIABLES, Environment, create_environment, select

from oplink.catalog import lookup
from oplink.packages.python.check import CALLS_FILE, EARLIER_CALLS_FILE, PROGRAM

# The environment of the usual answers, and those of the earlier releases.
ENVIRONMENTS = {
    "tensorflow-text": ("tensorflow-text==2.18.1", "text-calls"),
    "tensorflow-addons": ("addons-calls", None),
    "tensorflow-io": ("io-calls", None),
}


def record(environment: Environment, version: str) -> Any:
    print(f"Recording {version}", flush=True)
    subject = f"{environment.package}=={version}"
    (target,) = lookup.select(environment.package, [lookup.host("python-2.22")])
    with tempfile.TemporaryDirectory(prefix="oplink-calls-") as scratch:
        python = create_environment(environment, [subject], Path(scratch, "venv"))
        argv = [python, target.folder / PROGRAM, target.answers_folder, Path(scratch)]
        subprocess.run(argv, cwd=scratch, env=os.environ | CASE_VARIABLES, check=True)
        return json.loads(Path(scratch, "calls.json").read_bytes())


def write(path: Path, found: Mapping[str, Any]) -> None:
    lines = (f"{json.dumps(n)}: {json.dumps(found[n], ensure_ascii=False)}" for n in found)
    path.write_text("{\n" + ",\n".join(lines) + "\n}\n", "utf-8")


def main(recipe: str, *versions: str) -> None:
    folder, (current, older) = lookup.recipe_folder(recipe), ENVIRONMENTS[recipe]
    usual_file, earlier_file = folder / CALLS_FILE, folder / EARLIER_CALLS_FILE
    if not versions:
        write(usual_file, record(*select(current)[0]))
    if not older:
        return
    usual, earlier = (json.loads(file.read_bytes()) for file in (usual_file, earlier_file))
    for selector in [f"{older}=={version}" for version in versions] or [older]:
        for environment, version in select(selector):
            calls = record(environment, version)
            earlier[version] = {n: calls.get(n, {}) for n in usual if calls.get(n) != usual[n]}
            write(earlier_file, earlier)


if __name__ == "__main__":
    main(*sys.argv[1:])
