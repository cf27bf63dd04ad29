"""The claims of a manifest that must agree with each other."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import get_args

from oplink.bundles.manifest import Manifest
from oplink.catalog import lookup
from oplink.catalog.hosts import WINDOWS, Platform
from oplink.catalog.targets import CORE_ROUTE, ROUTES
from oplink.hosts.cut_core import CORE_FILE
from oplink.verify.claims import differing

_SUFFIXES = {"windows": ".dll", "linux": ".so", "macosx": ".dylib"}


def incoherent(manifest: Manifest) -> Iterator[str]:
    yield from _core(manifest) if manifest.kind == "core" else _ops(manifest)
    yield from _files(manifest)
    yield from _checks(manifest)


def is_subset(manifest: Manifest) -> bool:
    """Whether it was built with only what one model needs."""
    return "-for-" in manifest.name.removeprefix(_plain_name(manifest))


def against_file_name(manifest: Manifest, file: str) -> Iterator[str]:
    """A zip may be renamed, but not so that it passes for another bundle."""
    file, name = file.lower(), manifest.name
    platforms = get_args(Platform)
    if re.search(rf"-\d+\.\d.*-({'|'.join(platforms)})", file):  # it has a bundle's form
        variants = "|".join(("for", *ROUTES))
        honest = _has_word(file, name) and not re.search(rf"{re.escape(name)}-({variants})\b", file)
    else:
        words = (*lookup.recipe_names(), *lookup.hosts(), *platforms)
        honest = all(word in name for word in words if _has_word(file, word))
    if not honest:
        yield f"Its file name is that of another bundle. The manifest's `name` is {name}."


def _has_word(text: str, word: str) -> bool:
    return bool(re.search(rf"(?<![a-z0-9]){re.escape(word)}(?![a-z0-9]|\.\d)", text))


def _plain_name(manifest: Manifest) -> str:
    return f"{manifest.recipe}-{manifest.version}-{manifest.host.name}-{manifest.platform}"


def _core(manifest: Manifest) -> Iterator[str]:
    host = manifest.host
    wanted: dict[str, tuple[object, object]] = {
        "name": (manifest.name, f"{host.name}-{WINDOWS}"),
        "recipe": (manifest.recipe, "core"),
        "version": (manifest.version, host.tensorflow),
        "licence": (manifest.licence, "Apache-2.0"),
        "platform": (manifest.platform, WINDOWS),
        "route": (manifest.route, CORE_ROUTE),
        "host.kind": (host.kind, "tfjava" if host.name.startswith("tfjava-") else "core"),
        "host.core": (host.core, CORE_FILE),
        "libraries": ([library.name for library in manifest.libraries], []),
    }
    for key, (claimed, right) in wanted.items():
        yield from differing(key, claimed, right, "a bundle of `kind` core would have")


def _ops(manifest: Manifest) -> Iterator[str]:
    host, plain = manifest.host, _plain_name(manifest)
    if not re.fullmatch(rf"{re.escape(plain)}(-{manifest.route})?(-for-.+)?", manifest.name):
        yield from differing("name", manifest.name, plain, "the other keys make it")
    if not manifest.libraries:
        yield "`kind` is ops, but there are no `libraries`."
    if not host.traits.in_catalog or host.name.startswith("file-"):
        yield from differing("host.kind", host.kind, "file", "a core given with --core has")
        yield from differing("host.name", host.name, f"file-{host.core_sha256[:8]}", "its core is")


def _files(manifest: Manifest) -> Iterator[str]:
    suffix = _SUFFIXES[manifest.platform.partition("-")[0]]
    for library in manifest.libraries:
        right = f"lib/{library.name}{suffix}"
        yield from differing("file", library.file, right, f"the library {library.name} is")
    listed = [item.file for item in manifest.libraries] + [item.file for item in manifest.support]
    listed += [f"lib/{manifest.host.core}"] if manifest.kind == "core" else []
    yield from (f"{file} is listed twice." for file, count in Counter(listed).items() if count > 1)
    brings_core = manifest.kind == "core" or manifest.host.traits.borrows_core
    holds_core = manifest.host.core.lower() in (PurePosixPath(f).name.lower() for f in listed)
    if brings_core != holds_core:
        what = "is missing" if brings_core else "would be a second core"
        yield f"lib/{manifest.host.core} {what} in a bundle for {manifest.host.name}."
    present = {library.name for library in manifest.libraries}
    for name in sorted(present.intersection(item.library for item in manifest.left_out)):
        yield f"{name} is in `libraries` and in `left_out`."


def _checks(manifest: Manifest) -> Iterator[str]:
    status, checks = manifest.status, {library.check for library in manifest.libraries}
    unrun = status == "link-checked, not run"
    allowed = {"link-checked"} if unrun else {"loaded"}
    allowed |= {"run"} if status == "run-checked" else set()
    for check in sorted(checks - allowed):
        yield f"`status` is {status}, but a library's `check` is {check}."
    if unrun != (manifest.ran_on is None):
        yield f"`status` is {status}, but `ran_on` is {manifest.ran_on or 'null'}."
    if len(set(manifest.cases)) < len(manifest.cases):
        yield "`cases` has an entry twice."
    if manifest.ran_on == "wine" and manifest.platform != WINDOWS:
        yield f"`ran_on` is wine, which runs nothing for {manifest.platform}."
    if (unrun and manifest.cases) or (status == "run-checked" and not manifest.cases):
        yield f"`status` is {status}, but {len(manifest.cases)} `cases` are listed."
