"""What a route reports for the manifest: what it used, and what it left out."""

from typing import Annotated

from msgspec import Meta, Struct

from oplink.catalog.hosts import Name, Version
from oplink.catalog.pin import Pin
from oplink.catalog.recipes import Recipe

PYTHON_EXTENSION = "a Python extension, not an op library"
"""The reason that manifests give for such a file, since format 1."""
Sha256 = Annotated[str, Meta(pattern="^[0-9a-f]{64}$")]


class Omission(Struct, frozen=True):
    library: str
    reason: str


class Input(Struct, frozen=True, omit_defaults=True):
    address: str
    """For a download that the catalog lacks, only the name of its file."""
    sha256: Sha256 | None = None
    size: int | None = None
    commit: str | None = None
    sha512: Annotated[str, Meta(pattern="^[0-9a-f]{128}$")] | None = None
    name: str | None = None
    """Of a source recipe's dependency, with its SPDX `licence`."""
    licence: str | None = None

    @classmethod
    def of(cls, pin: Pin, name: str | None = None, licence: str | None = None) -> "Input":
        return cls(pin.public_name, pin.sha256, pin.size, pin.commit, pin.sha512, name, licence)


class Kernels(Struct, frozen=True, omit_defaults=True):
    """Whose kernels a bundle of the adapter route holds."""

    version: Version
    note: str
    package: Name | None = None
    """If they are not of the bundle's own recipe."""

    @classmethod
    def of_recipe(cls, recipe: Recipe) -> "Kernels":
        assert recipe.adapter, "only a recipe with an adapter has such a bundle"
        version, borrows = recipe.adapter.release, recipe.adapter.borrows
        if recipe.adapter.kernels:
            return cls(
                version,
                f"The kernels are those of {recipe.name} {version}, with oplink's binary patches "
                "and this release's Unicode tables but no other later change, and run through "
                "oplink's adapter. The ops that were added since are oplink's own.",
            )
        note = f"The kernels are those of {recipe.kernels_package} {version}, and run through"
        only = f" It has only the ops of {recipe.name} that moved there." if borrows else ""
        return cls(version, f"{note} oplink's adapter.{only}", borrows.package if borrows else None)
