"""Bundles that a real signer has signed, by the manual's own lines."""

import shutil
import struct
import subprocess
import sys

import pefile
import pytest
from support.bundles import altered, made_up, sha256
from support.fake_pe import fake_dll
from support.pages import blocks, page
from support.tools import manifest_of, oplink, require

from oplink.binary import authenticode
from oplink.binary.pe import Image
from oplink.errors import InputError
from oplink.verify.claims.members import against_unsigned
from oplink.verify.verdict import verify

pytestmark = pytest.mark.real
DLL = "lib/mst_ops.dll"


@pytest.fixture(scope="module")
def keys(tmp_path_factory):
    """A folder with a throw-away, self-signed certificate."""
    require(shutil.which("osslsigncode") and shutil.which("openssl"), "needs osslsigncode, openssl")
    folder = tmp_path_factory.mktemp("keys")
    request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=Test -keyout key.pem -out cert.pem"
    usage = ["-addext", "extendedKeyUsage=codeSigning"]
    subprocess.run(["openssl", *request.split(), *usage], cwd=folder, check=True)
    return folder


@pytest.fixture
def sign(keys, tmp_path):
    def signed(data, *options):
        (tmp_path / "in.dll").write_bytes(data)
        (tmp_path / "out.dll").unlink(missing_ok=True)
        argv = ["osslsigncode", "sign", "-certs", keys / "cert.pem", "-key", keys / "key.pem"]
        subprocess.run(
            [*argv, *options, "-in", "in.dll", "-out", "out.dll"], cwd=tmp_path, check=True
        )
        return (tmp_path / "out.dll").read_bytes()

    return signed


def by_the_manual(bundle, keys, folder):
    shutil.copytree(keys, folder, dirs_exist_ok=True)
    shutil.copyfile(bundle, folder / "bundle.zip")
    (lines,) = blocks(page("bundles.md").partition("## Signing")[2], "sh")
    lines = lines.replace(' -ts "$TIMESTAMP_URL"', "").replace("\noplink ", "\n# ")
    lines = lines.replace("python ", f'"{sys.executable}" ')
    subprocess.run(["sh", "-ec", lines], cwd=folder, check=True)
    return folder / "signed.zip"


def test_a_signed_bundle_passes_and_runs(built, windows, keys, tmp_path):
    bundle = built("build", "--host", "tfjava-0.3.3")
    printed = oplink("verify", by_the_manual(bundle, keys, tmp_path), "--require-run").stdout
    count = len(manifest_of(bundle)["libraries"])
    assert f"only by Authenticode signatures, on {count} files" in printed
    check = ["osslsigncode", "verify", "-CAfile", "cert.pem", "-in", f"signed/{DLL}"]
    subprocess.run(check, cwd=tmp_path, check=True)


def test_a_signed_core_passes(built, cache, keys, tmp_path):
    signed = by_the_manual(built("core", "1.12", "--no-verify"), keys, tmp_path)
    verdict = verify(signed, cache, run=False)
    assert (set(verdict.signed), verdict.unchecked) == (
        {"lib/tensorflow.dll", "lib/tf_nopy.dll"},
        (),
    )


def flipped(data):
    return data[:2000] + bytes([data[2000] ^ 1]) + data[2001:]


def with_junk(data, _):
    at = Image(data, "it").checksum_offset + 80
    head = data[:at] + struct.pack("<II", len(data), 64) + data[at + 8 :]
    return head + struct.pack("<IHH", 64, 0x200, 2).ljust(64, b"!")


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda data, sign: sign(flipped(data)), "by more than a signature"),
        (lambda data, sign: sign(data + b"payload!"), "by more than a signature"),
        (lambda data, sign: flipped(sign(data)), "does not match the manifest"),
        (lambda data, sign: sign(data) + b"payload!", "does not match the manifest"),
        (with_junk, "does not match the manifest"),
    ],
    ids=["changed before", "extended before", "changed after", "extended after", "no signature"],
)
def test_a_signature_hides_no_other_change(built, cache, sign, tmp_path, change, words):
    bundle = built("build", "--host", "tfjava-1.1.0", "--no-verify")
    changed = altered(bundle, tmp_path, lambda m, _: m.update({DLL: change(m[DLL], sign)}))
    with pytest.raises(InputError, match=words):
        verify(changed, cache, run=False)


@pytest.mark.parametrize("tail", [b"", b"odd", b"odd\0\0"])
@pytest.mark.parametrize("algorithm", ["sha1", "sha256", "sha512"])
@pytest.mark.parametrize("checksum", [False, True])
def test_the_unsigned_file_is_known_whatever_its_size_and_checksum(sign, tail, algorithm, checksum):
    data = bytearray(fake_dll(exports=["f"]) + tail)
    if checksum:
        right = pefile.PE(data=bytes(data)).generate_checksum()
        struct.pack_into("<I", data, Image(data, "it").checksum_offset, right)
    once = sign(data, "-h", algorithm)
    for signed in (once, sign(once, "-nest")):
        image = Image(signed, "it")
        assert authenticode.is_signed(image)
        assert sha256(data) in authenticode.unsigned_hashes(image)


def test_a_signature_in_place_of_upstream_s_is_held_against_the_original(sign, tmp_path):
    theirs = sign(fake_dll(exports=["f"]), "-h", "sha1")
    manifest = made_up(tmp_path, libraries={"lib/a.dll": theirs}).manifest
    (tmp_path / "theirs.dll").write_bytes(theirs)
    (tmp_path / "lib").mkdir()
    originals = {"lib/a.dll": tmp_path / "theirs.dll"}
    for data, faults in ((theirs, 0), (fake_dll(exports=["g"]), 1)):
        (tmp_path / "lib/a.dll").write_bytes(sign(data))
        assert len(list(against_unsigned(manifest, ["lib/a.dll"], tmp_path, originals))) == faults
