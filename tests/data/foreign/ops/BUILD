cc_library(
    name = "answer",
    srcs = ["answer.c"],
)

cc_library(
    name = "kernel",
    srcs = ["kernel.cc"],
    deps = [
        ":answer",
        "@local_config_tf//:tensorflow",
    ],
    alwayslink = True,
)

cc_binary(
    name = "python/_answer_ops.so",
    linkshared = True,
    deps = [":kernel"],
)
