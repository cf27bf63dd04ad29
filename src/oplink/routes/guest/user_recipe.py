"""`oplink relink --host`: a recipe for a user's own op libraries, which then builds like any."""

import re
from collections.abc import Iterator, Sequence
from email.message import Message
from email.parser import BytesHeaderParser
from json import dumps
from pathlib import Path

from packaging.requirements import InvalidRequirement, Requirement

from oplink import files
from oplink.cache import archives
from oplink.cache.store import Cache
from oplink.catalog import lookup, records
from oplink.catalog.hosts import WINDOWS, Host, span, version_key
from oplink.catalog.recipes import GUESTS_FROM
from oplink.errors import InputError, OplinkError, RunError, UsageError
from oplink.hosts import provide
from oplink.hosts.plan import follow, load_step
from oplink.linking.libraries import core_imports, library_name
from oplink.linking.user_files import read_binaries, relink_files
from oplink.routes.guest import definitions
from oplink.routes.guest.route import DEFINITIONS, OWN_LIBRARIES, OWN_LICENCES
from oplink.toolchains.machine import machine_for

_OLDEST_GUEST = "1.15"


def require_hosts(names: Sequence[str]) -> None:
    for host in map(lookup.host, names):
        if host.traits.is_python or version_key(host.minor) < version_key(GUESTS_FROM):
            raise UsageError(
                f"{host.name} (TensorFlow {host.tensorflow}) cannot run your libraries in a guest.",
                f"That needs TensorFlow {GUESTS_FROM} or later, outside Python. For a host of the "
                "libraries' own TensorFlow, give its core with --core.",
            )


def write_recipe(inputs: Sequence[Path], built_for: str | None, folder: Path, cache: Cache) -> None:
    """Only a library can tell its ops, so each is loaded here, on its own core."""
    metadata = _metadata(inputs, folder)
    host = lookup.wheel_core(built_for or _built_for(inputs, metadata, folder))
    if version_key(host.minor) < version_key(_OLDEST_GUEST):
        raise UsageError(
            f"A guest needs TensorFlow {_OLDEST_GUEST} or later, and this is {host.minor}.",
            f"Use `oplink core {host.minor}`, and `oplink relink --core` with its DLL.",
        )
    machine_for(WINDOWS, cache)  # it reports a missing Wine before any download
    with cache.progress.step(f"List the ops, on TensorFlow {host.tensorflow}"):
        op_lists = dict(_op_lists(inputs, host, folder / OWN_LIBRARIES, cache))

    shipped: dict[str, list[str]] = {}
    left_out: dict[tuple[str, str], list[str]] = {}
    for library, op_list in op_lists.items():
        for op in definitions.read_ops(op_list).values():
            if reason := definitions.why_it_cannot_cross(op):
                left_out.setdefault((library, reason), []).append(op.name)
            else:
                shipped.setdefault(library, []).append(op.name)
    said = [f"{', '.join(ops)} of {name}: {why}." for (name, why), ops in left_out.items()]
    if not shipped:
        raise InputError("\n  ".join(["The inputs register no op that can run in a guest.", *said]))
    for line in said:
        cache.progress.warn(f"Left out {line}")

    name = re.sub(r"[^a-z0-9]+", "-", metadata.get("Name", inputs[0].stem).lower()).strip("-")
    version = match[0] if (match := re.match(r"\d+(\.\d+)*", metadata.get("Version", ""))) else "0"
    recipe = [
        f'format = 1\nname = "relinked-{name[:40] or "ops"}"\nsummary = "Relinked op libraries"',
        f"licence = {dumps(metadata.get('License-Expression', 'LicenseRef-Proprietary'))}",
        f'[[release]]\nversion = "{version}"\n[release.guest]\ncore = "{host.name}"',
        *(
            f'[[release.guest.left_out]]\nlibrary = "{library}"\nops = {dumps(ops)}\n'
            f"reason = {dumps(reason)}"
            for (library, reason), ops in left_out.items()
        ),
    ]
    answers = folder / "answers" / "guest" / version
    listed = {library: sorted(ops) for library, ops in shipped.items()}
    files.write_whole(folder / lookup.RECIPE_FILE, "\n".join(recipe).encode())
    files.write_whole(answers / DEFINITIONS, b"".join(op_lists.values()))
    files.write_whole(
        answers / "answers.json", dumps({"format": 1, "cases": [], "ops": listed}).encode()
    )


def _metadata(inputs: Sequence[Path], folder: Path) -> Message:
    """What the first wheel says of itself. Its licence texts go into the recipe."""
    for path in (path for path in inputs if path.suffix == ".whl" and path.is_file()):
        with archives.open_zip(path) as wheel:
            for name, text in archives.licences(wheel).items():
                files.write_whole(folder / OWN_LICENCES / name, text)
            for member in archives.member_names(wheel):
                if re.fullmatch(r"[^/]+\.dist-info/METADATA", member):
                    return BytesHeaderParser().parsebytes(wheel.read(member))
    return Message()


def _built_for(inputs: Sequence[Path], metadata: Message, folder: Path) -> str:
    """Minor versions may export the same names with other layouts, so it is never guessed."""
    errors: list[OplinkError] = []
    binaries = read_binaries(inputs, "", folder, errors)
    if errors:
        raise errors[0]
    imports = [name for binary in binaries for name in core_imports(binary.image)]
    if not imports:
        raise InputError(f"There is no op library in {', '.join(map(str, inputs))}.")
    found = records.versions_exporting(imports)
    for line in metadata.get_all("Requires-Dist", []):
        try:
            wanted = Requirement(line)
        except InvalidRequirement:
            continue
        if re.fullmatch(r"tensorflow([-_](cpu|gpu|intel))?", wanted.name.lower()):
            allowed = wanted.specifier.filter(f"{one}.{n}" for one in found for n in range(10))
            found = list(dict.fromkeys(one.rpartition(".")[0] for one in allowed)) or found
    if len(found) != 1:
        raise UsageError(
            f"The libraries may be built for TensorFlow {span(found) or 'of any version'}.",
            "Name the version with --built-for, such as --built-for 2.18.",
        )
    return found[0]


def _op_lists(
    inputs: Sequence[Path], host: Host, lib: Path, cache: Cache
) -> Iterator[tuple[str, bytes]]:
    core = provide.own_core(host, cache)
    libraries = [one.path for one in relink_files(inputs, core, lib).written if one.has_ops]
    for path in libraries:
        if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_.-]*", path.name):
            raise InputError(f"No bundle can hold a file named {path.name}.", "Rename it in ASCII.")
    runner = provide.start_host(host, WINDOWS, core, cache)
    with cache.scratch() as work:
        outcomes = follow(runner, [load_step(path, runner) for path in libraries], work)
    for path, outcome in zip(libraries, outcomes, strict=True):
        if outcome.error is not None:
            raise RunError(f"{host.name} did not load {path.name}: {outcome.error}")
        yield library_name(path.name), outcome.outputs[0]
