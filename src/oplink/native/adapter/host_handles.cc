// Resource handles, to and from the core's tensors.
#include "base/core.h"
#include "adapter/resource_mgr.h"
#include "adapter/wire.h"

namespace oplink {

using tensorflow::ResourceHandle;

enum HandleField {
  kDevice = 1,
  kContainer,
  kName,
  kHashCode,
  kTypeName
};  // of ResourceHandleProto

ResourceHandle ReadHostHandle(const HostTensor& tensor) {
  if (!tensor.size()) Fail(TF_INVALID_ARGUMENT, "Empty resource handle");
  ResourceHandle handle;
  if (HostCore().serializes_handles) {
    const std::string_view message(tensor.data<char>(), TF_TensorByteSize(tensor.get()));
    const auto read = [&](uint64_t field, uint64_t number, std::string_view bytes) {
      if (field == kDevice) handle.device_ = bytes;
      if (field == kContainer) handle.container_ = bytes;
      if (field == kName) handle.name_ = bytes;
      if (field == kHashCode) handle.hash_code_ = number;
      if (field == kTypeName) handle.maybe_type_name_ = bytes;
    };
    if (!wire::ReadFields(message, read)) Fail(TF_INVALID_ARGUMENT, "Malformed resource handle");
  } else {
    handle.container_ = tensor.data<ResourceHandle>()->container_;
    handle.name_ = tensor.data<ResourceHandle>()->name_;
  }
  return handle;
}

// The core makes a tensor of its own from this, so only the kernel keeps the resource alive.
static HostTensor Serialized(const ResourceHandle& handle, TF_OpKernelContext* context) {
  std::string message;
  wire::WriteField(message, kDevice, DeviceName(context));
  wire::WriteField(message, kContainer, handle.container_);
  wire::WriteField(message, kName, handle.name_);
  HostTensor tensor(TF_AllocateTensor(TF_RESOURCE, nullptr, 0, message.size()));
  memcpy(tensor.data(), message.data(), message.size());
  return tensor;
}

// Only the core can construct its handle, and only a tensor over borrowed data says when it dies.
// So the core allocates one tensor, and a second borrows from it and holds the resource.
HostTensor HostHandle(const ResourceHandle& handle, TF_OpKernelContext* context,
                      const HostStatus& status) {
  if (HostCore().serializes_handles) return Serialized(handle, context);
  struct Owner {
    HostTensor tensor;
    std::string name;
  };
  TF_AllocatorAttributes on_host;
  HostTensor tensor(TF_AllocateTemp(context, TF_RESOURCE, nullptr, 0, &on_host, status));
  status.Check();
  auto* host = tensor.data<ResourceHandle>();
  host->device_ = DeviceName(context);
  host->container_ = handle.container_;
  host->name_ = handle.name_;

  const size_t bytes = TF_TensorByteSize(tensor.get());
  Owner* owner = new Owner{std::move(tensor), handle.name_};
  HoldResource(owner->name, 1);
  const auto release = [](void*, size_t, void* argument) {
    const std::unique_ptr<Owner> owner(static_cast<Owner*>(argument));
    HoldResource(owner->name, -1);
  };
  return HostTensor(TF_NewTensor(TF_RESOURCE, nullptr, 0, host, bytes, release, owner));
}

}  // namespace oplink
