"""Gathers the DLLs that a target may import, as the output group `oplink_support`."""

_EDGES = ["data", "deps", "implementation_deps", "shared_library", "srcs"]

def _support(_target, ctx):
    own, below = [], []
    for edge in _EDGES:
        value = getattr(ctx.rule.attr, edge, None) or []
        for other in value if type(value) == "list" else [value]:
            if type(other) != "Target":
                continue
            own += [file for file in other.files.to_list() if file.extension.lower() == "dll"]
            if OutputGroupInfo in other and "oplink_support" in other[OutputGroupInfo]:
                below.append(other[OutputGroupInfo].oplink_support)
    return [OutputGroupInfo(oplink_support = depset(own, transitive = below))]

support = aspect(_support, attr_aspects = _EDGES)
