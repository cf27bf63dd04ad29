"""Publish a collected release: make a draft, upload its files, and only then make it public.

Run it again after any failure, and it goes on from where it was. It runs with a token that can
write, in GH_TOKEN, so it uses nothing but `gh` and Python's own library.
"""

import argparse
import hashlib
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlsplit

SUMS = "SHA256SUMS"
WAITS = (15, 30, 60, 60, 120, 120, 300, 300, 600, 900, 1800)
"""Seconds before each further try. Together they outlast GitHub's hourly limit."""


class Failure(Exception):
    """Trying again would not help."""


class Setback(Exception):
    """Worth another try."""


def persist(step: Callable[[], None]) -> None:
    """A write whose answer was lost may have happened, so `step` must first look what there is."""
    for wait in WAITS:
        try:
            return step()
        except Setback as setback:
            print(f"{setback} Trying again in {wait} s.", flush=True)
            time.sleep(wait)
    return step()


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@dataclass(frozen=True)
class Publication:
    web: str
    repository: str
    tag: str
    commit: str

    def gh(self, *args: str | Path) -> str:
        env = os.environ | {"GH_HOST": urlsplit(self.web).netloc, "GH_REPO": self.repository}
        result = subprocess.run(["gh", *args], env=env, capture_output=True, encoding="utf-8")
        if result.returncode != 0:
            final = result.returncode == 4 or re.search(
                "HTTP 401|no (valid )?artifact", result.stderr
            )
            raise (Failure if final else Setback)(f"gh {args[0]}: {result.stderr.strip()}")
        return result.stdout

    def release(self, verb: str, *options: str, what: str | Path | None = None) -> str:
        return self.gh("release", verb, *options, "--", self.tag, *([what] if what else []))

    def check_tag(self) -> None:
        """GitHub ignores a release's commit if its tag exists, and would say nothing."""
        git = f"repos/{self.repository}/git"
        for ref in json.loads(self.gh("api", f"{git}/matching-refs/tags/{quote(self.tag)}")):
            if ref["ref"] == f"refs/tags/{self.tag}":  # the others only start with it
                target = ref["object"]
                while target["type"] == "tag":  # annotated
                    target = json.loads(self.gh("api", f"{git}/tags/{target['sha']}"))["object"]
                if target["sha"] != self.commit:
                    raise Failure(
                        f"The tag {self.tag} names the commit {target['sha']}, and this run builds "
                        f"{self.commit}. Start the workflow from that tag, or use a new tag."
                    )

    def publish(self, folder: Path, run: str) -> None:
        """`collect` wrote `folder`. The artifacts of `run` hold the bundles that it lacks."""
        assets = folder / "assets"
        lines = re.findall(r"(?m)^([0-9a-f]{64})  (.+)$", (assets / SUMS).read_text("utf-8"))
        listed = {name: digest for digest, name in lines} | {SUMS: sha256(assets / SUMS)}
        # An attestation is not listed, and differs from run to run.
        wanted = {path.name: sha256(path) for path in assets.iterdir()} | listed
        self.check_tag()
        is_draft, present = self._state()
        if not is_draft:
            if other := ", ".join(_differing(listed, present, trust=True)):
                raise Failure(f"{self.tag} is published with other files: {other}. Use a new tag.")
            print(f"{self.tag} is published already.")
            return
        for name in present.keys() - wanted.keys():
            self.release("delete-asset", "--yes", what=name)
        for name in _differing(wanted, present):
            self._upload(assets / name, wanted[name], run)
        if damaged := _differing(wanted, self._state()[1], trust=True):
            raise Setback(f"{', '.join(damaged)} arrived damaged.")
        self.check_tag()  # again, since uploading may take hours
        downloads = f"{self.web}/{self.repository}/releases/download/{quote(self.tag, safe='')}"
        notes = (folder / "notes.md").read_text("utf-8").replace("](./", f"]({downloads}/")
        self.release("edit", "--draft=false", f"--target={self.commit}", f"--notes={notes}")
        print(f"Published {self.tag} with {len(wanted)} files.")

    def _state(self) -> tuple[bool, dict[str, Any]]:
        """Whether the release is a draft, and its assets. If there is none, a draft is made."""
        try:
            found = json.loads(self.release("view", "--json=isDraft,assets"))
        except Setback as setback:
            if "release not found" not in str(setback):
                raise
            options = ("--draft", f"--target={self.commit}", f"--title={self.tag}", "--notes=")
            self.release("create", *options)
            return True, {}
        return found["isDraft"], {asset["name"]: asset for asset in found["assets"]}

    def _upload(self, path: Path, digest: str, run: str) -> None:
        """Bundles are fetched one at a time, because together they would fill the runner's disk."""
        print(f"Upload {path.name}", flush=True)
        with tempfile.TemporaryDirectory() as work:
            if not path.exists():
                self.gh("run", "download", run, f"--name=target-{path.stem}", f"--dir={work}")
                path = Path(work, path.name)
            if not path.is_file() or sha256(path) != digest:
                raise Failure(f"{path.name} is not the file that was verified.")
            self.release("upload", "--clobber", what=path)
        time.sleep(2)  # GitHub allows 80 writes a minute, and replacing a file takes two


def _differing(wanted: dict[str, str], assets: dict[str, Any], *, trust: bool = False) -> list[str]:
    """The files that are not there, whole, with their hash. With `trust`, none need be stated."""

    def is_there(name: str) -> bool:
        if assets.get(name, {}).get("state") != "uploaded":
            return False
        stated = assets[name].get("digest")
        return bool(stated == f"sha256:{wanted[name]}") if stated else trust

    return [name for name in sorted(wanted) if not is_there(name)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, nargs="?", help="without it, only the tag is checked")
    parser.add_argument("--run", help="the workflow's run")
    for name in ("web", "repository", "tag", "commit"):
        parser.add_argument(f"--{name}", required=True)
    given = parser.parse_args()
    job = Publication(given.web, given.repository, given.tag, given.commit)
    try:
        persist(lambda: job.publish(given.folder, given.run) if given.folder else job.check_tag())
    except (Failure, Setback, OSError) as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
