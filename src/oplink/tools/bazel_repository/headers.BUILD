# Wheels of TensorFlow 1 keep their dependencies' headers only under external/.
OLD_LAYOUT = [
    "include/external/com_google_absl",
    "include/external/eigen_archive",
    "include/external/nsync/public",
    "include/external/protobuf_archive/src",
]

cc_library(
    name = "headers",
    includes = ["include"] + ([] if glob(
        ["include/Eigen/Core"],
        allow_empty = True,
    ) else OLD_LAYOUT),
    # Textual, because Eigen's have no extension.
    textual_hdrs = glob(["include/**"]),
    visibility = ["//visibility:public"],
)
