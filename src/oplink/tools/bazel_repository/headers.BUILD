cc_library(
    name = "headers",
    includes = ["include"],
    # Textual, because Eigen's have no extension.
    textual_hdrs = glob(["include/**"]),
    visibility = ["//visibility:public"],
)
