// REGISTER_KERNEL_BUILDER, and the three callbacks through which the core reaches a kernel.
#include "adapter/callbacks.h"
#include "adapter/op_kernel.h"

namespace tensorflow {

class KernelDef;  // the op libraries only pass it on, so it is really an oplink::Kernel

class KernelDefBuilder {
 public:
  EXPORT explicit KernelDefBuilder(const char* op);
  EXPORT ~KernelDefBuilder();
  EXPORT KernelDefBuilder& Device(const char* device);
  EXPORT KernelDefBuilder& TypeConstraint(const char* attr, DataType allowed);
  EXPORT KernelDefBuilder& HostMemory(const char* argument);
  EXPORT const KernelDef* Build();

 private:
  KernelDef* kernel_def_;
};

namespace kernel_factory {

class OpKernelRegistrar {
  struct PtrOpKernelFactory : OpKernelFactory {
    EXPORT OpKernel* Create(OpKernelConstruction* context) override;
    OpKernel* (*create_func_)(OpKernelConstruction*);
  };

  EXPORT void InitInternal(const KernelDef* definition, std::string_view class_name,
                           std::unique_ptr<OpKernelFactory> factory);
};

}  // namespace kernel_factory
}  // namespace tensorflow

namespace oplink {

struct Kernel {
  struct Constraint {
    std::string attr;
    TF_DataType type;
  };

  std::string op, device;
  std::vector<Constraint> constraints;
  std::unique_ptr<tensorflow::kernel_factory::OpKernelFactory> factory;
};

static Kernel* KernelOf(const tensorflow::KernelDef* definition) {
  return reinterpret_cast<Kernel*>(const_cast<tensorflow::KernelDef*>(definition));
}

static void* CreateKernel(const Kernel& kernel, TF_OpKernelConstruction* host) {
  const HostStatus status;
  std::unique_ptr<Node> node;
  const bool made = CallLibrary(kernel.op, status, [&] {
    node = std::unique_ptr(new Node(FindOp(kernel.op), host));
    node->MakeKernel(host, *kernel.factory);
  });
  if (!made) TF_OpKernelConstruction_Failure(host, status);
  return node.release();
}

static void ComputeKernel(void* pointer, TF_OpKernelContext* host) {
  Node& node = *static_cast<Node*>(pointer);
  const HostStatus status;
  if (!CallLibrary(node.op.name, status, [&] { Call(node, host, status).Run(); })) {
    TF_OpKernelContext_Failure(host, status);
  }
}

static void DeleteKernel(void* node) { delete static_cast<Node*>(node); }

static void RegisterKernel(const Kernel* kernel, const std::string& name,
                           const HostStatus& status) {
  TF_KernelBuilder* builder =
      TF_NewKernelBuilder(kernel->op.c_str(), kernel->device.c_str(),
                          Callbacks<CreateKernel>::Add(kernel), ComputeKernel, DeleteKernel);
  for (const auto& [attr, type] : kernel->constraints) {
    TF_KernelBuilder_TypeConstraint(builder, attr.c_str(), type, status);
    status.Check();
  }
  TF_RegisterKernelBuilder(name.c_str(), builder, status);
  status.Check();
}

}  // namespace oplink

namespace tensorflow {

using oplink::KernelOf;

EXPORT extern const char* const DEVICE_CPU = "CPU";

KernelDefBuilder::KernelDefBuilder(const char* op)
    : kernel_def_(
          reinterpret_cast<KernelDef*>(new oplink::Kernel{.op = oplink::RegisteredName(op)})) {}

KernelDefBuilder::~KernelDefBuilder() { delete KernelOf(kernel_def_); }

KernelDefBuilder& KernelDefBuilder::Device(const char* device) {
  KernelOf(kernel_def_)->device = device;
  return *this;
}

KernelDefBuilder& KernelDefBuilder::TypeConstraint(const char* attr, DataType allowed) {
  KernelOf(kernel_def_)->constraints.push_back({attr, TF_DataType(allowed)});
  return *this;
}

// All of a CPU kernel's memory is the host's.
KernelDefBuilder& KernelDefBuilder::HostMemory(const char*) { return *this; }

const KernelDef* KernelDefBuilder::Build() { return std::exchange(kernel_def_, nullptr); }

namespace kernel_factory {

OpKernel* OpKernelRegistrar::PtrOpKernelFactory::Create(OpKernelConstruction* context) {
  return create_func_(context);
}

void OpKernelRegistrar::InitInternal(const KernelDef* definition, std::string_view class_name,
                                     std::unique_ptr<OpKernelFactory> factory) {
  oplink::Kernel* kernel = KernelOf(definition);
  kernel->factory = std::move(factory);
  if (kernel->op.empty() || std::string_view(kernel->device) != DEVICE_CPU) return;
  oplink::Register(kernel->op, [&](const oplink::HostStatus& status) {
    oplink::RegisterKernel(kernel, class_name, status);
  });
}

}  // namespace kernel_factory
}  // namespace tensorflow
