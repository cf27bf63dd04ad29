"""Writing XML, in which users' text stays text."""

import re
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from oplink.errors import InputError

_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def element(tag: str, *content: str | Element, **attributes: str) -> Element:
    made = Element(tag, attributes)
    made.text = "".join(item for item in content if isinstance(item, str))
    made.extend([item for item in content if not isinstance(item, str)])
    for text in (made.text, *attributes.values()):
        if found := _NOT_IN_XML.search(text):
            character = f"U+{ord(found[0]):04X}"
            raise InputError(f"XML cannot hold the {character} of {text!r}.", "Take it out.")
    return made


def fields(**values: str) -> list[Element]:
    return [element(tag, text) for tag, text in values.items()]


def text_of(*roots: Element) -> str:
    for root in roots:
        ElementTree.indent(root)
    return "".join(ElementTree.tostring(root, encoding="unicode") + "\n" for root in roots)


def document(root: Element) -> bytes:
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{text_of(root)}'.encode()
