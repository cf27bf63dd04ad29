// The one kernel of the host's that runs any node in the guest.
#include "base/locks.h"
#include "guest/input_checks.h"
#include "guest/node.h"
#include "guest/session.h"
#include "guest/own_kernels.h"
#include "guest/tensors.h"

namespace oplink::guest {

class Kernel {
 public:
  Kernel(const GuestLibrary& library, TF_OpKernelConstruction* construction)
      : node_(library, construction), check_(InputCheckNamed(node_.op->input_check)) {}
  Kernel(const Kernel&) = delete;
  ~Kernel() {
    if (session_) session_->Leave();
  }

  const char* op() const { return node_.op->name; }

  void Compute(TF_OpKernelContext* call, const HostStatus& host) {
    if (check_) check_(call, host);
    Session& session = SessionOf(call);
    const GuestStatus status;
    std::vector<OwnedHandle> outputs = Execute(session, call, host, status);
    for (int i = 0; i < int(outputs.size()); ++i) {
      OwnedTensor tensor(api.TFE_TensorHandleResolve(outputs[i], status));
      status.Check();
      if (api.TF_TensorType(tensor) != TF_ExpectedOutputDataType(call, i)) {
        Fail(TF_INTERNAL, op(), " gave output ", i, " another type than it declares");
      }
      if (api.TF_TensorType(tensor) != TF_RESOURCE) {
        SetHostOutput(call, i, std::move(tensor), host);
      } else if (api.TF_NumDims(tensor)) {
        Fail(TF_UNIMPLEMENTED, "Only single resources can cross from a guest");
      } else {
        TF_SetOutput(call, i, session.Export(std::move(outputs[i]), tensor, call, host).get(),
                     host);
        host.Check();
      }
    }
  }

 private:
  Session& SessionOf(TF_OpKernelContext* call) {
    if (Session* session = __atomic_load_n(&session_, __ATOMIC_ACQUIRE)) return *session;
    const Writing writing(lock_);
    if (!session_) __atomic_store_n(&session_, Session::Join(call), __ATOMIC_RELEASE);
    return *session_;
  }

  // The guest's kernel runs on this thread.
  std::vector<OwnedHandle> Execute(Session& session, TF_OpKernelContext* call,
                                   const HostStatus& host, const GuestStatus& status) const {
    const Owned<Operation, &Api::TFE_DeleteOp> operation(
        api.TFE_NewOp(session.context(), op(), status));
    status.Check();
    for (int i = 0, inputs = TF_NumInputs(call); i < inputs; ++i) {
      HostTensor input = HostInput(call, i, host);
      if (input.dtype() == TF_RESOURCE) {
        session.AddInput(operation, input, status);
        continue;
      }
      const OwnedHandle handle(api.TFE_NewTensorHandle(ToGuest(std::move(input)), status));
      status.Check();
      api.TFE_OpAddInput(operation, handle, status);
      status.Check();
    }
    for (const NodeAttr& attr : node_.attrs) attr.SetOn(operation, status);
    int count = TF_NumOutputs(call);
    std::vector<OwnedHandle> outputs(count);
    static_assert(sizeof(OwnedHandle) == sizeof(Handle*));
    api.TFE_Execute(operation, reinterpret_cast<Handle**>(outputs.data()), &count, status);
    status.Check();
    if (count != int(outputs.size())) Fail(TF_INTERNAL, op(), " gave too few outputs");
    return outputs;
  }

  const HostNode node_;
  const InputCheck check_;
  SRWLOCK lock_;
  Session* session_ = nullptr;
};

static void Compute(void* kernel, TF_OpKernelContext* call) {
  Kernel& self = *static_cast<Kernel*>(kernel);
  const HostStatus status;
  if (!Guarded(self.op(), status, [&] { self.Compute(call, status); })) {
    TF_OpKernelContext_Failure(call, status);
  }
}

static void Register(const GuestLibrary& library, const GuestOp& op) {
  TF_OpDefinitionBuilder* builder = TF_NewOpDefinitionBuilder(op.name);
  for (auto* one = op.attrs; one->spec; ++one) TF_OpDefinitionBuilderAddAttr(builder, one->spec);
  for (auto* one = op.inputs; one->spec; ++one) TF_OpDefinitionBuilderAddInput(builder, one->spec);
  for (auto* one = op.outputs; one->spec; ++one) {
    TF_OpDefinitionBuilderAddOutput(builder, one->spec);
  }
  if (op.is_stateful) TF_OpDefinitionBuilderSetIsStateful(builder, true);  // it ignores false
  TF_OpDefinitionBuilderSetShapeInferenceFunction(
      builder, reinterpret_cast<void (*)(TF_ShapeInferenceContext*, TF_Status*)>(op.infer_shapes));
  const HostStatus status;
  TF_RegisterOpDefinition(builder, status);
  status.Check();

  const auto create = reinterpret_cast<void* (*)(TF_OpKernelConstruction*)>(library.create_kernel);
  const auto destroy = [](void* kernel) { delete static_cast<Kernel*>(kernel); };
  const ComputeFunction own = OwnKernel(op.own_kernel);
  TF_KernelBuilder* kernel = own ? TF_NewKernelBuilder(op.name, "CPU", nullptr, own, nullptr)
                                 : TF_NewKernelBuilder(op.name, "CPU", create, Compute, destroy);
  TF_RegisterKernelBuilder(op.name, kernel, status);
  status.Check();
}

// A front's entry point calls this, so it loads nothing.
FOR_FRONTS int oplink_guest_register(GuestLibrary* library) {
  const HostStatus status;
  const bool done = Guarded("Registration", status, [&] {
    for (const GuestOp* op = library->ops; op->name; ++op) Register(*library, *op);
  });
  if (!done) Say(Cat("oplink: ", TF_Message(status)));
  return done;
}

FOR_FRONTS void* oplink_guest_create_kernel(GuestLibrary* library,
                                            TF_OpKernelConstruction* construction) {
  Kernel* kernel = nullptr;
  const HostStatus status;
  const auto create = [&] {
    Load(*library);
    kernel = new Kernel(*library, construction);
  };
  if (!Guarded("Making a kernel", status, create)) {
    TF_OpKernelConstruction_Failure(construction, status);
  }
  return kernel;
}

}  // namespace oplink::guest
