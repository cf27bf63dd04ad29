"""Every inline accessor that a kernel or a shape function can call is true, or marked."""

import pytest

from oplink.routes.adapter.accessors import FRAMEWORK, MARKED, inline_bodies, marked_headers

# They read what the adapter fills in, or call only other methods.
TRUE = {
    "OpKernel": """AsAsync IsExpensive const_tensor def input_type input_types is_deferred name
        name_view num_inputs num_outputs output_type output_types type_string type_string_view""",
    "OpKernelConstruction": """GetAttr def device device_type input_type input_types num_inputs
        num_outputs output_type output_types resource_manager status""",
    "OpKernelContext": """ConsumeWrappedAllocators allocate_temp allocate_tensor device
        eigen_cpu_device ensure_eigen_gpu_device expected_output_dtype
        forward_input_or_allocate_output forward_input_or_allocate_temp has_input input_dtype
        input_is_ref input_ref_mutex is_input_dead mutable_output num_inputs num_outputs op_kernel
        output_expects_forwarding output_required resource_manager stack_trace status step_id
        track_allocations""",
    "InferenceContext": """Dim DimKnownRank ForgetMerges GetAttr MakeDim MergeInput Rank RankKnown
        RelaxInput ReturnCreatedShape ReturnUnknownShape SetInput UnknownDim Value ValueKnown
        construction_status input input_tensor num_inputs num_outputs output request_input_tensor
        requested_input_tensor set_input_tensors set_output""",
}
STATEMENTS = {"if", "for"}


@pytest.mark.real
@pytest.mark.parametrize(("header", "owner"), MARKED)
def test_each_is_true_or_has_its_mark(cache, header, owner):
    text = (marked_headers(cache) / FRAMEWORK / header).read_text("utf-8")
    marked, unmarked = set(), set()
    for method, at in inline_bodies(text, owner):
        has_mark = f'{owner}::{method}"' in text[at:].partition("\n")[0]
        (marked if has_mark else unmarked).add(method)
    assert marked == set(MARKED[header, owner].split())
    if owner in TRUE:
        assert unmarked - STATEMENTS == set(TRUE[owner].split())
