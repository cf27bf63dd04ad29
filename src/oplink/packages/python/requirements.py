"""What a wheel requires: what upstream's does, and what a new environment needs besides."""

from email import message_from_string
from email.message import Message
from email.policy import compat32
from zipfile import ZipFile

from oplink.cache import archives
from oplink.catalog.hosts import minor, version_key

_WINDOWS = 'sys_platform == "win32"'
# The last TensorFlow that needs it, and a requirement.
_ADDED = (
    # 2.11 and 2.14.0 allow NumPy 2, and cannot be imported with it.
    ("2.14", "numpy<2"),
    # These releases import tensorflow-hub, which imports the pkg_resources that 82 removed.
    ("2.15", "setuptools<82"),
    # uv and Poetry lock for all platforms from the metadata of one. They would miss the package
    # that holds TensorFlow on Windows, and take a release of the other that has no wheel there.
    ("2.17", f"tensorflow-intel~={{minor}}.0; {_WINDOWS}"),
    ("2.19", f'tensorflow-io-gcs-filesystem<=0.31.0; {_WINDOWS} and python_version < "3.12"'),
)


def upstream_metadata(upstream: ZipFile) -> Message:
    (member,) = (n for n in archives.member_names(upstream) if n.endswith(".dist-info/METADATA"))
    return message_from_string(upstream.read(member).decode(), policy=compat32)


def requirements(upstream: Message, tensorflow: str) -> list[str]:
    own = minor(tensorflow)
    added = (line for last, line in _ADDED if version_key(own) <= version_key(last))
    # Poetry resolves even what is for another platform, and fails on this one's metadata.
    kept = (
        line for line in upstream.get_all("Requires-Dist", []) if "tensorflow-macos" not in line
    )
    return [*kept, *(line.format(minor=own) for line in added)]
