#include "adapter/host_resource.h"

#include "base/core.h"

namespace oplink {

using tensorflow::ResourceHandle;
using tensorflow::core::RefCounted;

static void RequireLayout(bool holds) {
  if (!holds) throw UnknownLayout();
}

// The slot of one of the core's hash maps that `matches`, or null. Walking it needs no hashing. No
// pointer is followed before the numbers beside it have shown that the map is what was measured.
static const char* FindSlot(const void* map, int slot_size, const auto& matches) {
  constexpr int8_t kEndOfControl = -1;
  constexpr uint64_t kMostSlots = 1 << 30, kMostPadding = 64;
  const ManagerLayout& layout = HostCore().layout->manager;
  uint64_t capacity = MeasuredMember<uint64_t>(map, layout.capacity_in_map);
  if (layout.capacity_is_logarithm)
    capacity = (uint64_t(1) << std::min<int>(uint8_t(capacity), 63)) - 1;
  const uint64_t size = MeasuredMember<uint64_t>(map, layout.size_in_map) >> layout.size_shift;
  RequireLayout(capacity < kMostSlots && !(capacity & (capacity + 1)) && size <= capacity);
  if (!size) return nullptr;
  const char* slots = MeasuredMember<const char*>(map, layout.slots_in_map);
  if (capacity == 1) return matches(slots) ? slots : nullptr;  // it may have no control bytes

  const auto* control = MeasuredMember<const int8_t*>(map, layout.control_in_map);
  RequireLayout(uintptr_t(slots) - uintptr_t(control) - capacity < kMostPadding);
  uint64_t full = 0;
  for (uint64_t index = 0; index < capacity; ++index) full += control[index] >= 0;
  RequireLayout(full == size && control[capacity] == kEndOfControl);
  for (uint64_t index = 0; index < capacity; ++index) {
    if (control[index] >= 0 && matches(slots + index * slot_size)) return slots + index * slot_size;
  }
  return nullptr;
}

// The core's ResourceMgr, locked for as long as this lives.
class LockedManager {
 public:
  explicit LockedManager(TF_OpKernelContext* context) {
    RequireLayout(core_.lock && core_.unlock && core_.get_default_container);
    const void* params = MeasuredMember<void*>(context, core_.layout->params_in_kernel_context);
    manager_ = MeasuredMember<const char*>(params, layout_.manager_in_params);
    // The C API points into the manager. The usual name is short, and so lies within its string.
    const char* text = core_.get_default_container(context).data;
    const char* name = manager_ + layout_.default_container_in_manager;
    RequireLayout(text == name ||
                  (manager_ && text == reinterpret_cast<const std::string*>(name)->data()));
    core_.lock(manager_ + layout_.lock_in_manager);
  }
  LockedManager(const LockedManager&) = delete;
  ~LockedManager() { core_.unlock(manager_ + layout_.lock_in_manager); }

  // Its errors are worded as the core's.
  RefCounted* NewReference(const ResourceHandle& handle) const {
    const std::string_view name = handle.name_, container = handle.container_;
    const char* outer = FindSlot(
        manager_ + layout_.containers_in_manager, layout_.container_slot_size,
        [&](const char* slot) { return container == MeasuredMember<std::string>(slot, 0); });
    if (!outer) {
      Fail(TF_NOT_FOUND, "Container ", container,
           " does not exist. (Could not find resource: ", container, "/", name, ")");
    }
    const void* resources = MeasuredMember<void*>(outer, layout_.map_in_container_slot);
    const char* inner = FindSlot(resources, layout_.resource_slot_size, [&](const char* slot) {
      return MeasuredMember<uint64_t>(slot, 0) == handle.hash_code_ &&
             MeasuredMember<std::string_view>(slot, layout_.name_in_resource_slot) == name;
    });
    // A weak entry is for a resource that its handles own, and no table makes one.
    if (!inner || MeasuredMember<int8_t>(inner, layout_.is_weak_in_resource_slot)) {
      Fail(TF_NOT_FOUND, "Resource ", container, "/", name, "/", handle.maybe_type_name_,
           " does not exist.");
    }
    RefCounted* resource = MeasuredMember<RefCounted*>(inner, layout_.resource_in_resource_slot);
    resource->Ref();
    return resource;
  }

 private:
  const Core& core_ = HostCore();
  const ManagerLayout& layout_ = core_.layout->manager;
  const char* manager_;
};

HostResource::HostResource(TF_OpKernelContext* context, const ResourceHandle& handle,
                           const HostStatus& status) {
  const Core& core = HostCore();
  RequireLayout(core.layout);
  // An anonymous resource belongs to its handles.
  if (const int place = core.layout->resource_in_handle) {
    resource_ = MeasuredMember<RefCounted*>(&handle, place);
  }
  if (resource_) {
    resource_->Ref();
  } else if (core.lookup_resource) {
    core.lookup_resource(status, context, &handle, reinterpret_cast<void**>(&resource_));
    status.Check();
  } else if (DeviceName(context) != handle.device_) {
    Fail(TF_INVALID_ARGUMENT, "Trying to access resource ", handle.name_, " located in device ",
         handle.device_, " from device ", DeviceName(context));
  } else {
    resource_ = LockedManager(context).NewReference(handle);
  }
}

// A session that is reset while a call runs leaves the last reference here.
HostResource::~HostResource() {
  resource_->Unref([&] {
    if (const int slot = HostCore().layout->notify_deleted_slot)
      CallMeasuredSlot<void>(resource_, slot);
  });
}

}  // namespace oplink
