"""Source builds, for tests."""

import re
import zipfile

from oplink.binary.pe import Image
from oplink.errors import ToolError
from oplink.toolchains.bazel import find_bazel
from oplink.toolchains.msvc import find_msvc
from support.tools import oplink, require, require_windows_programs


def require_compiler():
    require_windows_programs()
    require(find_msvc(), "needs MSVC")
    try:
        find_bazel()
    except ToolError as error:
        require(False, error.cause)


def build(recipe, host, out, *args, **settings):
    """The zip, and how many programs Bazel ran for it."""
    log = oplink("build", recipe, "--host", host, "--out", out, *args, **settings).stderr
    summary = re.search(r"INFO: \d+ process.*", log)
    ran = summary and re.search(r"(\d+) local", summary[0])
    (bundle,) = out.glob(f"*-{host}-*.zip")
    return bundle, int(ran[1]) if ran else 0


def imported_dlls(bundle, name):
    with zipfile.ZipFile(bundle) as archive:
        return {imported.dll for imported in Image(archive.read(name), name).imports}
