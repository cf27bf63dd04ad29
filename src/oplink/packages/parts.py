"""What jars and NuGet packages have in common."""

import re
from html import escape
from pathlib import Path
from string import Template
from zipfile import ZipFile

from oplink.bundles import manifest as manifests
from oplink.bundles.manifest import Manifest
from oplink.bundles.pack import Member
from oplink.cache import archives
from oplink.errors import InputError

HERE = Path(__file__).parent
_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def xml_text(text: str) -> str:
    """The same text, unless it has a character that XML cannot hold even when escaped."""
    if found := _NOT_IN_XML.search(text):
        raise InputError(
            f"XML cannot hold the character U+{ord(found[0]):04X} of {text!r}.", "Take it out."
        )
    return text


def xml(template: str, **values: str) -> bytes:
    text = (HERE / "dotnet" / "templates" / template).read_text("utf-8")
    escaped = {key: escape(xml_text(value)) for key, value in values.items()}
    return Template(text).substitute(escaped).encode()


def variant(manifest: Manifest) -> str:
    """What a bundle's name has after its platform, such as `-source`."""
    plain = f"{manifest.recipe}-{manifest.version}-{manifest.host.name}-{manifest.platform}"
    return manifest.name.removeprefix(plain)


def description(manifest: Manifest) -> str:
    if manifest.kind == "core":
        return f"TensorFlow {manifest.version} for Windows, without Python."
    host = manifest.host
    return f"The op libraries of {manifest.recipe} for {host.name} (TensorFlow {host.tensorflow})."


def papers(bundle: ZipFile) -> dict[str, Member]:
    """The manifest and the licences, which go into every package unchanged."""
    return {
        name: Member(bundle, name)
        for name in archives.member_names(bundle)
        if name == manifests.FILE or name.startswith("licences/")
    }


def file_name(member: str) -> str:
    return member.removeprefix("lib/")


def load_list(manifest: Manifest) -> bytes:
    """What the loaders read, since neither Java 8 nor .NET Framework comes with a JSON parser."""
    rows = [
        ("format", "1"),
        ("recipe", manifest.recipe),
        ("platform", manifest.platform),
        ("host", manifest.host.name),
        ("tensorflow", manifest.host.tensorflow),
        ("core", manifest.host.core),
        *(("library", file_name(item.file), item.sha256) for item in manifest.libraries),
        *(("support", file_name(item.file), item.sha256) for item in manifest.support),
    ]
    return "".join("\t".join(row) + "\n" for row in rows).encode()
