"""MSVC as a C++ toolchain. SETTINGS["tools"] holds its programs, or their launchers for Wine."""

load("@bazel_tools//tools/build_defs/cc:action_names.bzl", "ACTION_NAMES")
load(
    "@bazel_tools//tools/cpp:cc_toolchain_config_lib.bzl",
    "action_config",
    "artifact_name_pattern",
    "env_entry",
    "env_set",
    "feature",
    "flag_group",
    "flag_set",
    "tool",
    "variable_with_value",
)
load(":settings.bzl", "SETTINGS")

_LINK_DLL = [ACTION_NAMES.cpp_link_dynamic_library, ACTION_NAMES.cpp_link_nodeps_dynamic_library]
_EXTENSIONS = {
    "alwayslink_static_library": ".lo.lib",
    "dynamic_library": ".dll",
    "executable": ".exe",
    "interface_library": ".if.lib",
    "object_file": ".obj",
    "static_library": ".lib",
}

def _always(*flags):
    return flag_group(flags = list(flags))

def _given(variable, template = "{}"):
    return flag_group(flags = [template.format("%{" + variable + "}")], expand_if_available = variable)

def _each(variable, template = "{}"):
    return flag_group(
        flags = [template.format("%{" + variable + "}")],
        iterate_over = variable,
        expand_if_available = variable,
    )

def _inputs():
    kind = "libraries_to_link.type"
    whole = "libraries_to_link.is_whole_archive"
    name = "%{libraries_to_link.name}"
    return flag_group(
        iterate_over = "libraries_to_link",
        expand_if_available = "libraries_to_link",
        flag_groups = [
            flag_group(
                flags = ["%{libraries_to_link.object_files}"],
                iterate_over = "libraries_to_link.object_files",
                expand_if_equal = variable_with_value(kind, "object_file_group"),
            ),
            flag_group(flags = [name], expand_if_equal = variable_with_value(kind, "object_file")),
            flag_group(flags = [name], expand_if_equal = variable_with_value(kind, "interface_library")),
            flag_group(
                expand_if_equal = variable_with_value(kind, "static_library"),
                flag_groups = [
                    flag_group(flags = [name], expand_if_false = whole),
                    flag_group(flags = ["/WHOLEARCHIVE:" + name], expand_if_true = whole),
                ],
            ),
        ],
    )

def _action(name, program, groups):
    return action_config(
        action_name = name,
        enabled = True,
        tools = [tool(path = SETTINGS["tools"] + "/" + program)],
        flag_sets = [flag_set(flag_groups = groups)],
    )

def _compile(name, flags):
    return _action(name, "cl.exe", [
        _always("/external:W0", *((["/showIncludes"] if SETTINGS["english"] else []) + flags)),
        _each("preprocessor_defines", "/D{}"),
        _each("quote_include_paths", "/I{}"),
        _each("include_paths", "/I{}"),
        _each("system_include_paths", "/external:I{}"),
        _each("user_compile_flags"),
        _given("output_file", "/Fo{}"),
        _always("/c"),
        _given("source_file"),
    ])

def _link(name, program, flags, last = []):
    return _action(name, program, [
        _always(*flags),
        _given("output_execpath", "/OUT:{}"),
        _inputs(),
        _each("user_link_flags"),
    ] + last + [_given("linker_param_file", "@{}")])

def _msvc_config(ctx):
    compile_flags, link_flags = SETTINGS["compile_flags"], SETTINGS["link_flags"]

    # The core comes last. It exports parts of Abseil and protobuf, and a symbol taken from there
    # would be defined twice once a static copy had to supply another from the same file.
    core = [_always("external/oplink/core.lib")]
    actions = [
        _compile(ACTION_NAMES.cpp_compile, compile_flags),
        _compile(ACTION_NAMES.c_compile, [f for f in compile_flags if not f.startswith("/std:")]),
        _link(ACTION_NAMES.cpp_link_static_library, "lib.exe", ["/NOLOGO", "/MACHINE:X64", "/Brepro"]),
        _link(ACTION_NAMES.cpp_link_executable, "link.exe", link_flags, core),
    ] + [_link(name, "link.exe", link_flags + ["/DLL"], core) for name in _LINK_DLL]
    environment = env_set(
        actions = [action.action_name for action in actions],
        env_entries = [env_entry(key, value.replace("%", "%%")) for key, value in SETTINGS["env"].items()],
    )
    switches = ["no_legacy_features", "no_stripping", "archive_param_file", "targets_windows"]

    # Bazel reads /showIncludes only in English. Without it, a change to any declared header
    # compiles a rule again.
    switches.append("parse_showincludes" if SETTINGS["english"] else "no_dotd_file")
    return cc_common.create_cc_toolchain_config_info(
        ctx = ctx,
        toolchain_identifier = "oplink-msvc",
        compiler = "msvc-cl",
        target_cpu = "x64_windows",
        host_system_name = "local",
        target_system_name = "local",
        target_libc = "msvcrt",
        abi_version = "local",
        abi_libc_version = "local",
        action_configs = actions,
        features = [feature(name = name, enabled = True) for name in switches] +
                   [feature(name = "environment", enabled = True, env_sets = [environment])],
        artifact_name_patterns = [
            artifact_name_pattern(category_name = category, prefix = "", extension = extension)
            for category, extension in _EXTENSIONS.items()
        ],
        cxx_builtin_include_directories = SETTINGS["system_headers"],
    )

msvc_config = rule(_msvc_config, provides = [CcToolchainConfigInfo])
