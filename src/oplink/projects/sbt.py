"""An sbt build: all its .sbt files, and the Scala of its `project` folder."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from oplink.projects import repositories, script
from oplink.projects.found import BuildFiles, Dependency, Place
from oplink.projects.script import STRING, VALUE, Constants
from oplink.projects.text_file import below, existing, upwards

_MODULE = re.compile(
    rf"""(?<![\w."])({VALUE})\s*+%{{1,3}}\s*+({VALUE})\s*+%\s*+({VALUE})"""
    rf"""(?:[^\n,]{{0,80}}?\bclassifier[ (]+({VALUE}))?"""
)
_NAMED = re.compile(r"\bval (\w++)[^=\n]*+=[\s(]*+\Z")


class SbtBuild(BuildFiles):
    def __init__(self, path: Path) -> None:
        """Any project may be defined, or overruled, in the build's top folder."""
        super().__init__(path)
        folders = upwards(path.parent)
        marked = (one for one in folders if existing([one / "project" / "build.properties"]))
        highest = (one for one in reversed(folders) if existing([one / "build.sbt"]))
        self._top = next(marked, None) or next(highest, path.parent)

    @cached_property
    def _scripts(self) -> dict[Path, str]:
        paths = [one for one in below(self._top, ("*.sbt",)) if one.parent.name != "project"]
        paths += below(self._top / "project", ("*.scala",))
        return {one: script.code_of(one) for one in paths}

    @cached_property
    def _modules(self) -> dict[Dependency, bool]:
        """Each dependency, and whether it is more than a constant that nothing uses."""
        constants = Constants(self._scripts.values())
        words = Counter(re.findall(r"\w++", "\n".join(self._scripts.values())))
        found = {}
        for path, code in self._scripts.items():
            for match in _MODULE.finditer(code):
                group, artifact, version, classifier = map(constants.evaluate, match.groups(""))
                place = Place.at(path, code, match.start())
                constant = _NAMED.search(code, max(match.start() - 100, 0), match.start())
                one = Dependency(f"{group}:{artifact}", version, place, classifier)
                found[one] = not constant or words[constant[1]] > 1
        return found

    def clues(self) -> list[Dependency]:
        for path, code in self._scripts.items():
            if (revised := code.find("withRevision")) >= 0:
                raise script.overruled(code, revised, path)
            script.require_understood(_MODULE.sub(script.blank, code), path)
        script.require_requested(self._modules, filter(self._modules.get, self._modules))
        return list(self._modules)

    def parts(self) -> list[Path]:
        return list(self._scripts)

    def named(self) -> list[Dependency]:
        return [one for one, used in self._modules.items() if used and one.is_oplinks]

    def repository_folders(self) -> Iterator[Path]:
        for path, code in self._scripts.items():
            for text in re.findall(STRING, " ".join(re.findall(r"\bat .*", code))):
                yield repositories.folder_of(text[1:-1], path.parent)

    def files_of(self, named: Dependency) -> list[Path]:
        return repositories.jars_of(named, list(self.repository_folders()))
