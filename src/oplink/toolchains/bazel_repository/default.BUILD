# What oplink builds from sources that have no BUILD file: one library, of all but their tests.
cc_binary(
    name = "$name",
    srcs = glob(
        ["**/*." + end for end in ("c", "cc", "cpp", "cxx", "h", "hh", "hpp", "hxx", "inc", "inl")],
        allow_empty = True,
        exclude = [
            "**/*.cu.*",
            "**/*_test.*",
            "**/CMakeFiles/**",
            "**/site-packages/**",
            "**/test/**",
            "**/tests/**",
        ],
    ),
    copts = ["/Iinclude"],
    linkshared = True,
    deps = ["@oplink//:tensorflow"],
)
