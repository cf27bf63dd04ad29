#include "guest/session.h"

#include "adapter/wire.h"
#include "base/core.h"
#include "guest/node.h"

namespace oplink::guest {

// How a handle begins, in every core.
struct ResourceHandle {
  std::string device_, container_, name_;
  uint64_t hash_code_;
};

static constinit SRWLOCK sessions_lock;
static constinit uint64_t sessions_made = 0;
[[clang::no_destroy]] static constinit std::vector<Session*> sessions;

// As many as the host gives an op. On a core that has not been measured, the caller works alone.
static int CountThreads(TF_OpKernelContext* call) {
  const CoreLayout* layout = HostCore().layout;
  if (!layout) return 1;
  void* params = MeasuredMember<void*>(call, layout->params_in_kernel_context);
  void* device = MeasuredMember<void*>(params, layout->device_in_params);
  return std::max(1, *CallMeasuredSlot<const int*>(device, layout->worker_threads_slot));
}

Session::Session(const void* key, TF_OpKernelContext* call) : key_(key), number_(++sessions_made) {
  enum ConfigField { kIntraOpThreads = 2, kInterOpThreads = 5 };
  const std::string config =
      Cat(NumberField(kIntraOpThreads, CountThreads(call)), NumberField(kInterOpThreads, 1));
  const GuestStatus status;
  const Owned<ContextOptions, &Api::TFE_DeleteContextOptions> options(api.TFE_NewContextOptions());
  api.TFE_ContextOptionsSetConfig(options, config.data(), config.size(), status);
  status.Check();
  context_ = decltype(context_)(api.TFE_NewContext(options, status));
  status.Check();
}

Session* Session::Join(TF_OpKernelContext* call) {
  // This points into the session's resource manager, which outlives the session's kernels. So the
  // address cannot come to mean another session while it is in the list.
  const void* key = TF_GetResourceMgrDefaultContainerName(call).data;
  const Writing writing(sessions_lock);
  Session* found = nullptr;
  for (Session* session : sessions) found = session->key_ == key ? session : found;
  if (!found) {
    sessions.reserve(sessions.size() + 1);
    sessions.push_back(found = new Session(key, call));
  }
  ++found->kernels_;
  return found;
}

void Session::Leave() {
  {
    const Writing writing(sessions_lock);
    if (--kernels_) return;
    for (Session*& session : sessions) session = session == this ? sessions.back() : session;
    sessions.pop_back();
  }
  delete this;
}

std::vector<Session::Exported>& Session::BucketOf(std::string_view name) {
  return exported_[Hash(name) % (sizeof exported_ / sizeof *exported_)];
}

Session::Exported* Session::Find(std::string_view name) {
  for (Exported& one : BucketOf(name)) {
    if (name == one.name) return &one;
  }
  return nullptr;
}

// The host's handles all have this container. No name of the host's may hold its brackets.
constexpr std::string_view kContainer = "<guest>";

struct ResourceName {
  std::string whole;
  bool is_anonymous;
};

static ResourceName NameOf(const Tensor* tensor) {
  std::string_view container, name;
  uint64_t type = 0;
  if (api.serializes_handles) {
    enum HandleField { kContainerField = 2, kNameField, kHashField };
    const std::string_view message(api.TF_TensorData(tensor), api.TF_TensorByteSize(tensor));
    container = wire::Last(message, kContainerField).bytes;
    name = wire::Last(message, kNameField).bytes;
    type = wire::Last(message, kHashField).number;
  } else {
    const auto* handle = reinterpret_cast<const ResourceHandle*>(api.TF_TensorData(tensor));
    container = handle->container_, name = handle->name_, type = handle->hash_code_;
  }
  // A container's name has no colon.
  return {Cat(container, ":", name, ":", type),
          name.starts_with("_AnonymousVar") || name.starts_with("Resource-")};
}

// Keeps an anonymous resource for as long as the host has a tensor that names it.
struct Session::Holder {
  HostTensor tensor;
  uint64_t session;

  static void Drop(void*, size_t, void* argument) {
    const std::unique_ptr<Holder> holder(static_cast<Holder*>(argument));
    const Reading reading(sessions_lock);
    for (Session* session : sessions) {
      if (session->number_ != holder->session) continue;
      session->Release(holder->tensor.data<ResourceHandle>()->name_);
    }
  }
};

void Session::Release(std::string_view name) {
  OwnedHandle dropped;  // after the lock is released, as freeing a resource may take a while
  const Writing writing(lock_);
  Exported* one = Find(name);
  if (--one->holders) return;
  std::vector<Exported>& bucket = BucketOf(name);
  dropped = std::move(one->handle);
  *one = std::move(bucket.back());
  bucket.pop_back();
}

HostTensor Session::Export(OwnedHandle handle, const Tensor* tensor, TF_OpKernelContext* call,
                           const HostStatus& status) {
  // Only the core can construct its handle, so it allocates the tensor.
  TF_AllocatorAttributes on_host;
  HostTensor result(TF_AllocateTemp(call, TF_RESOURCE, nullptr, 0, &on_host, status));
  status.Check();
  const ResourceName name = NameOf(tensor);
  auto* host = result.data<ResourceHandle>();
  host->device_ = DeviceName(call);
  host->container_ = kContainer;
  host->name_ = name.whole;
  {
    const Writing writing(lock_);
    if (!Find(name.whole)) BucketOf(name.whole).push_back({name.whole, std::move(handle), 0});
    Find(name.whole)->holders += name.is_anonymous;
  }
  if (!name.is_anonymous) return result;
  // Only a tensor over borrowed data says when it dies.
  const size_t bytes = TF_TensorByteSize(result.get());
  Holder* holder = new Holder{std::move(result), number_};
  return HostTensor(TF_NewTensor(TF_RESOURCE, nullptr, 0, host, bytes, Holder::Drop, holder));
}

void Session::AddInput(Operation* operation, const HostTensor& tensor, const GuestStatus& status) {
  if (tensor.size() != 1) Fail(TF_UNIMPLEMENTED, "Only single resources can cross to a guest");
  const auto* handle = tensor.data<ResourceHandle>();
  if (kContainer != handle->container_) {
    Fail(TF_UNIMPLEMENTED, "The resource ", handle->name_,
         " belongs to the host, and this op runs in a guest core, which cannot reach it");
  }
  const Reading reading(lock_);
  const Exported* one = Find(handle->name_);
  if (!one) Fail(TF_NOT_FOUND, "Resource ", handle->name_, " does not exist.");
  api.TFE_OpAddInput(operation, one->handle, status);
  status.Check();
}

}  // namespace oplink::guest
