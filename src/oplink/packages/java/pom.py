"""Maven's coordinates, and the POMs that describe them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from xml.etree.ElementTree import Element

from oplink.errors import InputError, UsageError
from oplink.packages.markup import document, element, fields

GROUP = "oplink"
_ADDRESS = re.compile(r"(https?://)(?:[^\s/]*@)?([\w.-]+(?::\d+)?(?:/[^\s{}?#]*)?)(?:[?#]\S*)?")
_NAMESPACE = "http://maven.apache.org/POM/4.0.0"


@dataclass(frozen=True)
class Publisher:
    """Whose name Maven artifacts go under."""

    group: str = GROUP
    homepage: str | None = None

    def __post_init__(self) -> None:
        if not re.fullmatch(r"[\w-]+(\.[\w-]+)*", self.group, re.ASCII):
            raise UsageError(
                f"'{self.group}' cannot be a Maven groupId.",
                "Give --group letters, digits, - and _, between dots, such as com.example.ml.",
            )
        if self.homepage is not None:
            # A user, a password, a query and a fragment are left out: each may be a credential.
            public = _ADDRESS.fullmatch(self.homepage)
            if not public:
                raise UsageError(
                    "The homepage is not a web address.",
                    "Give --homepage an address such as https://git.example.com/team/project.",
                )
            object.__setattr__(self, "homepage", public[1] + public[2])


@dataclass(frozen=True)
class Artifact:
    """What a build file names. A NuGet package or a wheel has no group."""

    name: str
    version: str
    group: str = ""

    def __str__(self) -> str:
        return f"{self.group}:{self.name}:{self.version}"

    def file_name(self, extension: str) -> str:
        return f"{self.name}-{self.version}.{extension}"

    def elements(self) -> list[Element]:
        return fields(groupId=self.group, artifactId=self.name, version=self.version)


def pom(
    artifact: Artifact,
    description: str,
    licence: str,
    homepage: str | None,
    dependencies: Sequence[Artifact] = (),
) -> bytes:
    for text in (licence, homepage or ""):
        if "${" in text:  # a POM has no way to escape it
            raise InputError(
                f"Maven would read '{text}' as the name of a property.",
                "Take the ${ out of the recipe.",
            )
    developer = element("developer", *fields(id=artifact.group, name=artifact.group))
    parts = [
        element("modelVersion", "4.0.0"),
        *artifact.elements(),
        *fields(packaging="jar", name=artifact.name, description=description),
        element("licenses", element("license", element("name", licence))),
        element("developers", developer),
    ]
    if homepage:
        parts += [element("url", homepage), element("scm", element("url", homepage))]
    if dependencies:
        needed = (element("dependency", *one.elements()) for one in dependencies)
        parts.append(element("dependencies", *needed))
    return document(element("project", *parts, xmlns=_NAMESPACE))
