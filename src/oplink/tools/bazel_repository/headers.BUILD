load("@oplink//:settings.bzl", "SETTINGS")

# Wheels of TensorFlow 1 keep their dependencies' headers only under external/.
OLD_LAYOUT = [
    "include/external/com_google_absl",
    "include/external/eigen_archive",
    "include/external/nsync/public",
    "include/external/protobuf_archive/src",
]

# The headers are not listed: Bazel accepts any under `includes`, and would take seconds to look
# at thousands. The toolchain's identity changes when they do.
cc_library(
    name = "headers",
    includes = ["include"] + SETTINGS["inner_headers"] + ([] if glob(
        ["include/Eigen/Core"],
        allow_empty = True,
    ) else OLD_LAYOUT),
    visibility = ["//visibility:public"],
)
