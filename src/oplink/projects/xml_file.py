"""A user's XML, read as leniently as Maven reads it."""

import re
from html.entities import name2codepoint
from pathlib import Path

from lxml import etree

from oplink.errors import InputError
from oplink.projects.found import Place
from oplink.projects.text_file import CORRECT_IT, read_bytes

XmlElement = etree._Element
_FALSE_UTF16 = re.compile(rb"""(?i) encoding=["']utf-16["']""")
"""In single bytes it cannot be true. .NET writes it in text that is then saved as UTF-8."""


def read_xml(path: Path) -> XmlElement:
    """The root, with no namespace in any tag."""
    parser = etree.XMLParser(
        recover=True, resolve_entities=False, remove_comments=True, remove_pis=True
    )
    data = re.sub(rb"&(\w+);", _numbered, _FALSE_UTF16.sub(b"", read_bytes(path)))
    try:
        root = etree.fromstring(data or b" ", parser)
    except etree.XMLSyntaxError as refusal:  # what not even `recover` gets past
        raise InputError(f"{path} cannot be read as XML: {refusal.msg}.", CORRECT_IT) from None
    about = None if root is None else root.getroottree().docinfo
    for error in parser.error_log.filter_from_fatals():
        # libxml2 reads on after a stray byte only in UTF-8.
        if not (error.type_name == "ERR_INVALID_ENCODING" and about and about.encoding == "UTF-8"):
            why = f"{error.message.strip()}: line {error.line}"
            raise InputError(f"{path} cannot be read as XML: {why}.", CORRECT_IT)
    if next(root.iter(etree.Entity), None) is not None:
        raise InputError(f"{path} cannot be read as XML: it defines entities.", CORRECT_IT)
    for element in root.iter():
        element.tag = re.split("[}:]", str(element.tag))[-1]
    return root


def _numbered(entity: re.Match[bytes]) -> bytes:
    """Maven knows the entities of HTML, and people's names use them."""
    number = name2codepoint.get(entity[1].decode())
    return b"&#%d;" % number if number else entity[0]


def place_of(element: XmlElement, path: Path) -> Place:
    return Place(path, element.sourceline)


def text_of(element: XmlElement, child: str) -> str:
    return element.findtext(child, "").strip()
