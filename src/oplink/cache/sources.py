"""Getting sources into a folder of oplink's own: from an archive, or from the user's folder."""

import os
import posixpath
import shutil
import tarfile
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase
from pathlib import Path

from oplink import files
from oplink.binary.identify import is_archive
from oplink.cache import archives, conda, tars
from oplink.cache.store import Cache
from oplink.catalog.lookup import RECIPE_FILE
from oplink.catalog.pin import Pin
from oplink.catalog.targets import Target
from oplink.errors import InputError
from oplink.resources import PATCHES

BAZELRC = ".bazelrc"
_FIX = "Check the recipe's `archive`, and delete the file to download it again."


def unpack_pin(pin: Pin, folder: Path, keep: Sequence[str], root: str | None, cache: Cache) -> None:
    """As `unpack`, for a conda package too. A lone program is its own contents."""
    path = cache.fetch(pin)
    if path.suffix == ".exe":
        files.link_or_copy(path, folder / path.name)
    elif path.suffix == ".conda":
        package = conda.unpacked([pin], cache)
        members = [p.relative_to(package).as_posix() for p in package.rglob("*") if p.is_file()]
        for member, name in _chosen(path, members, keep, root).items():
            archives.stream((package / member).open("rb"), folder / name)
    else:
        unpack(path, folder, keep, pin.commit, root)


def unpack(
    path: Path,
    folder: Path,
    keep: Sequence[str],
    commit: str | None = None,
    root: str | None = None,
) -> None:
    """Unpack the files that match `keep`, without the one top folder that they all may share.

    `root` is a folder below that one, to unpack in place of the whole.
    Git writes the commit into the archives that it makes; `commit` must be that one.
    """
    if is_archive(path):
        with archives.open_zip(path) as archive:
            _require_commit(path, archive.comment.decode(errors="replace"), commit)
            chosen = _chosen(path, archives.member_names(archive), keep, root)
            archives.unpack(archive, chosen, folder, chosen.__getitem__)
        return
    with tars.open_tar(path) as tar:
        _require_commit(path, tar.pax_headers.get("comment", ""), commit)
        _unpack_tar(path, tar, folder, keep, root)


def _require_commit(path: Path, stated: str, commit: str | None) -> None:
    if commit and stated != commit:
        raise InputError(f"{path} is not git's archive of the commit {commit}.", _FIX)


def _unpack_tar(
    path: Path, tar: tarfile.TarFile, folder: Path, keep: Sequence[str], root: str | None
) -> None:
    """A link to a file of the archive becomes a copy. Other links and devices are left out."""
    members = tar.getmembers()
    regular = {posixpath.normpath(member.name): member for member in members if member.isfile()}
    contents = [(member.name, member) for member in members if member.isfile()]
    for link in (member for member in members if member.issym() or member.islnk()):
        base = posixpath.dirname(link.name) if link.issym() else ""
        if target := regular.get(posixpath.normpath(posixpath.join(base, link.linkname))):
            contents.append((link.name, target))
    chosen = _chosen(path, [name for name, _ in contents], keep, root)
    contents = [(name, member) for name, member in contents if name in chosen]
    archives.check_members(path, ((name, member.size) for name, member in contents))
    files.require_space(folder, sum(member.size for _, member in contents), path.name)
    # In the archive's order: going back in a compressed one means reading it from its start.
    for name, member in sorted(contents, key=lambda item: item[1].offset):
        destination = folder / chosen[name]
        if source := tar.extractfile(member):
            archives.stream(source, destination)
        if member.mode & 0o100:
            destination.chmod(0o755)


def _chosen(
    path: Path, members: Sequence[str], keep: Sequence[str], root: str | None
) -> dict[str, str]:
    """Each wanted member's path in the folder."""
    names = {member: posixpath.normpath(member) for member in members}
    tops = {name.partition("/")[:2] for name in names.values()}
    if len(tops) == 1 and tops.pop()[1]:
        names = {member: name.partition("/")[2] for member, name in names.items()}
    if root and (start := posixpath.normpath(root) + "/") != "./":
        names = {m: name.removeprefix(start) for m, name in names.items() if name.startswith(start)}
        if not names:
            raise InputError(f"{path} holds no folder '{root}'.", "Check the recipe's `root`.")
    folders = {posixpath.dirname(name) for name in names.values()}
    if both := folders.intersection(names.values()):
        raise InputError(f"{path} holds {min(both)!r} as both a file and a folder.", _FIX)
    for pattern in keep:
        if not any(fnmatchcase(name, pattern) for name in names.values()):
            raise InputError(f"{path} holds no file that matches '{pattern}'.", "Check the recipe.")
    return {
        member: name
        for member, name in names.items()
        if any(fnmatchcase(name, pattern) for pattern in keep)
    }


def copy(source: Path, folder: Path, skip: Iterable[Path]) -> None:
    """Copy the files that `files.tree_key` covers, and Bazel's settings.

    The recipe stays behind, since its addresses may hold credentials.
    """
    for inner, paths in files.walk(source, skip):
        (folder / inner).mkdir(parents=True, exist_ok=True)
        for path in (path for path in paths if path != Path(RECIPE_FILE)):
            if path.name == BAZELRC or not path.name.startswith("."):
                shutil.copyfile(source / path, folder / path)
                if os.access(source / path, os.X_OK):
                    (folder / path).chmod(0o755)


def recipe_file(target: Target, name: str) -> Path:
    """A patch or a BUILD file that the target's recipe names."""
    places = [target.folder / "patches" / name, PATCHES / name]
    if not (found := next(filter(Path.is_file, places), None)):
        raise InputError(f"The file {name} does not exist.", f"Put it at {places[0]}.")
    return found


def apply_patches(target: Target, names: Sequence[str], folder: Path, cache: Cache) -> None:
    for name in names:
        from oplink.cache.patches import apply_patch  # slow to import, and most ops have no patch

        patch = recipe_file(target, name)
        with cache.progress.step(f"Apply {patch.name}"):
            apply_patch(patch, folder)
