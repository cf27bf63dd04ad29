"""Where the cache is, and keeping other users out of it: oplink runs programs from there."""

import os
import stat
import sys
from contextlib import suppress
from pathlib import Path, PurePath

import platformdirs

from oplink import files
from oplink.errors import DiskError

ON_WINDOWS = sys.platform == "win32"
DEEPEST = 185
"""The most characters that a path in the cache adds to its root. TF Java's own are the longest."""
_MAX_PATH = 259
_CHANGING = 0x500D0046
"""Windows' rights to write or delete a file, or to change its rights."""
SHORT_FOLDER = r"Set OPLINK_CACHE to a short, plain folder on a local disk, such as C:\oplink."
_OWN_FOLDER = "Set OPLINK_CACHE to a folder of your own, and copy v1/downloads there if you like."


def usual_place() -> Path:
    return Path(platformdirs.user_cache_dir("oplink", False))


def is_plain(path: PurePath) -> bool:
    """Whether any JDK and Bazel can work under the path."""
    return str(path).isascii() and " " not in str(path)


def choose(given: Path | None = None) -> Path:
    """The cache's folder, as every other program sees it."""
    place = Path(given or os.environ.get("OPLINK_CACHE") or _default()).expanduser()
    if ON_WINDOWS:  # Microsoft Store Python shows where it really keeps a folder once it exists
        with suppress(OSError):
            place.mkdir(parents=True, exist_ok=True)
    return place.resolve()


def _default() -> Path:
    """Microsoft Store Python moves what it writes in AppData to a folder with a far longer name."""
    usual, home = usual_place(), Path.home()
    if ON_WINDOWS and not is_plain(home):
        shared = os.environ.get("PROGRAMDATA", r"C:\ProgramData")  # any user may add a folder
        return Path(shared, f"oplink-{files.key(home)[:8]}")
    if not ON_WINDOWS or (usual.is_dir() and "LocalCache" not in usual.resolve().parts):
        return usual
    return home / ".oplink"


def _is_windows_default(place: Path) -> bool:
    return ON_WINDOWS and place == _default().resolve()


def former(place: Path) -> list[Path]:
    """The defaults of earlier releases, whose downloads the default cache takes over."""
    return [usual_place(), Path.home() / ".oplink"] if _is_windows_default(place) else []


def too_deep(root: Path) -> str | None:
    """A warning, if paths under `root` may pass the length that Windows' programs can open."""
    if not ON_WINDOWS or len(str(root)) + DEEPEST <= _MAX_PATH:
        return None
    return f"Paths in the cache {root} may pass Windows' {_MAX_PATH} characters. {SHORT_FOLDER}"


def make_private(root: Path) -> bool:
    """Shut other users out of a folder. Give whether they could write to it until now."""
    was_open = _shut(root)
    if was_open and _shut(root):
        raise DiskError(f"The disk of {root} cannot keep other users from writing.", _OWN_FOLDER)
    outer = root.parent  # which may be a folder with other uses, if the user chose it
    if _is_windows_default(outer) or list(outer.iterdir()) == [root]:
        _shut(outer)
    return was_open


def _shut(root: Path) -> bool:
    not_mine = DiskError(f"The cache {root} belongs to another user.", _OWN_FOLDER)
    if sys.platform == "win32":
        import win32api
        import win32security as security

        spelled, dacl = security.ConvertSidToStringSid, security.DACL_SECURITY_INFORMATION
        token = security.OpenProcessToken(win32api.GetCurrentProcess(), security.TOKEN_QUERY)
        me = spelled(security.GetTokenInformation(token, security.TokenUser)[0])
        trusted = (me, "S-1-5-18", "S-1-5-32-544")  # with the system and the administrators
        owner_too = (*trusted, "S-1-3-0", "S-1-3-4")  # two names for whoever owns a file
        try:
            found = security.GetFileSecurity(str(root), security.OWNER_SECURITY_INFORMATION | dacl)
            owner = found.GetSecurityDescriptorOwner()
            if not owner or spelled(owner) not in trusted:
                raise not_mine
            access = found.GetSecurityDescriptorDacl()
            rules = [access.GetAce(n) for n in range(access.GetAceCount())] if access else []
            others = [rule[1] for rule in rules if spelled(rule[-1]) not in owner_too]
            if others or not access:
                wanted = "D:P" + "".join(f"(A;OICI;FA;;;{who})" for who in trusted)
                private = security.ConvertStringSecurityDescriptorToSecurityDescriptor(wanted, 1)
                # Windows lets a user reach a file through a folder that the user cannot open.
                for folder, _, names in files.tree(root):
                    for path in (folder, *map(folder.joinpath, names)):
                        security.SetFileSecurity(str(path), dacl, private)
        except security.error as error:
            raise DiskError(f"Cannot make {root} private: {error.strerror}", _OWN_FOLDER) from None
        return not access or any(rights & _CHANGING for rights in others)
    status = root.stat()
    if status.st_uid not in (os.geteuid(), 0):
        raise not_mine
    if status.st_mode & (stat.S_IRWXG | stat.S_IRWXO):
        with suppress(OSError):  # it is root's, or on a read-only disk
            root.chmod(stat.S_IRWXU)
    return bool(status.st_mode & stat.S_IWOTH)
