// Tensors. An input or output only points at the data of the core's own tensor.
#pragma once

#include "adapter/sharing.h"
#include "adapter/tensor_shape.h"

namespace tensorflow {

class TensorBuffer : public core::RefCounted {
 public:
  explicit TensorBuffer(void* data) : data_(data) {}
  void* data() const { return data_; }

 private:
  void* const data_;
};

class Tensor {
 public:
  EXPORT Tensor();
  EXPORT Tensor(DataType dtype, const TensorShape& shape);
  EXPORT explicit Tensor(DataType dtype);
  explicit Tensor(oplink::HostTensor host);
  Tensor(const Tensor&) = default;
  Tensor& operator=(const Tensor&) = default;
  EXPORT ~Tensor();

  EXPORT void* data() const;
  EXPORT Tensor Slice(int64_t start, int64_t limit) const;
  EXPORT Tensor SubSlice(int64_t row) const;
  EXPORT std::string_view tensor_data() const;
  EXPORT size_t TotalBytes() const;
  TF_DataType dtype() const { return TF_DataType(shape_.u_.data_type); }
  const TensorShape& shape() const { return shape_; }
  EXPORT bool IsInitialized() const { return buf_ || !NumElements(); }
  int64_t NumElements() const { return shape_.num_elements(); }

 private:
  Tensor(TF_DataType dtype, const TensorShape& shape, TensorBuffer* buffer);
  EXPORT static absl::InlinedVector<int64_t, 4> ComputeFlatInnerDims(
      absl::Span<const int64_t> sizes, int64_t rank);
  EXPORT static absl::InlinedVector<int64_t, 4> ComputeFlatOuterDims(
      absl::Span<const int64_t> sizes, int64_t rank);
  EXPORT void CheckType(DataType expected) const;
  EXPORT void CheckTypeAndIsAligned(DataType expected) const;
  EXPORT void CheckIsAlignedAndSingleElement() const;

  TensorShape shape_;
  oplink::Counted<TensorBuffer> buf_;
};

}  // namespace tensorflow

namespace oplink {

// The size of an element of a tensor that the adapter itself can hold.
size_t ElementSize(TF_DataType dtype);

}  // namespace oplink
