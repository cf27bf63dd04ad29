"""The dependencies of an sbt build: all its .sbt files, and the Scala of its `project` folder."""

import re
from collections import Counter
from pathlib import Path

from oplink.projects.found import Dependency, Place, line_of
from oplink.projects.script import (
    VALUE,
    Constants,
    blank,
    code_of,
    overruled,
    require_requested,
    require_understood,
)
from oplink.projects.text_file import below, existing, upwards

_MODULE = re.compile(
    rf"""(?<![\w."])({VALUE})\s*+%{{1,3}}\s*+({VALUE})\s*+%\s*+({VALUE})"""
    rf"""(?:[^\n,]{{0,80}}?\bclassifier[ (]+({VALUE}))?"""
)
_NAMED = re.compile(r"\bval (\w++)[^=\n]*+=[\s(]*+\Z")


def read(path: Path) -> list[Dependency]:
    """Any project may be defined, or overruled, in the build's top folder."""
    folders = upwards(path.parent)
    marked = (one for one in folders if existing([one / "project" / "build.properties"]))
    highest = (one for one in reversed(folders) if existing([one / "build.sbt"]))
    top = next(marked, None) or next(highest, path.parent)
    paths = [one for one in below(top, ("*.sbt",)) if one.parent.name != "project"]
    scripts = {one: code_of(one) for one in (*paths, *below(top / "project", ("*.scala",)))}
    constants = Constants(scripts.values())
    words = Counter(word for code in scripts.values() for word in re.findall(r"\w++", code))
    found, requested = [], []
    for script, code in scripts.items():
        if (revised := code.find("withRevision")) >= 0:
            raise overruled(code, revised, script)
        require_understood(_MODULE.sub(blank, code), script)
        for match in _MODULE.finditer(code):
            group, artifact, version, classifier = map(constants.evaluate, match.groups(""))
            place = Place(script, line_of(code, match.start()))
            found.append(Dependency(f"{group}:{artifact}", version, place, classifier))
            constant = _NAMED.search(code, max(match.start() - 100, 0), match.start())
            if not constant or words[constant[1]] > 1:
                requested.append(found[-1])
    require_requested(found, requested)
    return found
