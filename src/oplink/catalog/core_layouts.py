"""What the adapter needs of a core beyond its C API, as scripts/measure_layouts.py found it."""

from functools import cache

from oplink.catalog.hosts import minor
from oplink.catalog.records import RECORDS
from oplink.catalog.strict import Strict, load

FILE = RECORDS / "core-layouts.json"


class ManagerLayout(Strict, frozen=True):
    """Where a core that exports no `lookup_resource` keeps its resources."""

    lock: str
    unlock: str
    manager_in_params: int
    default_container_in_manager: int
    lock_in_manager: int
    containers_in_manager: int
    capacity_in_map: int
    capacity_is_logarithm: bool
    size_in_map: int
    size_shift: int
    control_in_map: int
    slots_in_map: int
    container_slot_size: int
    map_in_container_slot: int
    resource_slot_size: int
    name_in_resource_slot: int
    resource_in_resource_slot: int
    is_weak_in_resource_slot: int


class CoreLayout(Strict, frozen=True):
    """native/base/core.h has the same fields, in the same order."""

    minor: str
    lookup_resource: str | None
    get_int_attr: str | None
    get_bool_attr: str | None
    get_string_attr: str | None
    get_float_attr: str | None
    get_ints_attr: str | None
    find_slot: int
    key_dtype_slot: int
    value_dtype_slot: int
    worker_threads_slot: int
    attrs_in_inference_context: int
    version_in_inference_context: int
    version_in_construction: int
    params_in_kernel_context: int
    device_in_params: int
    resource_in_handle: int | None = None
    notify_deleted_slot: int | None = None
    eigen_device_slot: int | None = None
    manager: ManagerLayout | None = None

    @property
    def for_tables(self) -> tuple[str, ...]:
        """The exports through which the adapter reaches a lookup table."""
        manager = self.manager
        return (manager.lock, manager.unlock) if manager else (str(self.lookup_resource),)


@cache
def core_layouts() -> tuple[CoreLayout, ...]:
    return load(FILE, tuple[CoreLayout, ...])


def layout_of(tensorflow: str) -> CoreLayout | None:
    """None for a version that has not been measured, as a nightly build cannot be."""
    found = (layout for layout in core_layouts() if layout.minor == minor(tensorflow))
    return None if "dev" in tensorflow else next(found, None)
