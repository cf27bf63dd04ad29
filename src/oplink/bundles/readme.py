"""The short README in a bundle or package."""

from pathlib import Path
from string import Template

from oplink.bundles.manifest import Manifest, missing_libraries

_TEMPLATES = Path(__file__).with_name("readmes")
_SAME_EVERYWHERE = (
    "`manifest.json` states the link check only, so that every machine writes the same package. "
    "The bundle's zip states the run check."
)


def _fill(name: str, **values: object) -> str:
    return Template((_TEMPLATES / name).read_text("utf-8")).substitute(values)


def readme(manifest: Manifest, package: str = "", **values: str) -> bytes:
    """`package` names the template, for anything but the zip."""
    host = manifest.host
    where = {"wine": " under Wine", "native": " natively", None: ""}[manifest.ran_on]
    notes = [f"Checks: {manifest.status}{where}. `manifest.json` has the details."]
    if package:
        notes = [_SAME_EVERYWHERE]
    notes += [manifest.kernels.note] if manifest.kernels else []
    notes += [host.note] if host.note else []
    if not package:
        notes += [f"Keep `{file.file}` in place: {file.purpose}." for file in manifest.support]
    notes += [f"Left out: `{item.library}`: {item.reason}." for item in missing_libraries(manifest)]
    notes += [
        f"Known to be broken: `{item.library}`: {item.reason}. It works on {item.works_on}."
        for item in manifest.known_broken
    ]
    if host.needs_avx is not None:
        notes.append(f"The core {'needs' if host.needs_avx else 'does not need'} AVX.")
    if guest := manifest.guest:
        avx = "needs" if guest.needs_avx else "does not need"
        notes.append(f"The guest, a second core of TensorFlow {guest.tensorflow}, {avx} AVX.")
        notes += [f"Left out: {', '.join(one.ops)}: {one.reason}." for one in guest.left_out]
    for_java = manifest.kind == "core" and host.traits.takes_jars
    return _fill(
        "natives.md" if for_java else f"{package or manifest.kind}.md",
        recipe=manifest.recipe,
        version=manifest.version,
        host=host.name,
        tensorflow=host.tensorflow,
        platform=manifest.platform,
        usage=_usage(manifest),
        notes="\n".join(f"- {note}" for note in notes),
        **values,
    ).encode()


def _usage(manifest: Manifest) -> str:
    names = ",\n".join(f'    "{library.file}"' for library in manifest.libraries)
    return "\n".join(_fill(f"load-{one}.md", files=names) for one in manifest.host.traits.usage)
