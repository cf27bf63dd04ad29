"""The C API's headers, from a TensorFlow wheel."""

import posixpath
import re
from zipfile import ZipFile

from oplink.cache import archives

_ROOTS = (
    "tensorflow/c/c_api.h",
    "tensorflow/c/c_api_experimental.h",
    "tensorflow/c/eager/c_api.h",
    "tensorflow/c/eager/c_api_experimental.h",
)
_INCLUDE = re.compile(rb'^\s*#\s*include\s+"([^"]+)"', re.MULTILINE)


def c_headers(wheel: ZipFile) -> dict[str, bytes]:
    """The entry headers and all that they include, by the path that includes them."""
    available = {
        match[1]: member
        for member in archives.member_names(wheel)
        if (match := re.search(r"(?:^|/)include/(.+\.h)$", member))
    }
    found: dict[str, bytes] = {}
    queue = [root for root in _ROOTS if root in available]
    while queue:
        name = queue.pop()
        # The wheel of 2.15 keeps what is included as tsl/... one folder further down.
        member = available.get(name) or available.get(f"tensorflow/{name}")
        if member and name not in found:
            found[name] = wheel.read(member)
            queue += [posixpath.normpath(path.decode()) for path in _INCLUDE.findall(found[name])]
    return found
