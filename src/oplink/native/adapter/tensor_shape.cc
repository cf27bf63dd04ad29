#include "adapter/tensor_shape.h"

namespace tensorflow {

void TensorShapeRep::Assign(const int64_t* sizes, size_t rank, bool partial) {
  bool fits = rank <= kMostInline, known = true;
  for (size_t axis = 0; axis < rank; ++axis) {
    fits &= sizes[axis] < kUnknownSize;
    known &= !partial || sizes[axis] >= 0;
  }
  if (rank >= kUnknownRank) oplink::Fail(TF_INVALID_ARGUMENT, "Too many dimensions in tensor");
  const int64_t count = known ? oplink::CountElements(sizes, rank) : -1;
  Bytes bytes = {
      .data_type = u_.data_type, .rank = uint8_t(rank), .tag = fits ? kInline : kOutOfLine};
  if (fits) {
    for (size_t axis = 0; axis < rank; ++axis)
      bytes.sizes[axis] = sizes[axis] < 0 ? kUnknownSize : uint32_t(sizes[axis]);
  } else {
    bytes.out_of_line = static_cast<int64_t*>(operator new(rank * sizeof *sizes));
    memcpy(bytes.out_of_line, sizes, rank * sizeof *sizes);
  }
  if (u_.tag == kOutOfLine) DestructorOutOfLine();
  u_ = bytes;
  num_elements_ = count;
}

void TensorShapeRep::ForgetRank() {
  Clear();
  u_.rank = kUnknownRank;
  num_elements_ = -1;
}

int64_t TensorShapeRep::Size(int axis) const {
  if (axis < 0 || axis >= dims()) {
    oplink::FailCheck(oplink::Cat("a tensor of shape ", DebugString(), " has no dimension ", axis));
  }
  if (u_.tag == kOutOfLine) return std::max<int64_t>(u_.out_of_line[axis], -1);
  return u_.sizes[axis] == kUnknownSize ? -1 : int64_t(u_.sizes[axis]);
}

void TensorShapeRep::DestructorOutOfLine() { free(u_.out_of_line); }

void TensorShapeRep::SlowCopyFrom(const TensorShapeRep& other) {
  u_.data_type = other.u_.data_type;
  if (other.u_.tag == kOutOfLine) return Assign(other.u_.out_of_line, other.dims(), true);
  if (u_.tag == kOutOfLine) DestructorOutOfLine();
  u_ = other.u_;
  num_elements_ = other.num_elements_;
}

std::string TensorShapeRep::DebugString() const {
  if (dims() < 0) return "<unknown>";
  std::string text;
  for (int axis = 0; axis < dims(); ++axis) {
    text += oplink::Cat(axis ? "," : "", Size(axis) < 0 ? "?" : oplink::Cat(Size(axis)));
  }
  return oplink::Cat("[", text, "]");
}

template <class Shape>
TensorShapeBase<Shape>::TensorShapeBase() {
  if (kIsPartial) ForgetRank();
}

template <class Shape>
TensorShapeBase<Shape>::TensorShapeBase(absl::Span<const int64_t> sizes) {
  Assign(sizes.ptr_, sizes.len_, kIsPartial);
}

template <class Shape>
int64_t TensorShapeBase<Shape>::dim_size(int axis) const {
  return dims() < 0 ? -1 : Size(axis);
}

template <class Shape>
absl::InlinedVector<int64_t, 4> TensorShapeBase<Shape>::dim_sizes() const {
  return {size_t(std::max(dims(), 0)), [&](int axis) { return Size(axis); }};
}

template <class Shape>
void TensorShapeBase<Shape>::Splice(int begin, int end, const int64_t* sizes, int count) {
  if (dims() < 0) return;
  if (begin < 0 || end > dims()) Size(begin < 0 ? begin : end - 1);
  const oplink::Sizes all(dims() + count - (end - begin), [&](int axis) {
    if (axis < begin) return Size(axis);
    return axis < begin + count ? sizes[axis - begin] : Size(axis - count + end - begin);
  });
  Assign(all.data(), all.rank(), kIsPartial);
}

template <class Shape>
void TensorShapeBase<Shape>::set_dim(int axis, int64_t size) {
  Splice(axis, axis + 1, &size, 1);
}

template <class Shape>
void TensorShapeBase<Shape>::AddDim(int64_t size) {
  InsertDim(dims(), size);
}

template <class Shape>
void TensorShapeBase<Shape>::InsertDim(int axis, int64_t size) {
  Splice(axis, axis, &size, 1);
}

template <class Shape>
void TensorShapeBase<Shape>::AppendShape(const TensorShapeBase& other) {
  if (other.dims() < 0) return ForgetRank();
  const oplink::Sizes more(other.dims(), [&](int axis) { return other.Size(axis); });
  Splice(dims(), dims(), more.data(), more.rank());
}

// For both, -1 is the end.
template <class Shape>
void TensorShapeBase<Shape>::RemoveDimRange(int begin, int end) {
  if (begin < 0) begin += dims() + 1;
  if (end < 0) end += dims() + 1;
  if (begin < end) Splice(begin, end, nullptr, 0);
}

template <class Shape>
Status TensorShapeBase<Shape>::AddDimWithStatus(int64_t size) {
  return oplink::AsStatus([&] { AddDim(size); });
}

template <class Shape>
Status TensorShapeBase<Shape>::BuildTensorShapeBase(absl::Span<const int64_t> sizes,
                                                    TensorShapeBase* out) {
  return oplink::AsStatus([&] { out->Assign(sizes.ptr_, sizes.len_, kIsPartial); });
}

template <class Shape>
TensorShapeIter<Shape> TensorShapeBase<Shape>::begin() const {
  return {static_cast<const Shape*>(this), 0};
}

template <class Shape>
TensorShapeIter<Shape> TensorShapeBase<Shape>::end() const {
  return {static_cast<const Shape*>(this), std::max(dims(), 0)};
}

template class TensorShapeBase<TensorShape>;
template class TensorShapeBase<PartialTensorShape>;

bool TensorShape::IsSameSize(const TensorShape& other) const {
  bool same = dims() == other.dims();
  for (int axis = 0; same && axis < dims(); ++axis) same = Size(axis) == other.Size(axis);
  return same;
}

void TensorShape::CheckDimsEqual(int rank) const {
  if (rank != dims()) {
    oplink::FailCheck(oplink::Cat("Asking for tensor of ", rank, " dimensions from a tensor of ",
                                  dims(), " dimensions"));
  }
}

void TensorShape::CheckDimsAtMost(int rank) const {
  if (dims() > rank) CheckDimsEqual(rank);
}

PartialTensorShape::PartialTensorShape(const oplink::StaticShape& shape) {
  if (shape.rank_known) Assign(shape.dims.data(), shape.dims.size(), true);
}

oplink::StaticShape PartialTensorShape::value() const {
  oplink::StaticShape shape{dims() >= 0, {}};
  for (int axis = 0; axis < dims(); ++axis) shape.dims.push_back(Size(axis));
  return shape;
}

PartialTensorShape PartialTensorShape::Concatenate(int64_t size) const {
  return Concatenate(PartialTensorShape(absl::Span<const int64_t>{&size, 1}));
}

PartialTensorShape PartialTensorShape::Concatenate(const PartialTensorShape& other) const {
  PartialTensorShape both = *this;
  both.AppendShape(other);
  return both;
}

Status PartialTensorShape::MergeWith(const PartialTensorShape& other,
                                     PartialTensorShape* result) const {
  if (!IsCompatibleWith(other)) {
    return oplink::Error(TF_INVALID_ARGUMENT,
                         "PartialTensorShape: Incompatible shapes during merge: ", DebugString(),
                         " vs. ", other.DebugString());
  }
  oplink::StaticShape merged = dims() < 0 ? other.value() : value();
  for (int axis = 0; axis < other.dims(); ++axis) {
    merged.dims[axis] = std::max(merged.dims[axis], other.Size(axis));
  }
  *result = PartialTensorShape(merged);
  return {};
}

bool PartialTensorShape::IsIdenticalTo(const PartialTensorShape& other) const {
  return std::string_view(DebugString()) == other.DebugString();
}

bool PartialTensorShape::IsCompatibleWith(const PartialTensorShape& other) const {
  if (dims() < 0 || other.dims() < 0) return true;
  bool fits = dims() == other.dims();
  for (int axis = 0; fits && axis < dims(); ++axis) {
    fits = Size(axis) == other.Size(axis) || Size(axis) < 0 || other.Size(axis) < 0;
  }
  return fits;
}

bool PartialTensorShape::AsTensorShape(TensorShape* shape) const {
  if (num_elements() >= 0) *static_cast<TensorShapeRep*>(shape) = *this;
  return num_elements() >= 0;
}

Status TensorShapeUtils::MakeShape(const int32_t* sizes, int64_t rank, TensorShape* out) {
  return MakeShape(absl::Span<const int32_t>{sizes, size_t(rank)}, out);
}

Status TensorShapeUtils::MakeShape(const int64_t* sizes, int64_t rank, TensorShape* out) {
  return MakeShape(absl::Span<const int64_t>{sizes, size_t(rank)}, out);
}

Status TensorShapeUtils::MakeShape(absl::Span<const int32_t> sizes, TensorShape* out) {
  std::vector<int64_t> wide;
  for (const int32_t size : sizes) wide.push_back(size);
  return MakeShape(wide.data(), wide.size(), out);
}

Status TensorShapeUtils::MakeShape(absl::Span<const int64_t> sizes, TensorShape* out) {
  return TensorShape::BuildTensorShapeBase(sizes, out);
}

static bool HoldsAt(const TensorShape& shape, const TensorShape& part, int first) {
  bool same = part.dims() <= shape.dims();
  for (int axis = 0; same && axis < part.dims(); ++axis)
    same = shape.dim_size(first + axis) == part.dim_size(axis);
  return same;
}

bool TensorShapeUtils::StartsWith(const TensorShape& shape, const TensorShape& prefix) {
  return HoldsAt(shape, prefix, 0);
}

bool TensorShapeUtils::EndsWith(const TensorShape& shape, const TensorShape& suffix) {
  return HoldsAt(shape, suffix, shape.dims() - suffix.dims());
}

// The order of an image's dimensions.
enum TensorFormat : int { kNhwc, kNchw, kNchwVectC, kNhwcVectW, kHwnc, kHwcn };

EXPORT bool FormatFromString(std::string_view name, TensorFormat* format) {
  constexpr struct {
    std::string_view name;
    TensorFormat format;
  } kFormats[] = {{"NHWC", kNhwc},
                  {"NDHWC", kNhwc},
                  {"NCHW", kNchw},
                  {"NCDHW", kNchw},
                  {"NCHW_VECT_C", kNchwVectC},
                  {"NHWC_VECT_W", kNhwcVectW},
                  {"HWNC", kHwnc},
                  {"HWCN", kHwcn}};
  for (const auto& known : kFormats) {
    if (known.name != name) continue;
    *format = known.format;
    return true;
  }
  return false;
}

}  // namespace tensorflow
