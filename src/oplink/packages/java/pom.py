"""Maven's coordinates, and the POMs that describe them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from oplink.errors import InputError, UsageError
from oplink.packages import parts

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
    group: str
    name: str
    version: str
    classifier: str = ""

    def file_name(self, extension: str) -> str:
        """All classifiers share one POM."""
        classifier = f"-{self.classifier}" if self.classifier and extension != "pom" else ""
        return f"{self.name}-{self.version}{classifier}.{extension}"

    def elements(self) -> list[Element]:
        values = {
            "groupId": self.group,
            "artifactId": self.name,
            "version": self.version,
            "classifier": self.classifier,
        }
        return [element(tag, text) for tag, text in values.items() if text]


def element(tag: str, *content: str | Element, **attributes: str) -> Element:
    made = Element(tag, {name: parts.xml_text(value) for name, value in attributes.items()})
    for item in content:
        if isinstance(item, str):
            made.text = parts.xml_text(item)
        else:
            made.append(item)
    return made


def text_of(root: Element) -> str:
    ElementTree.indent(root)
    return ElementTree.tostring(root, encoding="unicode") + "\n"


def document(root: Element) -> bytes:
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{text_of(root)}'.encode()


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
    group, name, version = artifact.group, artifact.name, artifact.version
    fields = [
        element("modelVersion", "4.0.0"),
        *Artifact(group, name, version).elements(),
        element("packaging", "jar"),
        element("name", name),
        element("description", description),
        element("licenses", element("license", element("name", licence))),
        element("developers", element("developer", element("id", group), element("name", group))),
    ]
    if homepage:
        fields += [element("url", homepage), element("scm", element("url", homepage))]
    if dependencies:
        needed = (element("dependency", *one.elements()) for one in dependencies)
        fields.append(element("dependencies", *needed))
    project = element("project", *fields)
    project.set("xmlns", _NAMESPACE)
    return document(project)
