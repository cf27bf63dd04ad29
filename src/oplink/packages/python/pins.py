"""A project's own requirements that cannot be met on Windows, and what to write in their place."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name, parse_wheel_filename

from oplink.cache import archives
from oplink.catalog.python_wheels import last_wheels
from oplink.packages.paste import Paste, shown
from oplink.packages.python.requirements import wheel_metadata
from oplink.projects.python.read import PythonProject
from oplink.projects.python.wants import Want, pythons_of
from oplink.projects.text_file import read_text

ELSEWHERE = "sys_platform != 'win32'"


def pins_to_change(wheels: Sequence[Path], project: PythonProject, python: str) -> list[Paste]:
    needed, last = list(_needed(wheels, project)), list(map(Requirement, last_wheels()))
    found: list[Paste] = []
    for want in project.asked_for({canonicalize_name(one.name) for one in (*needed, *last)}):
        if python not in want.pythons:
            continue
        holding = [one for one in _about(want, needed) if _holds(one, want, python)]
        for one in (one for one in holding if not _overlaps(want, one)):
            found.append(_in_place_of(want, [str(one.specifier).partition("+")[0]], project.folder))
        for one in () if holding else _about(want, last):
            if not (_holds(one, want, python) and _overlaps(want, one)):
                found.append(_in_place_of(want, want.ranges, project.folder, ELSEWHERE))
    if project.tool == "pipenv":
        found += _limits(needed, project, python)
    return list(dict.fromkeys(found))


def _limits(needed: Sequence[Requirement], project: PythonProject, python: str) -> Iterator[Paste]:
    """Pipenv's lock knows nothing of the wheels, so each sync would pass their upper limits."""
    for one in needed:
        if one.marker or [limit.operator for limit in one.specifier] != ["<"]:
            continue
        beyond = Requirement(str(one).replace("<", ">="))
        own = project.asked_for({canonicalize_name(one.name)})
        if not own:
            yield Paste("In Pipfile, under [packages]", f'{one.name} = "{one.specifier}"\n')
        for want in own:
            if python in want.pythons and _overlaps(want, one) and _overlaps(want, beyond):
                ranges = [f"{pinned},{one.specifier}".lstrip(",") for pinned in want.ranges]
                yield _in_place_of(want, ranges, project.folder)


def _needed(wheels: Sequence[Path], project: PythonProject) -> Iterator[Requirement]:
    for wheel in wheels:
        with archives.open_zip(wheel) as archive:
            stated = map(Requirement, wheel_metadata(archive).get_all("Requires-Dist", []))
        yield from (one for one in stated if "extra" not in str(one.marker))
        if project.tool in ("pip", "uv-pip"):  # the other tools' lines replace these
            yield Requirement("{}=={}".format(*parse_wheel_filename(wheel.name)))


def _about(want: Want, requirements: Sequence[Requirement]) -> list[Requirement]:
    return [one for one in requirements if canonicalize_name(one.name) == want.name]


def _holds(requirement: Requirement, want: Want, python: str) -> bool:
    return python in pythons_of(str(requirement.marker or ""), want.place)


def _overlaps(want: Want, requirement: Requirement) -> bool:
    """If two ranges share a version, they share one at or just above a bound."""
    return any(
        both.contains(bound + more, True)
        for both in (requirement.specifier & pinned for pinned in want.ranges)
        for bound in ("0", *(one.version.removesuffix(".*") for one in both))
        for more in ("", ".0.0.1")
    )


def _in_place_of(want: Want, ranges: Sequence[str], folder: Path, marker: str = "") -> Paste:
    file, line = want.place.file, want.place.line
    where = f"In {shown(file, folder)}" + (f", line {line}" if line else "")
    written = read_text(file).split("\n")[line - 1] if line else ""
    in_a_table = re.match(r"""["']?([\w.-]+)["']? *= *["'{\[]""", written)
    versions = " || ".join(ranges)
    if in_a_table and canonicalize_name(in_a_table[1]) == want.name:
        value = f'"{versions or "*"}"'
        new = " = " + (f'{{ version = {value}, markers = "{marker}" }}' if marker else value)
    else:
        new = versions + (f"; {marker}" if marker else "")
    return Paste(
        f"{where}, in place of {want.name}{' or '.join(want.ranges)}", f"{want.name}{new}\n"
    )
