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
  DataTypeVector input_types;
  DataTypeSlice input_types_slice;
  DataTypeVector output_types;
  DataTypeSlice output_types_slice;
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
  EXPORT Status MatchSignature(DataTypeSlice inputs, DataTypeSlice outputs);
  EXPORT Status allocate_temp(DataType dtype, const TensorShape& shape, Tensor* tensor);
  EXPORT void SetStatus(const Status& status);
  EXPORT void CtxFailure(const Status& status);
  EXPORT void CtxFailure(const char* file, int line, const Status& status);
  EXPORT void CtxFailureWithWarning(const char* file, int line, const Status& status);

  std::string device_type_ = "CPU";
  DeviceBase* device_ = nullptr;
  oplink::Unused<16> unused_allocator_and_functions_;
  ResourceMgr* resource_mgr_ = nullptr;
  std::shared_ptr<const NodeProperties> props_;
  oplink::Unused<32> unused_memory_types_;
  int graph_def_version_ = 0;
  Status* status_ = nullptr;
};

class OpKernelContext;

class OpInputList {
 public:
  OpKernelContext* ctx_;
  int start_, stop_;
};

class OpOutputList {
 public:
  OpKernelContext* ctx_;
  int start_, stop_;
};

class OpKernelContext {
 public:
  struct Params {
    int64_t step_id = 0;
    oplink::Unused<32> unused_times;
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
  EXPORT Status input_list(std::string_view name, OpInputList* list);
  EXPORT Status output_list(std::string_view name, OpOutputList* list);
  EXPORT Status MatchSignature(DataTypeSlice inputs, DataTypeSlice outputs);
  EXPORT Status input_dtype(std::string_view name, DataType* dtype) const;
  EXPORT Status input_ref_mutex(std::string_view name, mutex** lock);
  EXPORT Status mutable_input(std::string_view name, Tensor* tensor, bool lock_held);
  EXPORT Status allocate_output(int index, const TensorShape& shape, Tensor** tensor);
  EXPORT Status allocate_output(std::string_view name, const TensorShape& shape, Tensor** tensor);
  EXPORT Status allocate_output(int index, const TensorShape& shape, Tensor** tensor,
                                AllocatorAttributes);
  EXPORT Status allocate_temp(DataType dtype, const TensorShape& shape, Tensor* tensor,
                              AllocatorAttributes, const AllocationAttributes&);
  EXPORT bool forward_input_to_output_with_shape(int, int, const TensorShape&, Tensor**);
  EXPORT Status forward_input_to_output_with_shape(std::string_view, std::string_view,
                                                   const TensorShape&, Tensor**);
  EXPORT Status set_output(std::string_view name, const Tensor& tensor);
  EXPORT Status set_output(std::string_view name, Tensor&& tensor);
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
  EXPORT Status InputRange(std::string_view name, int* start, int* stop) const;
  EXPORT Status OutputRange(std::string_view name, int* start, int* stop) const;

 private:
  std::shared_ptr<const NodeProperties> props_;
  oplink::Unused<176> unused_memory_types_and_names_;
  std::string_view name_view_;
  std::string_view type_string_view_;
  int graph_def_version_;
  bool is_deferred_ = false;
  bool expensive_ = true;
};

namespace kernel_factory {
class OpKernelFactory {
 public:
  virtual OpKernel* Create(OpKernelConstruction* context) = 0;
  virtual ~OpKernelFactory() = default;
};
}  // namespace kernel_factory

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
  void MakeKernel(TF_OpKernelConstruction* host,
                  tensorflow::kernel_factory::OpKernelFactory& factory);
  tensorflow::Status MatchSignature(tensorflow::DataTypeSlice inputs,
                                    tensorflow::DataTypeSlice outputs) const;

  const Op& op;
  Places inputs, outputs;
  tensorflow::NodeProperties properties;
  NodeResources resource_manager;

 private:
  std::string name_;
  std::vector<Attr> attrs_;
  SRWLOCK lock_;
  Device device_{nullptr};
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
  int num_outputs() const { return int(outputs_.size()); }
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
  tensorflow::Tensor& KernelOutput(int index) { return tensors_[num_inputs() + index]; }
  tensorflow::Tensor& CoreOutput(int index) { return KernelOutput(num_outputs() + index); }
  void FinishOutput(int index);

  Params parameters_;
  Device device_;
  // The inputs; the outputs, to which the kernel may assign; and the outputs as the core made them.
  std::vector<tensorflow::Tensor> tensors_;
  absl::InlinedVector<tensorflow::TensorValue, 8> inputs_;
  std::vector<tensorflow::Tensor> given_;  // by SetOutput
  SRWLOCK status_lock_;
};

inline Call& CallOf(const tensorflow::OpKernelContext* context) {
  return *static_cast<Call*>(const_cast<tensorflow::OpKernelContext*>(context));
}

}  // namespace oplink
