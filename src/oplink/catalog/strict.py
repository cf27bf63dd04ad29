"""Reading TOML and JSON into frozen models that refuse unknown keys."""

import re
import tomllib
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from oplink import files
from oplink.errors import InputError, suggest

T = TypeVar("T")
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\ufffe\uffff]")
_PROSE = ("summary", "reason", "error", "stated_by")
"""The keys whose text may have several lines."""


class Strict(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """The base of every model that people type or scripts record."""


def require_plain_text(table: msgspec.Struct) -> None:
    """Refuse control characters, which no package's XML, command line or page can carry."""
    for key, value in msgspec.structs.asdict(table).items():
        for text in value if isinstance(value, tuple) else (value,):
            for character in _CONTROL.findall(text) if isinstance(text, str) else ():
                if key not in _PROSE or character not in "\t\n":
                    raise ValueError(f"`{key}` holds the control character U+{ord(character):04X}")


def read_text(path: Path) -> str:
    """Text as editors save it: UTF-8, or UTF-16 with a BOM, and with any line ends."""
    data = path.read_bytes()
    try:
        return files.text(data, "strict")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path}: line {line} is not UTF-8.", "Save it as UTF-8.") from None


def load(path: Path, model: type[T]) -> T:
    text = read_text(path)
    try:
        data = msgspec.json.decode(text) if path.suffix == ".json" else tomllib.loads(text)
    except (ValueError, msgspec.DecodeError, RecursionError) as error:
        kind = path.suffix[1:].upper()
        raise InputError(f"{path} is not valid {kind}: {error}.", "Correct it there.") from None
    if isinstance(data, dict) and isinstance(data.get("format"), int) and data["format"] > 1:
        raise InputError(
            f"{path} has format {data['format']}, and this oplink reads format 1.",
            "Upgrade oplink.",
        )
    try:
        return msgspec.convert(data, model)
    except msgspec.ValidationError as error:
        raise InputError(f"{path}: {error}.", _advice(str(error), model)) from None


def _advice(problem: str, model: type[Any]) -> str:
    if unknown := re.search(r"unknown field `(.*?)`", problem):
        schemas = msgspec.json.schema(model)["$defs"].values()
        keys = {name for schema in schemas for name in schema.get("properties", ())}
        if unknown[1] in keys:
            return "That key belongs in another table; see docs/recipes.md."
        return suggest(unknown[1], sorted(keys))
    return "docs/recipes.md describes each key."
