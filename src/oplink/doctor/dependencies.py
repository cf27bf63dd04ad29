"""Following a DLL's imports as Windows would, down to the core and the system."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from msgspec.structs import replace

from oplink.binary import cuda
from oplink.catalog import records
from oplink.catalog.rules import rules
from oplink.catalog.targets import ROUTES
from oplink.doctor.advice import stated
from oplink.doctor.examine import File, is_tensorflow_symbol
from oplink.doctor.findings import Finding, readable, some
from oplink.doctor.setting import CoreInUse, Setting
from oplink.hosts.cut_core import STUB_FILE

Chain = tuple[File, ...]
_MUTEX_RUNTIME = (14, 40)
_CARRIED = (14, 29)  # by TF Java's and DJL's jars


@dataclass
class Walk:
    """What loading one file would meet."""

    of_core: dict[str, list[str]] = field(default_factory=dict)
    """The symbols wanted of a core, by the name under which it is imported."""
    missing: list[tuple[str, Chain]] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)


def walk(start: File, core: CoreInUse | None, setting: Setting) -> Walk:
    result = Walk()
    queue: list[Chain] = [(start,)]
    seen = {start}
    while queue:
        chain = queue.pop(0)
        file = chain[-1]
        for dll, symbols in file.wants.items():
            name = dll.lower()
            if name in rules().vc_runtime:
                _check_runtime(dll, chain, core, setting, result)
                continue
            if rules().is_system(dll) or rules().is_python(dll):
                continue
            is_core = rules().is_core(dll) or (core is not None and name == core.name)
            found = None if is_core else _resolve(dll, start, core, setting)
            if is_core or (found and found.kind == "core"):
                result.of_core.setdefault(name, []).extend(symbols)
                # A catalog host brings what its core needs.
                own = core.file if core and name == core.name and not core.is_named_host else None
                if own and own not in seen:
                    queue.append((*chain, own))
                    seen.add(own)
            elif found is None:
                if not any(setting.find(folder, dll) for folder in setting.system or ()):
                    result.missing.append((dll, chain))
            elif found.kind in ("foreign", "damaged"):
                result.findings.append(_unusable(found, chain))
            else:
                result.findings += _lacking(file, found, symbols)
                queue += [] if found in seen else [(*chain, found)]
                seen.add(found)
        folders = (file.place.path.parent, *(setting.system or ()))
        # DJL ships such a core as its CPU build, so a catalog host's is meant to run without CUDA.
        late = None if core and core.host and core.file is file else file.late_cuda
        if late and not any(setting.find(folder, late) for folder in folders):
            result.missing.append((late, chain))
    return result


def _resolve(dll: str, start: File, core: CoreInUse | None, setting: Setting) -> File | None:
    """Beside the file, or loaded already with the JVM or the core, or named with the file."""
    folders = [start.place.path.parent]
    folders += [core.file.place.path.parent] if core and core.file else []
    if setting.java:
        # The JVM has its own runtime loaded before any library asks for one.
        first = dll.lower() in rules().vc_runtime
        folders.insert(0 if first else len(folders), setting.java.home / "bin")
    folders += [start.place.group] if start.place.group and start.kind != "op-library" else []
    for folder in folders:
        if found := setting.file_in(folder, dll):
            return found
    # A binding's own loader, such as JavaCPP's, first loads what other jars hold for it.
    preloads = start.place.in_jar and start.kind != "op-library"
    for file in (file for file in setting.files if file.name.lower() == dll.lower()):
        same_program = file.place.in_jar and file.place.group == start.place.group
        if file.place.named or (preloads and same_program and file.kind != "foreign"):
            return file
    return None


def _check_runtime(
    dll: str, chain: Chain, core: CoreInUse | None, setting: Setting, result: Walk
) -> None:
    file, name = chain[-1], dll.lower()
    found = _resolve(dll, chain[0], core, setting)
    carried = core and core.host and core.host.traits.carries_vc_runtime
    if not found and carried and name in records.old_runtime():
        where, version = f"the {name} in the host's jar", _CARRIED
    else:
        installed = (setting.file_in(folder, dll) for folder in setting.system or ())
        found = found or next((one for one in installed if one and one.kind == "other"), None)
        if found is None:
            result.missing += [] if setting.system is None else [(dll, chain)]
            return
        if found.kind != "other":
            result.findings.append(_unusable(found, chain))
            return
        result.findings += _lacking(file, found, file.wants[dll])
        where, version = found.label, found.runtime or _MUTEX_RUNTIME
    if name == "msvcp140.dll" and version < _MUTEX_RUNTIME and _skips_mutex_setup(file, dll):
        cause = (
            f"{file.label} was built with Visual Studio 17.10 or later, and will meet {where}, "
            f"which is version {version[0]}.{version[1]}. Expect a crash at its first std::mutex: "
            "an access violation (0xC0000005) in msvcp140.dll, or error 1114 while it loads."
        )
        result.findings.append(
            replace(stated("old-runtime", setting.given), cause=cause, files=(file.label,))
        )


def _skips_mutex_setup(file: File, dll: str) -> bool:
    """Newer headers construct a mutex without the runtime's help, unless told not to."""
    bundle = file.place.bundle
    if bundle and ROUTES[bundle.route].compiles:
        return False
    symbols = set(file.wants[dll])
    # LLVM's linker, which links TensorFlow's newer cores, always calls itself 14.0.
    recent = file.linker >= _MUTEX_RUNTIME or (file.linker == (14, 0) and file.kind == "core")
    return recent and "_Mtx_lock" in symbols and not symbols & {"_Mtx_init_in_situ", "_Mtx_init"}


def _path(chain: Chain, dll: str) -> str:
    return " -> ".join([*(file.name for file in chain), dll])


def _unusable(found: File, chain: Chain) -> Finding:
    return Finding(
        "damaged" if found.kind == "damaged" else "wrong-format",
        f"{found.label}, which {chain[-1].name} needs, is {found.description}.",
        f"Replace {found.name} with a whole, 64-bit x86 Windows DLL.",
        details=(_path(chain, found.name),),
        files=(found.label,),
    )


def _lacking(file: File, provider: File, symbols: Sequence[str]) -> list[Finding]:
    """Imports by ordinal have no name to look for."""
    missing = readable(s for s in symbols if s not in provider.exports and not s.startswith("#"))
    if not missing:
        return []
    newer = f"Replace {provider.name} with that of a current VC runtime."
    return [
        Finding(
            "missing-symbols",
            f"{provider.label} lacks {len(missing)} of the symbols that {file.label} imports.",
            newer if provider.runtime else f"Use the {provider.name} that came with {file.name}.",
            details=some(missing),
            files=(file.label, provider.label),
            symbols=missing,
        )
    ]


def missing_dlls(missing: Sequence[tuple[str, Chain]], setting: Setting) -> Iterator[Finding]:
    """One finding for CUDA, one for the VC runtime, and one for each other DLL."""
    groups: dict[str, list[tuple[str, Chain]]] = {}
    for dll, chain in missing:
        name = dll.lower()
        key = "cuda" if cuda.is_cuda(dll) else "runtime" if name in rules().vc_runtime else name
        groups.setdefault(key, []).append((dll, chain))
    where = "" if setting.system else " among these files"
    for key, group in groups.items():
        dll, chain = max(group, key=lambda item: len(item[1]))
        details = some(sorted({_path(chain, dll) for dll, chain in group}))
        labels = tuple(dict.fromkeys(chain[0].label for _, chain in group))
        if key == "cuda":
            late = " It runs on the processor without it." if chain[-1].late_cuda == dll else ""
            wanted = cuda_wanted([dll for dll, _ in group])
            cause = f"{chain[-1].label} is built for a GPU, and lacks {wanted}{where}."
            fix = stated("cuda-required", setting.given, cuda=wanted).fix
            yield Finding("missing-cuda", cause + late, fix, None, details, labels)
        elif key == "runtime":
            yield replace(stated("no-runtime", setting.given), details=details, files=labels)
        else:
            cause = f"{dll} is missing{where}, and {chain[-1].name} needs it."
            fix = _where_to_get(dll, chain, setting)
            yield Finding("missing-dll", cause, fix, None, details, labels)


def cuda_wanted(dlls: Sequence[str]) -> str:
    version = next(filter(None, map(cuda.toolkit, sorted(dlls, reverse=True))), None)
    cudnn = [dll[8:-4] for dll in dlls if dll.lower().startswith("cudnn64_")]
    wanted = [f"CUDA {version}"] if version else []
    wanted += [f"cuDNN {cudnn[0]}"] if cudnn else []
    wanted += ["NVIDIA's driver"] if "nvcuda.dll" in map(str.lower, dlls) else []
    return ", ".join(wanted) or f"the CUDA that has {dlls[0]}"


def _where_to_get(dll: str, chain: Chain, setting: Setting) -> str:
    name, user = dll.lower(), chain[-1]
    if copy := next((file for file in setting.files if file.name.lower() == name), None):
        return f"Copy {copy.label} beside {chain[0].name}: Windows does not look in other folders."
    if name.replace("d.dll", ".dll") in {*rules().vc_runtime, "ucrtbase.dll"}:
        return f"Build {user.name} with /MD: only Visual Studio has the debug runtime."
    if name == "mklml.dll":
        return f"Add Intel's {dll}. For JavaCPP's core, it is in the jar of org.bytedeco:mkl-dnn."
    if name == "libiomp5md.dll":
        return f"Take {dll}, Intel's OpenMP runtime, from the jar or wheel that the core came in."
    if name == STUB_FILE or name.startswith("oplink_") or user.place.bundle:
        return f"Keep all of the bundle's lib folder, which has {dll}, beside {user.name}."
    if any(map(is_tensorflow_symbol, user.wants[dll])):
        return f"Put {dll}, a core or an adapter, beside the library, or use `oplink relink`."
    return f"Take {dll} from the package that {user.name} came in. Put it beside {chain[0].name}."
