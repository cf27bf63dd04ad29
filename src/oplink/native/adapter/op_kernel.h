// Kernels, and what they are given when they are made and when they run.
#pragma once

#include "adapter/device.h"
#include "adapter/op.h"
#include "adapter/resource_mgr.h"
#include "adapter/tensor.h"

namespace tensorflow {

class OpKernel;

struct NodeProperties {
  const OpDef* op_def = nullptr;
  NodeDef node_def;
  // The C API gives types only to a kernel that runs, so they are empty until the first does.
  absl::InlinedVector<DataType, 4> input_types;
  oplink::Unused<16> unused_input_types_slice;
  absl::InlinedVector<DataType, 4> output_types;
  oplink::Unused<16> unused_output_types_slice;
};

struct TensorValue {
  mutex* mutex_if_ref;
  Tensor* tensor;
};

struct AllocatorAttributes {
  uint32_t value;
  int32_t scope_id;
};
struct AllocationAttributes;

class OpKernelConstruction {
 public:
  EXPORT bool HasAttr(std::string_view name) const;
  EXPORT Status allocate_temp(DataType dtype, const TensorShape& shape, Tensor* tensor);
  EXPORT void SetStatus(const Status& status);
  EXPORT void CtxFailure(const char* file, int line, const Status& status);
  EXPORT void CtxFailureWithWarning(const char* file, int line, const Status& status);

  oplink::Unused<64> unused_device_;
  std::shared_ptr<const NodeProperties> props_;
  oplink::Unused<40> unused_memory_types_;
  Status* status_ = nullptr;
};

class OpKernelContext {
 public:
  struct Params {
    oplink::Unused<40> unused_step;
    OpKernel* op_kernel = nullptr;
    DeviceBase* device = nullptr;
    void* eigen_gpu_device = nullptr;
    bool track_allocations = false;
    const void* output_attr_array = nullptr;
    ResourceMgr* resource_manager = nullptr;
    oplink::Unused<88> unused_session;
    absl::Span<const TensorValue> inputs;
    oplink::Unused<288> unused_executor;
  };

  EXPORT const Tensor& input(int index) const;
  EXPORT Status input(std::string_view name, const Tensor** tensor);
  EXPORT Status input_dtype(std::string_view name, DataType* dtype) const;
  EXPORT Status input_ref_mutex(std::string_view name, mutex** lock);
  EXPORT Status mutable_input(std::string_view name, Tensor* tensor, bool lock_held);
  EXPORT Status allocate_output(int index, const TensorShape& shape, Tensor** tensor);
  EXPORT Status allocate_output(std::string_view name, const TensorShape& shape, Tensor** tensor);
  EXPORT Status allocate_temp(DataType dtype, const TensorShape& shape, Tensor* tensor,
                              AllocatorAttributes, const AllocationAttributes&);
  EXPORT bool forward_input_to_output_with_shape(int, int, const TensorShape&, Tensor**);
  EXPORT void set_output(int index, const Tensor& tensor);
  EXPORT void set_output(int index, Tensor&& tensor);
  template <class EigenDevice>
  const EigenDevice& eigen_device() const;
  EXPORT void SetStatus(const Status& status);
  EXPORT void record_persistent_memory_allocation(int64_t size, int64_t id);
  EXPORT void CtxFailure(const Status& status);
  EXPORT void CtxFailure(const char* file, int line, const Status& status);
  EXPORT void CtxFailureWithWarning(const char* file, int line, const Status& status);

  bool record_memory_consumption_ = false;
  Status status_;
  Params* params_ = nullptr;
  absl::InlinedVector<TensorValue, 4> outputs_;
  oplink::Unused<16> unused_tracking_;
};

class __declspec(novtable) OpKernel {
 public:
  EXPORT explicit OpKernel(OpKernelConstruction* context);
  EXPORT virtual ~OpKernel();
  virtual void Compute(OpKernelContext* context) = 0;
  virtual void* AsAsync() = 0;
  virtual bool IsExpensive() = 0;
  virtual const Tensor* const_tensor() const = 0;
  EXPORT virtual std::string TraceString(const OpKernelContext& context, bool verbose) const;

 private:
  std::shared_ptr<const NodeProperties> props_;
  oplink::Unused<176> unused_memory_types_and_names_;
  std::string_view name_view_;
  std::string_view type_string_view_;
  oplink::Unused<8> unused_flags_;
};

}  // namespace tensorflow

namespace oplink {

// What the core holds in place of a kernel.
class Node final : public Attrs {
 public:
  Node(const Op& op, TF_OpKernelConstruction* host);
  Node(const Node&) = delete;

  const Attr& Get(std::string_view name) override;
  void SetHandleOutput(const tensorflow::ResourceHandle& handle, TF_OpKernelContext* host,
                       int index, const HostStatus& status);
  void LearnTypes(const tensorflow::Tensor* inputs, TF_OpKernelContext* host);

  const Op& op;
  tensorflow::NodeProperties properties;
  NodeResources resource_manager;

 private:
  std::string name_;
  std::vector<Attr> attrs_;
  SRWLOCK lock_;
  bool knows_types_ = false;
  std::string handle_name_;
  HostTensor handle_;

 public:
  std::unique_ptr<tensorflow::OpKernel> kernel;  // last, as its destructor uses the rest
};

// One run of a kernel.
class Call final : public tensorflow::OpKernelContext {
 public:
  Call(Node& node, TF_OpKernelContext* host, const HostStatus& status);
  Call(const Call&) = delete;

  // Throws the kernel's error.
  void Run();

  int num_inputs() const { return int(parameters_.inputs.len_); }
  int num_outputs() const { return int(tensors_.size()) - num_inputs(); }
  const tensorflow::Tensor& Input(int index) const;
  const tensorflow::Tensor& Input(std::string_view name) const;
  tensorflow::Tensor& AllocateOutput(int index, const tensorflow::TensorShape& shape);
  void SetOutput(int index, const tensorflow::Tensor& tensor);
  Device& device() { return device_; }
  void Record(const tensorflow::Status& status);

  Node& node;
  TF_OpKernelContext* const host;
  const HostStatus& host_status;

 private:
  void CopyToOutput(int index, const tensorflow::Tensor& tensor);

  Params parameters_;
  Device device_;
  std::vector<tensorflow::Tensor> tensors_;  // the inputs, and then the outputs
  absl::InlinedVector<tensorflow::TensorValue, 8> inputs_;
  std::vector<tensorflow::Tensor> given_;  // by SetOutput
  SRWLOCK status_lock_;
};

inline Call& CallOf(const tensorflow::OpKernelContext* context) {
  return *static_cast<Call*>(const_cast<tensorflow::OpKernelContext*>(context));
}

}  // namespace oplink
