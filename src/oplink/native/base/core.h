// What oplink knows of the real core beyond its C API. All of it is optional.
#pragma once

#include "base/host.h"
#include "base/locks.h"

namespace oplink {

// Where a core that exports no LookupResource keeps its resources. Places are in bytes.
struct ManagerLayout {
  // The exported names of its lock's methods, which also name the release of Abseil.
  const char* lock;
  const char* unlock;
  int manager_in_params;
  int default_container_in_manager;
  int lock_in_manager;
  int containers_in_manager;
  // Both levels are hash maps of Abseil's.
  int capacity_in_map;
  bool capacity_is_logarithm;
  int size_in_map;
  int size_shift;
  int control_in_map;
  int slots_in_map;
  // A slot of the outer map starts with a container's name.
  int container_slot_size;
  int map_in_container_slot;
  // A slot of the inner map starts with a type's hash.
  int resource_slot_size;
  int name_in_resource_slot;
  int resource_in_resource_slot;
  int is_weak_in_resource_slot;
};

// A row of recipes/records/core-layouts.json, which a script measures from each version's headers
// and exports. The generated core_layouts.h holds the rows. What a core lacks is null or 0.
struct CoreLayout {
  const char* minor;
  // Exported names.
  const char* lookup_resource;
  const char* get_int_attr;
  const char* get_bool_attr;
  const char* get_string_attr;
  const char* get_float_attr;
  const char* get_ints_attr;
  // Places in vtables.
  int find_slot;
  int key_dtype_slot;
  int value_dtype_slot;
  int worker_threads_slot;
  // Places in objects, in bytes.
  int attrs_in_inference_context;
  int version_in_inference_context;
  int version_in_construction;
  int params_in_kernel_context;
  int device_in_params;
  int resource_in_handle;
  int notify_deleted_slot;
  int eigen_device_slot;
  ManagerLayout manager;
};

#include "core_layouts.h"

// Each function writes its result, the core's Status, where its first argument points. A TF_Status
// is just such a Status, so one that is OK can be given for that place, whatever the version.
struct Core {
  template <class T>
  using GetAttr = void (*)(TF_Status* result, const void* attrs, std::string_view name, T* value);

  const CoreLayout* layout;  // null for a version that has not been measured
  void (*lookup_resource)(TF_Status* result, TF_OpKernelContext*, const void* handle,
                          void** resource);
  void (*lock)(const void* mutex);
  void (*unlock)(const void* mutex);
  TF_StringView (*get_default_container)(TF_OpKernelContext*);
  GetAttr<int64_t> get_int_attr;
  GetAttr<bool> get_bool_attr;
  GetAttr<std::string> get_string_attr;
  GetAttr<float> get_float_attr;
  GetAttr<std::vector<int64_t>> get_ints_attr;
  TF_Buffer* (*get_node_def)(TF_OpKernelConstruction*, TF_Status*);
  TF_StringView (*get_device_name)(TF_OpKernelContext*);
  bool serializes_handles;  // before 2.7, the C API gives and takes a handle as a message
};

inline Core FindCore() {
  constexpr uint32_t kByAddressAndUncounted = 4 | 2;
  void* module = nullptr;
  GetModuleHandleExW(kByAddressAndUncounted, reinterpret_cast<void*>(TF_Version), &module);
  const auto bind = [&]<class Function>(Function& function, const char* name) {
    function = reinterpret_cast<Function>(name ? GetProcAddress(module, name) : nullptr);
  };
  Core core = {};
  bind(core.get_device_name, "TF_GetDeviceName");
  bind(core.get_default_container, "TF_GetResourceMgrDefaultContainerName");
  bind(core.get_node_def, "TF_OpKernelConstruction_GetNodeDef");
  const std::string_view version = TF_Version();
  core.serializes_handles = version.starts_with("2.5.") || version.starts_with("2.6.");
  // A nightly build may have been made before or after any change of its minor version.
  for (const CoreLayout& layout : kCoreLayouts) {
    if (!version.starts_with(Cat(layout.minor, ".")) || version.contains("dev")) continue;
    core.layout = &layout;
    bind(core.lookup_resource, layout.lookup_resource);
    bind(core.lock, layout.manager.lock);
    bind(core.unlock, layout.manager.unlock);
    bind(core.get_int_attr, layout.get_int_attr);
    bind(core.get_bool_attr, layout.get_bool_attr);
    bind(core.get_string_attr, layout.get_string_attr);
    bind(core.get_float_attr, layout.get_float_attr);
    bind(core.get_ints_attr, layout.get_ints_attr);
  }
  return core;
}

inline const Core& HostCore() {
  static constinit SRWLOCK lock;
  static constinit Core core = {};
  static constinit bool found = false;
  if (!__atomic_load_n(&found, __ATOMIC_ACQUIRE)) {
    const Writing writing(lock);
    if (!found) core = FindCore();
    __atomic_store_n(&found, true, __ATOMIC_RELEASE);
  }
  return core;
}

inline std::string_view DeviceName(TF_OpKernelContext* context) {
  if (!HostCore().get_device_name) return "/job:localhost/replica:0/task:0/device:CPU:0";
  const TF_StringView name = HostCore().get_device_name(context);
  return {name.data, name.len};
}

template <class T>
const T& MeasuredMember(const void* object, int offset) {
  return *reinterpret_cast<const T*>(static_cast<const char*>(object) + offset);
}

template <class Result>
Result CallMeasuredSlot(void* object, int slot, auto... arguments) {
  using Method = Result (*)(void*, decltype(arguments)...);
  return (*static_cast<Method**>(object))[slot](object, arguments...);
}

// The C API gives a shape function no attribute but a type. False if the core gives none either.
template <class T>
bool ReadAttrForShapes(TF_ShapeInferenceContext* context, Core::GetAttr<T> get,
                       std::string_view name, T& value) {
  if (!get) return false;
  const HostStatus status;
  get(status, &MeasuredMember<char>(context, HostCore().layout->attrs_in_inference_context), name,
      &value);
  return status.ok();
}

}  // namespace oplink
