"""The CMake package of a core bundle."""

from pathlib import Path

_FILES = Path(__file__).with_name("cmake_package")


def cmake_package(tensorflow: str) -> dict[str, bytes]:
    """Its members, in a folder that `find_package` searches below the unpacked bundle."""
    return {
        f"cmake/{path.name}": path.read_bytes().replace(b"@VERSION@", tensorflow.encode())
        for path in sorted(_FILES.glob("*.cmake"))
    }
