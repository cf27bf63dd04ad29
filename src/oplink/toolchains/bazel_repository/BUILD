# The repository @oplink. Beside these files oplink writes settings.bzl and the core's import library.
load(":toolchain.bzl", "msvc_config")

package(default_visibility = ["//visibility:public"])

# What an op library depends on. The toolchain itself links to the host's core.
cc_library(
    name = "tensorflow",
    deps = ["@oplink_tf//:headers"],
)

WINDOWS = [
    "@platforms//cpu:x86_64",
    "@platforms//os:windows",
]

platform(
    name = "windows",
    constraint_values = WINDOWS,
)

msvc_config(name = "config")

filegroup(
    name = "files",
    srcs = glob(
        [
            "*.h",
            "wine/*",
        ],
        allow_empty = True,
    ),
)

filegroup(
    name = "linker_files",
    srcs = [
        "core.lib",
        ":files",
    ],
)

cc_toolchain(
    name = "msvc",
    all_files = ":linker_files",
    ar_files = ":files",
    compiler_files = ":files",
    dwp_files = ":files",
    linker_files = ":linker_files",
    objcopy_files = ":files",
    strip_files = ":files",
    supports_param_files = True,
    toolchain_config = ":config",
)

toolchain(
    name = "toolchain",
    target_compatible_with = WINDOWS,
    toolchain = ":msvc",
    toolchain_type = "@bazel_tools//tools/cpp:toolchain_type",
)

# Before 7, Bazel also analyses --crosstool_top, for this machine's processor too. Its default
# would search for a compiler.
cc_toolchain_suite(
    name = "suite",
    toolchains = {
        "k8": ":msvc",
        "x64_windows": ":msvc",
    },
)
