// Running a kernel.
#include "adapter/op_kernel.h"

namespace oplink {

using tensorflow::Tensor;

// The op that makes a resource runs in every step, so its tensor is made once.
void Node::SetHandleOutput(const tensorflow::ResourceHandle& handle, TF_OpKernelContext* host,
                           int index, const HostStatus& status) {
  const Writing writing(handle_lock_);
  if (!handle_.get() || std::string_view(handle_name_) != handle.name_) {
    handle_ = HostHandle(handle, host, status);
    handle_name_ = handle.name_;
  }
  TF_SetOutput(host, index, handle_.get(), status);
  status.Check();
}

// A kernel copies a whole 2.10 handle, so it gets one with the names of the core's.
static Tensor AsInput(HostTensor host) {
  if (host.dtype() != TF_RESOURCE) return Tensor(std::move(host));
  const Sizes sizes(host.rank(), [&](int axis) { return host.dim(axis); });
  Tensor copy(tensorflow::DataType(TF_RESOURCE), sizes.shape());
  if (host.size()) {  // no kernel takes several
    auto* first = static_cast<tensorflow::ResourceHandle*>(copy.data());
    first->~ResourceHandle();
    new (first) tensorflow::ResourceHandle(ReadHostHandle(host));
  }
  return copy;
}

Call::Call(Node& node, TF_OpKernelContext* host, const HostStatus& status)
    : node(node), host(host), host_status(status), device_(host) {
  const int inputs = TF_NumInputs(host), outputs = TF_NumOutputs(host);
  params_ = &parameters_;
  outputs_ = 2 * outputs;
  parameters_.op_kernel = node.kernel.get();
  parameters_.device = &device_;
  parameters_.resource_manager = &node.resource_manager;
  parameters_.inputs.len_ = inputs;
  tensors_.reserve(inputs + outputs);
  for (int i = 0; i < inputs; ++i) tensors_.push_back(AsInput(HostInput(host, i, status)));
  tensors_.resize(inputs + outputs);
}

void Call::Run() {
  node.kernel->Compute(this);
  // A kernel of 2.10 copies a view as it is, and takes no share in the owner that it may now have.
  // Even after a failure the core would release that owner.
  for (int i = 0; i < num_outputs(); ++i) {
    const Tensor& output = tensors_[num_inputs() + i];
    if (output.dtype() != TF_STRING) continue;
    auto* strings = static_cast<TString*>(output.data());
    for (int64_t n = 0; n < output.NumElements(); ++n) strings[n].own();
  }
  ThrowIfError(status_);
  for (int i = 0; i < num_outputs(); ++i) {
    const Tensor& output = tensors_[num_inputs() + i];
    if (!output.IsInitialized()) {
      // FastBertNormalize leaves its offsets unset unless asked, and eager execution wants all.
      AllocateOutput(i, output.shape());
    } else if (output.dtype() == TF_RESOURCE) {
      if (output.shape().dims()) Unsupported("outputs of several resources");
      node.SetHandleOutput(*static_cast<tensorflow::ResourceHandle*>(output.data()), host, i, host_status);
    }
  }
}

const Tensor& Call::Input(int index) const {
  if (index < 0 || index >= num_inputs()) FailCheck(Cat("there is no input ", index));
  return tensors_[index];
}

const Tensor& Call::Input(std::string_view name) const {
  return Input(node.op.inputs.IndexOf(name, num_inputs()));
}

// A kernel writes a whole 2.10 handle, so that output is the adapter's own until the kernel ends.
Tensor& Call::AllocateOutput(int index, const tensorflow::TensorShape& shape) {
  if (index < 0 || index >= num_outputs()) FailCheck(Cat("there is no output ", index));
  Tensor& output = tensors_[num_inputs() + index];
  if (TF_ExpectedOutputDataType(host, index) == TF_RESOURCE) {
    return output = Tensor(tensorflow::DataType(TF_RESOURCE), shape);
  }
  const Sizes sizes(shape);
  return output = Tensor(HostOutput(host, index, sizes.data(), sizes.rank(), host_status));
}

// Any of a kernel's threads may fail.
void Call::Record(const tensorflow::Status& status) {
  const Writing writing(status_lock_);
  status_.Update(status);
}

}  // namespace oplink

namespace tensorflow {

using oplink::AsStatus;
using oplink::CallOf;

const Tensor& OpKernelContext::input(int index) const { return CallOf(this).Input(index); }

Status OpKernelContext::input(std::string_view name, const Tensor** tensor) {
  return AsStatus([&] { *tensor = &CallOf(this).Input(name); });
}

Status OpKernelContext::input_dtype(std::string_view name, DataType* dtype) const {
  return AsStatus([&] { *dtype = DataType(CallOf(this).Input(name).dtype()); });
}

// Wordpiece has code for TensorFlow 1's tables, which its op's definition does not admit.
Status OpKernelContext::input_ref_mutex(std::string_view, mutex**) {
  oplink::Unsupported("inputs that are references");
}
Status OpKernelContext::mutable_input(std::string_view, Tensor*, bool) {
  oplink::Unsupported("inputs that are references");
}

Status OpKernelContext::allocate_output(int index, const TensorShape& shape, Tensor** tensor) {
  return AsStatus([&] { *tensor = &CallOf(this).AllocateOutput(index, shape); });
}

Status OpKernelContext::allocate_output(std::string_view name, const TensorShape& shape,
                                        Tensor** tensor) {
  oplink::Call& call = CallOf(this);
  return AsStatus([&] {
    *tensor = &call.AllocateOutput(call.node.op.outputs.IndexOf(name, call.num_outputs()), shape);
  });
}

// It is called only if Params::track_allocations is set.
void OpKernelContext::record_persistent_memory_allocation(int64_t, int64_t) {}

void OpKernelContext::CtxFailure(const Status& status) { CallOf(this).Record(status); }
void OpKernelContext::CtxFailure(const char*, int, const Status& status) { CtxFailure(status); }
void OpKernelContext::CtxFailureWithWarning(const char*, int, const Status& status) {
  CtxFailure(status);
}

// No kernel here is asynchronous.
EXPORT void CheckNotInComputeAsync(OpKernelContext*, const char*) {}

}  // namespace tensorflow
