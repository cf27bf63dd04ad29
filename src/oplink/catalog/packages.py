"""The packages through which people depend on a host."""

import re
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import lru_cache

from oplink.catalog.traits import Kind


@dataclass(frozen=True)
class Package:
    family: Kind | None = None
    """The family whose release has the package's version. None if the version names no host."""
    all_platforms: bool = False
    """Whether it brings the core of every platform that its host has."""
    tensorflow: dict[str, str] | None = None
    """The TensorFlow of each of its minor versions, if it has numbers of its own."""
    names_core: bool = False
    """Its version is TensorFlow's, and another package names the host."""
    why_not: str = ""
    """Why it names no host."""
    wraps: str = ""
    """The package that it brings, and whose version counts before its own."""


_OTHER_BUILD = "is a GPU or MKL build, and the catalog has the CPU builds"
_RUST = {"0.20": "2.5", "0.21": "2.8", "0.22": "2.9", "0.23": "2.11", "0.24": "2.13"}

# The first pattern that matches counts.
PACKAGES: dict[str, Package] = {
    "org.tensorflow:tensorflow-core-platform": Package("tfjava", all_platforms=True),
    "org.tensorflow:tensorflow-core-platform-*": Package(why_not=_OTHER_BUILD),
    "org.tensorflow:tensorflow-core-api": Package("tfjava"),
    "org.tensorflow:tensorflow-core-native": Package("tfjava"),
    "org.tensorflow:tensorflow-framework": Package(
        "tfjava", wraps="org.tensorflow:tensorflow-core-api"
    ),
    "org.tensorflow:tensorflow": Package("tfjava-legacy"),
    "org.tensorflow:libtensorflow": Package("tfjava-legacy"),
    "org.tensorflow:libtensorflow_jni": Package("tfjava-legacy"),
    "org.tensorflow:libtensorflow_jni_gpu": Package(why_not=_OTHER_BUILD),
    "ai.djl.tensorflow:tensorflow-engine": Package("djl"),
    "ai.djl.tensorflow:tensorflow-model-zoo": Package(
        "djl", wraps="ai.djl.tensorflow:tensorflow-engine"
    ),
    "ai.djl.tensorflow:tensorflow-native-cpu": Package(names_core=True),
    "ai.djl.tensorflow:tensorflow-native-cu*": Package(why_not=_OTHER_BUILD),
    "com.johnsnowlabs.nlp:spark-nlp*": Package(why_not="brings a core of its own"),
    "com.johnsnowlabs.nlp:tensorflow-*": Package(why_not="brings a core of its own"),
    "org.bytedeco:tensorflow": Package(why_not="brings a core of its own"),
    "org.bytedeco:tensorflow-platform*": Package(why_not="brings a core of its own"),
    "nuget:oplink.core": Package("core"),
    "nuget:scisharp.tensorflow.redist*": Package(
        why_not="has a version that is not always its core's, and has not been restored"
    ),
    "crate:tensorflow-sys": Package("core", tensorflow=_RUST),
    "pypi:tensorflow": Package("python"),
    "pypi:tensorflow-cpu": Package("python"),
    "pypi:tensorflow-intel": Package("python"),
    "pypi:tensorflow-gpu": Package("python"),
    "pypi:tensorflow-macos": Package(names_core=True),
    "pypi:tensorflow-text": Package(names_core=True),
    "pypi:tf-nightly*": Package(why_not="is a nightly build, whose core changes every day"),
}
OTHER_BUILD = Package(why_not=_OTHER_BUILD)
BOMS = {
    "ai.djl:bom": ("ai.djl.tensorflow:tensorflow-engine", "ai.djl.tensorflow:tensorflow-model-zoo")
}
"""The packages to which a published BOM gives its own version."""
JAVA_HOST = r"-(?:tfjava(?:-legacy)?-[0-9]|djl-[0-9]|file-[0-9a-f]{8})"
"""In the name of each of oplink's jars of op libraries, whatever its group. The recipe is first."""
MENTION = re.compile(rf"tensorflow|ai\.djl|spark-nlp|{JAVA_HOST}")
"""It is in the name of every Java package above, and spares a closer look at the others."""


@lru_cache(maxsize=4096)
def package(name: str) -> Package | None:
    return next((rule for pattern, rule in PACKAGES.items() if fnmatchcase(name, pattern)), None)


def of_artifact(artifact: str) -> str | None:
    """The package of a jar that is known by its file's name alone."""
    names = (name for name, rule in PACKAGES.items() if rule.family and "." in name.split(":")[0])
    return next((name for name in names if name.endswith(f":{artifact}")), None)
