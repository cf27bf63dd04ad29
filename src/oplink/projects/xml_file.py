"""XML whose elements know their lines, read as leniently as Maven reads it."""

import re
from html.entities import name2codepoint
from pathlib import Path
from xml.etree.ElementTree import Element, TreeBuilder
from xml.sax import ContentHandler, SAXException
from xml.sax.xmlreader import AttributesImpl

from defusedxml.expatreader import DefusedExpatParser

from oplink import files
from oplink.errors import InputError
from oplink.projects.found import Place
from oplink.projects.text_file import CORRECT_IT, read_bytes

_LINE = "line number"  # no attribute in a file can have this name
_DEEPEST = 100
_DECLARED = re.compile(rb"""<\?xml[^>]{0,40}encoding=["'](?!(?i:utf))([\w-]+)""")
_ENTITY = re.compile(r"&(\w+);")


class _Handler(ContentHandler):
    def __init__(self, parser: DefusedExpatParser) -> None:
        super().__init__()
        self.parser, self.tree, self.depth = parser, TreeBuilder(), 0

    def startElement(self, name: str, attrs: AttributesImpl) -> None:
        self.depth += 1
        if self.depth > _DEEPEST:
            raise ValueError(f"its elements are nested more than {_DEEPEST} deep")
        self.tree.start(name, {**dict(attrs.items()), _LINE: str(self.parser.getLineNumber())})

    def endElement(self, name: str) -> None:
        self.depth -= 1
        self.tree.end(name)

    def characters(self, content: str) -> None:
        self.tree.data(content)


def read_xml(path: Path) -> Element:
    return parse_xml(read_bytes(path), path)


def parse_xml(data: bytes, path: Path) -> Element:
    parser = DefusedExpatParser()
    parser.setContentHandler(handler := _Handler(parser))
    try:
        declared = _DECLARED.match(data)
        text = data.decode(declared[1].decode(), "replace") if declared else files.text(data)
        parser.feed(_ENTITY.sub(_numbered, text) or " ")
        parser.close()
    except (SAXException, ValueError, LookupError) as error:
        why = error.getMessage() if isinstance(error, SAXException) else error
        raise InputError(
            f"{path} cannot be read as XML: {why}: line {parser.getLineNumber()}.", CORRECT_IT
        ) from None
    return handler.tree.close()


def _numbered(entity: re.Match[str]) -> str:
    """Maven knows the entities of HTML, and people's names use them."""
    return f"&#{name2codepoint[entity[1]]};" if entity[1] in name2codepoint else entity[0]


def place_of(element: Element, path: Path) -> Place:
    return Place(path, int(element.attrib[_LINE]))


def text_of(element: Element, child: str) -> str:
    return element.findtext(child, "").strip()
