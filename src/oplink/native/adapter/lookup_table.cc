// Classic wordpiece looks its pieces up in a table of the core's, through its measured vtable.
#include "base/core.h"
#include "adapter/host_resource.h"
#include "adapter/op_kernel.h"

namespace tensorflow {

// In every measured core, a TF_Tensor is a pointer to this.
class TensorInterface {
 public:
  virtual ~TensorInterface() = 0;
  Tensor tensor_;  // the core's own kind, so only its address means anything
};

namespace lookup {

// Find is the only method that wordpiece calls.
class LookupInterface : public ResourceBase {
 public:
  virtual Status Find(OpKernelContext* context, const Tensor& keys, Tensor* values,
                      const Tensor& default_value) = 0;
};

}  // namespace lookup
}  // namespace tensorflow

namespace oplink {

using tensorflow::Tensor;

constexpr std::string_view kTableType = "LookupInterface";

// An argument of the core's Find. Wordpiece asks for one piece at a time, so the tensor is kept.
class TableArgument {
 public:
  // Strings become views, since TF_DeleteTensor frees what the elements own.
  void* CopyOf(const Tensor& tensor) {
    if (!host_.get() || !tensor.shape().IsSameSize(shape_)) {
      shape_ = tensor.shape();
      const Sizes sizes(shape_);
      bytes_ = tensor.NumElements() * ElementSize(tensor.dtype());
      host_ = HostTensor(TF_AllocateTensor(tensor.dtype(), sizes.data(), sizes.rank(), bytes_));
      if (!host_.get()) throw OutOfMemory();
      data_ = host_.data();
    }
    if (tensor.dtype() == TF_STRING) {
      const auto* strings = static_cast<const TString*>(tensor.data());
      for (size_t i = 0; i < bytes_ / sizeof *strings; ++i) {
        static_cast<TString*>(data_)[i].borrow(strings[i].view());
      }
    } else {
      memcpy(data_, tensor.data(), bytes_);
    }
    return &(*reinterpret_cast<tensorflow::TensorInterface**>(host_.get()))->tensor_;
  }
  void CopyTo(Tensor& tensor) const { memcpy(tensor.data(), data_, bytes_); }

 private:
  tensorflow::TensorShape shape_;
  HostTensor host_;
  void* data_ = nullptr;
  size_t bytes_ = 0;
};

// The core's table, for the length of one call.
class HostTable final : public tensorflow::lookup::LookupInterface {
 public:
  HostTable(Call& call, const tensorflow::ResourceHandle& handle)
      : call_(call),
        table_(call.host, handle, call.host_status),
        layout_(*HostCore().layout),
        key_type_(CallMeasuredSlot<TF_DataType>(table_.get(), layout_.key_dtype_slot)),
        value_type_(CallMeasuredSlot<TF_DataType>(table_.get(), layout_.value_dtype_slot)) {}

  std::string DebugString() const override { return "A lookup table of the core"; }

  tensorflow::Status Find(tensorflow::OpKernelContext*, const Tensor& keys, Tensor* values,
                          const Tensor& default_value) override {
    return AsStatus([&] {
      // The core would abort.
      if (keys.dtype() != key_type_ || values->dtype() != value_type_ || value_type_ != TF_INT64) {
        Fail(TF_INVALID_ARGUMENT, call_.node.op.name, " needs a table from string to int64");
      }
      TF_Status* result = call_.host_status;
      CallMeasuredSlot<void>(table_.get(), layout_.find_slot, result, call_.host,
                             keys_.CopyOf(keys), values_.CopyOf(*values),
                             default_.CopyOf(default_value));
      call_.host_status.Check();
      values_.CopyTo(*values);
    });
  }

 private:
  Call& call_;
  const HostResource table_;
  const CoreLayout& layout_;
  const TF_DataType key_type_, value_type_;
  TableArgument keys_, values_, default_;
};

static HostTable* OpenTable(Call& call, const HostTensor& input) try {
  if (!HostCore().layout) throw UnknownLayout();
  // A whole copy serves the cores that give a message, as their handles end sooner than 2.10's.
  const tensorflow::ResourceHandle copy = ReadHostHandle(input);
  const auto& handle =
      HostCore().serializes_handles ? copy : *input.data<tensorflow::ResourceHandle>();
  if (!std::string_view(handle.maybe_type_name_).contains(kTableType)) {
    Fail(TF_INVALID_ARGUMENT, "Trying to access a handle's resource using the wrong type. ",
         call.node.op.name, " needs a lookup table, and '", handle.name_, "' is not one.");
  }
  return new HostTable(call, handle);
} catch (UnknownLayout) {
  Fail(
      TF_UNIMPLEMENTED, call.node.op.name, " cannot reach its lookup table in TensorFlow ",
      TF_Version(),
      " for Windows, whose layout oplink has not measured. Use a core that "
      "`oplink list` shows, or export the model with FastWordpieceTokenizer or FastBertTokenizer.");
}

}  // namespace oplink

namespace tensorflow {

// Only wordpiece calls this. A handle that holds its resource spares it the resource manager.
EXPORT Status HandleFromInput(OpKernelContext* context, std::string_view name,
                              ResourceHandle* handle) {
  return oplink::AsStatus([&] {
    oplink::Call& call = oplink::CallOf(context);
    const int index = call.node.inputs.IndexOf(name);
    handle->resource_ = oplink::Counted<ResourceBase>(
        oplink::OpenTable(call, oplink::HostInput(call.host, index, call.host_status)));
  });
}

Status ResourceHandle::ValidateType(const TypeIndex& type) const {
  if (!std::string_view(type.name_).contains(oplink::kTableType)) {
    oplink::Unsupported(oplink::Cat("the core's resources of type ", type.name_));
  }
  return {};
}

namespace internal {
// HandleFromInput has checked it.
EXPORT Status ValidateDevice(OpKernelContext*, const ResourceHandle&) { return {}; }
}  // namespace internal

}  // namespace tensorflow
