# ICU's common library, static and with no data. Give it some with udata_setCommonData.
cc_library(
    name = "icu",
    srcs = glob([
        "icu4c/source/common/*.cpp",
        "icu4c/source/common/*.h",
        "icu4c/source/stubdata/*.cpp",
        "icu4c/source/stubdata/*.h",
    ]),
    hdrs = glob(["icu4c/source/common/unicode/*.h"]),
    copts = ["/utf-8"],
    defines = ["U_STATIC_IMPLEMENTATION"],
    includes = ["icu4c/source/common"],
    linkopts = ["advapi32.lib"],
    local_defines = [
        "LOCALE_ALLOW_NEUTRAL_NAMES=0",
        "U_COMMON_IMPLEMENTATION",
    ],
    visibility = ["//visibility:public"],
)
