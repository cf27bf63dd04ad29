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
  parameters_.step_id = TF_StepId(host);
  parameters_.op_kernel = node.kernel.get();
  parameters_.device = &device_;
  parameters_.resource_manager = &node.resource_manager;
  tensors_.reserve(inputs + 2 * outputs);
  for (int i = 0; i < inputs; ++i) tensors_.push_back(AsInput(HostInput(host, i, status)));
  tensors_.resize(inputs + 2 * outputs);
  inputs_.assign(inputs, [&](int i) { return tensorflow::TensorValue{nullptr, &tensors_[i]}; });
  parameters_.inputs = {&inputs_[0], size_t(inputs)};
}

void Call::Run() {
  if (PassesGuards(*this)) node.kernel->Compute(this);
  // A kernel of 2.10 copies a view as it is, and takes no share in the owner that it may now have.
  // Even after a failure the core would release that owner.
  for (int i = 0; i < num_outputs(); ++i) {
    const Tensor& output = CoreOutput(i);
    if (output.dtype() != TF_STRING) continue;
    auto* strings = static_cast<TString*>(output.data());
    for (int64_t n = 0; n < output.NumElements(); ++n) strings[n].own();
  }
  ThrowIfError(status_);
  for (int i = 0; i < num_outputs(); ++i) FinishOutput(i);
}

const Tensor& Call::Input(int index) const {
  if (index < 0 || index >= num_inputs()) FailCheck(Cat("there is no input ", index));
  return tensors_[index];
}

const Tensor& Call::Input(std::string_view name) const { return Input(node.inputs.IndexOf(name)); }

// A kernel writes a whole 2.10 handle, so that output is the adapter's own until the kernel ends.
Tensor& Call::AllocateOutput(int index, const tensorflow::TensorShape& shape) {
  if (index < 0 || index >= num_outputs()) FailCheck(Cat("there is no output ", index));
  Tensor& output = *(outputs_[index].tensor = &KernelOutput(index));
  if (TF_ExpectedOutputDataType(host, index) == TF_RESOURCE) {
    return output = Tensor(tensorflow::DataType(TF_RESOURCE), shape);
  }
  const Sizes sizes(shape);
  return output = CoreOutput(index) =
             Tensor(HostOutput(host, index, sizes.data(), sizes.rank(), host_status));
}

// The kernel may still write to it, so it is copied to the core when the kernel ends.
void Call::SetOutput(int index, const Tensor& tensor) {
  if (index < 0 || index >= num_outputs()) FailCheck(Cat("there is no output ", index));
  given_.resize(num_outputs());
  outputs_[index].tensor = &(given_[index] = tensor);
}

static void CopyElements(const Tensor& from, const Tensor& to) {
  if (from.dtype() != TF_STRING) {
    memmove(to.data(), from.data(), from.NumElements() * ElementSize(from.dtype()));
    return;
  }
  const auto* strings = static_cast<const TString*>(from.data());
  for (int64_t i = 0; i < from.NumElements(); ++i) {
    static_cast<TString*>(to.data())[i].assign(strings[i].view());
  }
}

// The kernel may have left it unset, given it by SetOutput, or assigned to what it had allocated.
void Call::FinishOutput(int index) {
  const Tensor* result = outputs_[index].tensor;
  if (!result) return;
  const bool given = result != &KernelOutput(index);
  if (result->dtype() == TF_RESOURCE) {
    if (given || result->shape().dims())
      Unsupported("resources as outputs, but for one new handle");
    return node.SetHandleOutput(*static_cast<tensorflow::ResourceHandle*>(result->data()), host,
                                index, host_status);
  }
  if (given) AllocateOutput(index, result->shape());
  const Tensor& output = CoreOutput(index);
  if (output.dtype() != result->dtype()) {
    FailCheck(Cat("output ", index, " cannot be set to a tensor of type ", int(result->dtype())));
  }
  if (!output.shape().IsSameSize(result->shape())) {
    Unsupported("another shape for an output that is allocated. Use set_output.");
  }
  if (output.data() != result->data()) CopyElements(*result, output);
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

Status OpKernelContext::input_list(std::string_view name, OpInputList* list) {
  list->ctx_ = this;
  return params_->op_kernel->InputRange(name, &list->start_, &list->stop_);
}

Status OpKernelContext::output_list(std::string_view name, OpOutputList* list) {
  list->ctx_ = this;
  return params_->op_kernel->OutputRange(name, &list->start_, &list->stop_);
}

Status OpKernelContext::MatchSignature(DataTypeSlice inputs, DataTypeSlice outputs) {
  return CallOf(this).node.MatchSignature(inputs, outputs);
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
  return AsStatus([&] { *tensor = &call.AllocateOutput(call.node.outputs.IndexOf(name), shape); });
}

Status OpKernelContext::allocate_output(int index, const TensorShape& shape, Tensor** tensor,
                                        AllocatorAttributes) {
  return allocate_output(index, shape, tensor);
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

Status OpKernelContext::forward_input_to_output_with_shape(std::string_view input, std::string_view,
                                                           const TensorShape&, Tensor**) {
  return oplink::Error(TF_FAILED_PRECONDITION, "The input '", input, "' cannot be forwarded");
}

Status OpKernelContext::set_output(std::string_view name, const Tensor& tensor) {
  return AsStatus([&] { set_output(CallOf(this).node.outputs.IndexOf(name), tensor); });
}
Status OpKernelContext::set_output(std::string_view name, Tensor&& tensor) {
  return set_output(name, tensor);
}

void OpKernelContext::set_output(int index, const Tensor& tensor) {
  CallOf(this).SetOutput(index, tensor);
}
void OpKernelContext::set_output(int index, Tensor&& tensor) { set_output(index, tensor); }

template <>
EXPORT const Eigen::ThreadPoolDevice& OpKernelContext::eigen_device() const {
  return *CallOf(this).device().eigen_cpu_device();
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
