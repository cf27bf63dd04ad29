// Running a kernel.
#include "adapter/guards.h"
#include "adapter/op_kernel.h"

namespace oplink {

using tensorflow::Tensor;

// The op that makes a resource runs in every step, so its tensor is made once.
void Node::SetHandleOutput(const tensorflow::ResourceHandle& handle, TF_OpKernelContext* host,
                           int index, const HostStatus& status) {
  const Writing writing(lock_);
  if (!handle_.get() || std::string_view(handle_name_) != handle.name_) {
    handle_ = HostHandle(handle, host, status);
    handle_name_ = handle.name_;
  }
  TF_SetOutput(host, index, handle_.get(), status);
  status.Check();
}

void Node::LearnTypes(const Tensor* inputs, TF_OpKernelContext* host) {
  using tensorflow::DataType;
  if (__atomic_load_n(&knows_types_, __ATOMIC_ACQUIRE)) return;
  const Writing writing(lock_);
  if (knows_types_) return;
  properties.input_types.assign(TF_NumInputs(host),
                                [&](int i) { return DataType(inputs[i].dtype()); });
  properties.output_types.assign(
      TF_NumOutputs(host), [&](int i) { return DataType(TF_ExpectedOutputDataType(host, i)); });
  __atomic_store_n(&knows_types_, true, __ATOMIC_RELEASE);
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
  outputs_.assign(outputs, [](int) { return tensorflow::TensorValue{}; });
  parameters_.op_kernel = node.kernel.get();
  parameters_.device = &device_;
  parameters_.resource_manager = &node.resource_manager;
  tensors_.reserve(inputs + outputs);
  for (int i = 0; i < inputs; ++i) tensors_.push_back(AsInput(HostInput(host, i, status)));
  tensors_.resize(inputs + outputs);
  inputs_.assign(inputs, [&](int i) { return tensorflow::TensorValue{nullptr, &tensors_[i]}; });
  parameters_.inputs = {&inputs_[0], size_t(inputs)};
  node.LearnTypes(tensors_.data(), host);
}

void Call::Run() {
  if (PassesGuards(*this)) node.kernel->Compute(this);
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
    if (!given_.empty() && outputs_[i].tensor == &given_[i]) CopyToOutput(i, given_[i]);
    const Tensor& output = tensors_[num_inputs() + i];
    if (output.dtype() == TF_RESOURCE) {
      if (output.shape().dims()) Unsupported("outputs of several resources");
      node.SetHandleOutput(*static_cast<tensorflow::ResourceHandle*>(output.data()), host, i,
                           host_status);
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
  Tensor& output = *(outputs_[index].tensor = &tensors_[num_inputs() + index]);
  if (TF_ExpectedOutputDataType(host, index) == TF_RESOURCE) {
    return output = Tensor(tensorflow::DataType(TF_RESOURCE), shape);
  }
  const Sizes sizes(shape);
  return output = Tensor(HostOutput(host, index, sizes.data(), sizes.rank(), host_status));
}

// The kernel may still write to it, so it is copied to the core when the kernel ends.
void Call::SetOutput(int index, const Tensor& tensor) {
  if (index < 0 || index >= num_outputs()) FailCheck(Cat("there is no output ", index));
  given_.resize(num_outputs());
  outputs_[index].tensor = &(given_[index] = tensor);
}

void Call::CopyToOutput(int index, const Tensor& tensor) {
  const Tensor& output = AllocateOutput(index, tensor.shape());
  if (output.dtype() != tensor.dtype() || tensor.dtype() == TF_RESOURCE) {
    FailCheck(Cat("output ", index, " cannot be set to a tensor of type ", int(tensor.dtype())));
  }
  if (tensor.dtype() != TF_STRING) {
    memcpy(output.data(), tensor.data(), tensor.NumElements() * ElementSize(tensor.dtype()));
    return;
  }
  const auto* from = static_cast<const TString*>(tensor.data());
  auto* to = static_cast<TString*>(output.data());
  for (int64_t i = 0; i < tensor.NumElements(); ++i) to[i].assign(from[i].view());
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

Status OpKernelContext::allocate_temp(DataType dtype, const TensorShape& shape, Tensor* tensor,
                                      AllocatorAttributes, const AllocationAttributes&) {
  *tensor = Tensor(dtype, shape);
  return {};
}

// The caller then allocates an output, which is never wrong.
bool OpKernelContext::forward_input_to_output_with_shape(int, int, const TensorShape&, Tensor**) {
  return false;
}

void OpKernelContext::set_output(int index, const Tensor& tensor) {
  CallOf(this).SetOutput(index, tensor);
}
void OpKernelContext::set_output(int index, Tensor&& tensor) { set_output(index, tensor); }

template <>
EXPORT const Eigen::ThreadPoolDevice& OpKernelContext::eigen_device() const {
  return CallOf(this).device().eigen_device();
}

// It is called only if Params::track_allocations is set.
void OpKernelContext::record_persistent_memory_allocation(int64_t, int64_t) {}

void OpKernelContext::SetStatus(const Status& status) { CtxFailure(status); }
void OpKernelContext::CtxFailure(const Status& status) { CallOf(this).Record(status); }
void OpKernelContext::CtxFailure(const char*, int, const Status& status) { CtxFailure(status); }
void OpKernelContext::CtxFailureWithWarning(const char*, int, const Status& status) {
  CtxFailure(status);
}

// No kernel here is asynchronous.
EXPORT void CheckNotInComputeAsync(OpKernelContext*, const char*) {}

}  // namespace tensorflow
