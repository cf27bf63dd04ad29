load("@oplink//:settings.bzl", "SETTINGS")

# The headers are not listed: Bazel accepts any under `includes`, and would take seconds to look
# at thousands. The toolchain's identity changes when they do.
cc_library(
    name = "headers",
    includes = ["include"] + SETTINGS["inner_headers"],
    visibility = ["//visibility:public"],
)
