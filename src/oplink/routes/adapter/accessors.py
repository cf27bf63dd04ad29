"""The inline accessors of TensorFlow 2.10 whose values the adapter cannot give.

Inline code imports nothing, so a library that calls such an accessor would read a zero in silence.
Each therefore gets a mark in the headers, which stays in a library only if the library calls it.
"""

import re
from pathlib import Path

from oplink import files
from oplink.binary.pe import Image
from oplink.cache.headers import tensorflow_headers
from oplink.cache.store import Cache
from oplink.catalog.recipes import ADAPTED_MINOR

FRAMEWORK = "tensorflow/core/framework"
MEASURED = "graph_def_version"
"""The adapter gives it on a core whose layout has been measured."""
MARKED = {
    ("op_kernel.h", "OpKernel"): "requested_input requested_device input_memory_types "
    "output_memory_types",
    ("op_kernel.h", "OpKernelConstruction"): f"{MEASURED} env input_memory_types "
    "output_memory_types function_library",
    ("op_kernel.h", "OpKernelContext"): "env start_time_usecs deadline input_memory_type "
    "output_memory_type graph_collector run_all_kernels_inline op_device_context input_alloc_attr "
    "output_alloc_attr rendezvous collective_executor session_state session_handle "
    "session_metadata tensor_store call_frame function_library runner stats_collector "
    "slice_reader_cache eigen_gpu_device cancellation_manager frame_iter step_container "
    "coordination_service_agent release_output inc_num_deferred_ops_function "
    "dec_num_deferred_ops_function",
    ("device_base.h", "DeviceBase"): "env set_tensorflow_cpu_worker_threads "
    "set_tensorflow_accelerator_device_info",
    ("node_def.pb.h", "NodeDef"): "input_size input device attr_size attr "
    "has_experimental_debug_info experimental_debug_info has_experimental_type experimental_type",
    ("tensor.h", "Tensor"): "GetMemoryType",
    ("shape_inference.h", "InferenceContext"): f"{MEASURED} request_input_tensor_as_partial_shape "
    "requested_input_tensor_as_partial_shape set_input_tensors_as_shapes input_tensors_as_shapes "
    "ret_types set_input_handle_shapes_and_types input_handle_shapes_and_types "
    "set_output_handle_shapes_and_types output_handle_shapes_and_types MergedShapes MergedDims",
}
_PREFIX = "oplink found an inline call of "
# On the line of the brace, so that no line number changes.
_MARK = ' static const volatile char mark[] = "{}"; const char kept = mark[0]; (void)kept;'


def inline_bodies(header: str, owner: str) -> list[tuple[str, int]]:
    """The name of each method that a header defines for a class, and where its body starts."""
    rest = r"(\w+)\((?:[^(){};]|\([^()]*\))*\)(?:\s+(?:const|TF_MUST_USE_RESULT))*\s*\{"
    whole = re.search(rf"^class {owner}\b[^;{{]*\{{.*?^\}};", header, re.M | re.S)
    assert whole, f"the headers are pinned, and define {owner}"
    within = re.compile(rf"(?<=[ *&]){rest}").finditer(header, *whole.span())
    after = re.finditer(rf"\b{owner}::{rest}", header)
    return [(match[1], match.end()) for match in (*within, *after)]


def marked_headers(cache: Cache) -> Path:
    """The headers of 2.10 with the marks, which do no harm in a library for 2.10's own core."""
    plain = tensorflow_headers(ADAPTED_MINOR, cache)

    def make(folder: Path) -> None:
        for path in filter(Path.is_file, plain.rglob("*")):
            files.link_or_copy(path, folder / path.relative_to(plain))
        for (name, owner), methods in MARKED.items():
            path = folder / FRAMEWORK / name
            text = path.read_text("utf-8")
            for method, at in reversed(inline_bodies(text, owner)):
                if method in methods.split():
                    text = text[:at] + _MARK.format(f"{_PREFIX}{owner}::{method}") + text[at:]
            path.unlink()  # it is a link to the plain header
            path.write_bytes(text.encode())

    return cache.folder("include", files.key(plain.name, _PREFIX, _MARK, str(MARKED)), make)


def lacking_accessors(library: Image, *, measured: bool) -> list[str]:
    """The marked accessors that a library calls, less those that a `measured` core gives."""
    found = {name.decode() for name in re.findall(rf"{_PREFIX}([\w:]+)".encode(), library.data)}
    return [f"tensorflow::{n}()" for n in sorted(found) if not (measured and n.endswith(MEASURED))]
