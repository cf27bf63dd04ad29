// A lookup table of a core that exports LookupResource, called through its measured vtable.
#include "adapter/core.h"
#include "adapter/lookup_table.h"

namespace tensorflow {

// In every measured core, a TF_Tensor is a pointer to this.
class TensorInterface {
 public:
  virtual ~TensorInterface() = 0;
  Tensor tensor_;  // the core's own kind, so only its address means anything
};

}  // namespace tensorflow

namespace oplink {

using tensorflow::Tensor;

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

class HostTable final : public Table {
 public:
  HostTable(Call& call, const tensorflow::ResourceHandle& handle) : call_(call) {
    const Core& core = HostCore();
    void* table = nullptr;
    core.lookup_resource(call.host_status, call.host, &handle, &table);
    call.host_status.Check();
    table_ = Counted(static_cast<tensorflow::core::RefCounted*>(table));
    find_slot_ = core.layout->find_slot;
    key_type_ = CallMeasuredSlot<TF_DataType>(table, core.layout->key_dtype_slot);
    value_type_ = CallMeasuredSlot<TF_DataType>(table, core.layout->value_dtype_slot);
  }

  tensorflow::Status Find(tensorflow::OpKernelContext*, const Tensor& keys, Tensor* values,
                          const Tensor& default_value) override {
    return AsStatus([&] {
      // The core would abort.
      if (keys.dtype() != key_type_ || values->dtype() != value_type_ || value_type_ != TF_INT64) {
        Fail(TF_INVALID_ARGUMENT, call_.node.op.name, " needs a table from string to int64");
      }
      TF_Status* result = call_.host_status;
      CallMeasuredSlot<void>(table_.get(), find_slot_, result, call_.host, keys_.CopyOf(keys),
                             values_.CopyOf(*values), default_.CopyOf(default_value));
      call_.host_status.Check();
      values_.CopyTo(*values);
    });
  }

 private:
  Call& call_;
  Counted<tensorflow::core::RefCounted> table_;
  int find_slot_;
  TF_DataType key_type_, value_type_;
  TableArgument keys_, values_, default_;
};

Table* NewHostTable(Call& call, const tensorflow::ResourceHandle& handle) {
  return new HostTable(call, handle);
}

}  // namespace oplink
