"""Following a DLL's imports as Windows would, down to the core and the system."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from msgspec.structs import replace

from oplink.binary import cuda
from oplink.catalog import records
from oplink.catalog.rules import rules
from oplink.catalog.targets import ROUTES
from oplink.doctor.advice import stated
from oplink.doctor.examine import File, is_tensorflow_symbol
from oplink.doctor.findings import Finding, distinct, readable, some
from oplink.doctor.setting import CoreInUse, Setting
from oplink.hosts.cut_core import STUB_FILE

Chain = tuple[File, ...]
_MUTEX_RUNTIME = (14, 40)
_CARRIED = (14, 29)  # by TF Java's and DJL's jars


@dataclass
class Walk:
    """What loading one file would meet. `findings` fills the last two fields."""

    start: File
    core: CoreInUse | None
    setting: Setting
    of_core: dict[str, list[str]] = field(default_factory=dict)
    """The symbols wanted of a core, by the name under which it is imported."""
    missing: list[tuple[str, Chain]] = field(default_factory=list)

    def findings(self) -> Iterator[Finding]:
        core, system = self.core, self.setting.system or ()
        chains: list[Chain] = [(self.start,)]

        def follow(chain: Chain, file: File) -> None:
            if all(file is not other[-1] for other in chains):
                chains.append((*chain, file))

        for chain in chains:
            file = chain[-1]
            for dll, symbols in file.wants.items():
                if (name := dll.lower()) in rules().vc_runtime:
                    yield from self._runtime(dll, chain)
                if rules().is_system(dll) or rules().is_python(dll):
                    continue
                is_core = rules().is_core(dll) or (core is not None and name == core.name)
                found = None if is_core else self._resolve(dll)
                if is_core or (found and found.kind == "core"):
                    self.of_core.setdefault(name, []).extend(symbols)
                    # A catalog host brings what its core needs.
                    if core and core.file and name == core.name and not core.is_named_host:
                        follow(chain, core.file)
                elif found is None:
                    self._look_for(dll, system, chain)
                elif found.kind in ("foreign", "damaged"):
                    yield _unusable(found, chain)
                else:
                    yield from _lacking(file, found, symbols)
                    follow(chain, found)
            # DJL ships such a core as its CPU build, so a catalog host's is to run without CUDA.
            if file.late_cuda and not (core and core.host and core.file is file):
                self._look_for(file.late_cuda, (file.place.path.parent, *system), chain)

    def _look_for(self, dll: str, folders: Sequence[Path], chain: Chain) -> None:
        if not any(self.setting.find(folder, dll) for folder in folders):
            self.missing.append((dll, chain))

    def _resolve(self, dll: str) -> File | None:
        """Beside the file, or loaded already with the JVM or the core, or named with the file."""
        place, core, setting = self.start.place, self.core, self.setting
        is_library = self.start.kind == "op-library"
        folders = [place.path.parent]
        folders += [core.file.place.path.parent] if core and core.file else []
        if setting.java:
            # The JVM has its own runtime loaded before any library asks for one.
            first = dll.lower() in rules().vc_runtime
            folders.insert(0 if first else len(folders), setting.java.home / "bin")
        folders += [place.group] if place.group and not is_library else []
        for folder in folders:
            if found := setting.file_in(folder, dll):
                return found
        # A binding's own loader, such as JavaCPP's, first loads what other jars hold for it.
        preloads = place.in_jar and not is_library
        for file in (file for file in setting.files if file.name.lower() == dll.lower()):
            same_program = file.place.in_jar and file.place.group == place.group
            if file.place.named or (preloads and same_program and file.kind != "foreign"):
                return file
        return None

    def _runtime(self, dll: str, chain: Chain) -> Iterator[Finding]:
        file, name, core, setting = chain[-1], dll.lower(), self.core, self.setting
        found = self._resolve(dll)
        carried = core and core.host and core.host.traits.carries_vc_runtime
        if not found and carried and name in records.old_runtime():
            where, version = f"the {name} in the host's jar", _CARRIED
        else:
            installed = (setting.file_in(folder, dll) for folder in setting.system or ())
            found = found or next((one for one in installed if one and one.kind == "other"), None)
            if found is None:
                self.missing += [] if setting.system is None else [(dll, chain)]
                return
            if found.kind != "other":
                yield _unusable(found, chain)
                return
            yield from _lacking(file, found, file.wants[dll])
            where, version = found.label, found.runtime or _MUTEX_RUNTIME
        if name == "msvcp140.dll" and version < _MUTEX_RUNTIME and _skips_mutex_setup(file, dll):
            cause = (
                f"{file.label} was built with Visual Studio 17.10 or later, and will meet {where}, "
                f"which is version {version[0]}.{version[1]}. Expect a crash at its first "
                "std::mutex: an access violation (0xC0000005) in msvcp140.dll, or error 1114 while "
                "it loads."
            )
            yield replace(stated("old-runtime", setting.given), cause=cause, files=(file.label,))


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


def _lacking(file: File, provider: File, symbols: Sequence[str]) -> Iterator[Finding]:
    """Imports by ordinal have no name to look for."""
    if missing := readable(s for s in symbols if s not in provider.exports and s[:1] != "#"):
        cause = f"{provider.label} lacks {len(missing)} of the symbols that {file.label} imports."
        fix = f"Use the {provider.name} that came with {file.name}."
        if provider.runtime:
            fix = f"Replace {provider.name} with that of a current VC runtime."
        labels = file.label, provider.label
        yield Finding("missing-symbols", cause, fix, None, some(missing), labels, missing)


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
        labels = distinct(chain[0].label for _, chain in group)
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
