# The repository @oplink. Beside these files oplink writes settings.bzl and the import library.
load(":toolchain.bzl", "msvc_config")

package(default_visibility = ["//visibility:public"])

# What an op library depends on: TensorFlow's headers, and the host's core.
cc_library(
    name = "tensorflow",
    srcs = ["tensorflow.lib"],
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
    name = "launchers",
    srcs = glob(
        ["wine/*"],
        allow_empty = True,
    ),
)

cc_toolchain(
    name = "msvc",
    all_files = ":launchers",
    ar_files = ":launchers",
    compiler_files = ":launchers",
    dwp_files = ":launchers",
    linker_files = ":launchers",
    objcopy_files = ":launchers",
    strip_files = ":launchers",
    supports_param_files = True,
    toolchain_config = ":config",
)

toolchain(
    name = "toolchain",
    target_compatible_with = WINDOWS,
    toolchain = ":msvc",
    toolchain_type = "@bazel_tools//tools/cpp:toolchain_type",
)
