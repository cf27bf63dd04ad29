"""Where the files that travel with the package are."""

from pathlib import Path

PACKAGE = Path(__file__).parent
# A wheel carries these inside the package; a checkout keeps them at its top.
_DATA = PACKAGE if (PACKAGE / "recipes").is_dir() else PACKAGE.parent.parent
RECIPES = _DATA / "recipes"
PATCHES = _DATA / "patches"
