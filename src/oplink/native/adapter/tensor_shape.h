// Shapes of tensors. The op libraries read the rank and the count inline, and ask for each size.
#pragma once

#include "adapter/status.h"
#include "adapter/types.h"
#include "base/host_shapes.h"

namespace tensorflow {

class PartialTensorShape;

class TensorShapeRep {
 public:
  TensorShapeRep(const TensorShapeRep& other) { SlowCopyFrom(other); }
  void operator=(const TensorShapeRep& other) { SlowCopyFrom(other); }
  ~TensorShapeRep() {
    if (u_.tag == kOutOfLine) DestructorOutOfLine();
  }

  EXPORT void Clear() { Assign(nullptr, 0, false); }
  EXPORT std::string DebugString() const;
  int dims() const { return u_.rank == kUnknownRank ? -1 : u_.rank; }
  int64_t num_elements() const { return num_elements_; }

 protected:
  TensorShapeRep() = default;
  // In a `partial` shape, a negative size is unknown.
  void Assign(const int64_t* sizes, size_t rank, bool partial);
  void ForgetRank();
  int64_t Size(int axis) const;

 private:
  friend class Tensor;
  EXPORT void DestructorOutOfLine();
  EXPORT void SlowCopyFrom(const TensorShapeRep& other);

  // Inline code tells only whether the sizes are out of line, so upstream's third form, of 16-bit
  // sizes, is not needed.
  enum Tag : uint8_t { kInline = 1, kOutOfLine = 2 };
  static constexpr size_t kMostInline = 3;
  static constexpr uint8_t kUnknownRank = 255;
  static constexpr uint32_t kUnknownSize = UINT32_MAX;
#pragma pack(push, 4)
  struct Bytes {
    union {
      uint32_t sizes[kMostInline];
      int64_t* out_of_line;
    };
    uint8_t unused;
    uint8_t data_type;  // of the tensor whose shape it is
    uint8_t rank;
    uint8_t tag;
  };
#pragma pack(pop)

  Bytes u_ = {};
  int64_t num_elements_ = 1;
};

template <class Shape>
class TensorShapeIter {
 public:
  TensorShapeIter(const Shape* shape, int axis) : shape_(shape), d_(axis) {}

 private:
  const Shape* shape_;
  int d_;
};

template <class Shape>
class TensorShapeBase : public TensorShapeRep {
 public:
  EXPORT TensorShapeBase();
  EXPORT explicit TensorShapeBase(absl::Span<const int64_t> sizes);
  EXPORT int64_t dim_size(int axis) const;
  EXPORT absl::InlinedVector<int64_t, 4> dim_sizes() const;
  EXPORT void set_dim(int axis, int64_t size);
  EXPORT void AddDim(int64_t size);
  EXPORT Status AddDimWithStatus(int64_t size);
  EXPORT void InsertDim(int axis, int64_t size);
  EXPORT void AppendShape(const TensorShapeBase& other);
  EXPORT void RemoveDimRange(int begin, int end);
  EXPORT TensorShapeIter<Shape> begin() const;
  EXPORT TensorShapeIter<Shape> end() const;
  EXPORT static Status BuildTensorShapeBase(absl::Span<const int64_t> sizes, TensorShapeBase* out);

 private:
  static constexpr bool kIsPartial = __is_same(Shape, PartialTensorShape);

  // Puts `count` sizes in place of those from `begin` up to `end`.
  void Splice(int begin, int end, const int64_t* sizes, int count);
};

class TensorShape : public TensorShapeBase<TensorShape> {
 public:
  using TensorShapeBase::TensorShapeBase;
  EXPORT bool IsSameSize(const TensorShape& other) const;

 private:
  EXPORT void CheckDimsEqual(int rank) const;
  EXPORT void CheckDimsAtMost(int rank) const;
};

class PartialTensorShape : public TensorShapeBase<PartialTensorShape> {
 public:
  using TensorShapeBase::TensorShapeBase;
  explicit PartialTensorShape(const oplink::StaticShape& shape);
  oplink::StaticShape value() const;

  EXPORT PartialTensorShape Concatenate(int64_t size) const;
  EXPORT PartialTensorShape Concatenate(const PartialTensorShape& other) const;
  EXPORT Status MergeWith(const PartialTensorShape& other, PartialTensorShape* result) const;
  EXPORT bool IsIdenticalTo(const PartialTensorShape& other) const;
  EXPORT bool IsCompatibleWith(const PartialTensorShape& other) const;
  EXPORT bool AsTensorShape(TensorShape* shape) const;
};

class TensorShapeUtils {
 public:
  EXPORT static Status MakeShape(const int32_t* sizes, int64_t rank, TensorShape* out);
  EXPORT static Status MakeShape(const int64_t* sizes, int64_t rank, TensorShape* out);
  EXPORT static Status MakeShape(absl::Span<const int32_t> sizes, TensorShape* out);
  EXPORT static Status MakeShape(absl::Span<const int64_t> sizes, TensorShape* out);
  EXPORT static bool StartsWith(const TensorShape& shape, const TensorShape& prefix);
  EXPORT static bool EndsWith(const TensorShape& shape, const TensorShape& suffix);
};

}  // namespace tensorflow

namespace oplink {

// Sizes as the C API takes them. Most shapes need no allocation.
class Sizes {
 public:
  Sizes(int rank, const auto& size_of) : many_(rank > kFew ? rank : 0), rank_(rank) {
    for (int axis = 0; axis < rank; ++axis)
      (rank > kFew ? many_[axis] : few_[axis]) = size_of(axis);
  }
  explicit Sizes(const tensorflow::TensorShape& shape)
      : Sizes(shape.dims(), [&](int axis) { return shape.dim_size(axis); }) {}

  const int64_t* data() const { return rank_ > kFew ? many_.data() : few_; }
  int rank() const { return rank_; }
  tensorflow::TensorShape shape() const { return tensorflow::TensorShape({data(), size_t(rank_)}); }

 private:
  static constexpr int kFew = 4;
  int64_t few_[kFew];
  std::vector<int64_t> many_;
  int rank_;
};

}  // namespace oplink
