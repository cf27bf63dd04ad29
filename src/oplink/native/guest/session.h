// What one session of the host's has in the guest: a context, with its resources and its threads.
#pragma once

#include "guest/guest_core.h"

namespace oplink::guest {

class Session {
 public:
  // Each kernel joins at its first call, and leaves when the host deletes it. The host deletes all
  // kernels of a session as it closes that, and the last one frees everything here.
  static Session* Join(TF_OpKernelContext* call);
  void Leave();

  Context* context() const { return context_; }

  // A handle for the host, which stands for the guest's `handle`. `tensor` is that handle's value.
  HostTensor Export(OwnedHandle handle, const Tensor* tensor, TF_OpKernelContext* call,
                    const HostStatus& status);
  // Adds the guest's handle for which `handle` stands.
  void AddInput(Operation* operation, const HostTensor& handle, const GuestStatus& status);

 private:
  struct Exported {
    std::string name;
    OwnedHandle handle;
    int holders;  // the host's tensors, if the resource is anonymous
  };
  struct Holder;

  Session(const void* key, TF_OpKernelContext* call);
  std::vector<Exported>& BucketOf(std::string_view name);
  Exported* Find(std::string_view name);
  void Release(std::string_view name);

  const void* key_;
  uint64_t number_;
  int kernels_ = 0;
  Owned<Context, &Api::TFE_DeleteContext> context_;
  SRWLOCK lock_;
  std::vector<Exported> exported_[64];  // a forest has thousands; they go before their context
};

}  // namespace oplink::guest
