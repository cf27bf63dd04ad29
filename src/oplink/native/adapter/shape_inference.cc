#include "adapter/shape_inference.h"

namespace tensorflow::shape_inference {

using oplink::Error;
using oplink::StaticShape;

static std::string Describe(const StaticShape& shape) {
  std::string text;
  for (const int64_t size : shape.dims) {
    text += oplink::Cat(text.empty() ? "" : ",", size == kUnknown ? "?" : oplink::Cat(size));
  }
  return oplink::Cat("[", text, "]");
}

StaticShape ShapeHandle::value() const {
  if (!ptr_ || ptr_->rank_ == kUnknown) return {};
  StaticShape shape{true, {}};
  for (const DimensionHandle size : ptr_->dims_) shape.dims.push_back(size.value());
  return shape;
}

DimensionHandle InferenceContext::MakeDim(int64_t size) {
  shape_manager_.all_dims_.push_back(std::unique_ptr(new Dimension{size}));
  return {shape_manager_.all_dims_.back().get()};
}

ShapeHandle InferenceContext::Keep(const StaticShape& shape) {
  Shape* made = new Shape{int32_t(shape.rank_known ? shape.dims.size() : kUnknown), {}};
  shape_manager_.all_shapes_.push_back(std::unique_ptr(made));
  for (const int64_t size : shape.dims) made->dims_.push_back(MakeDim(size));
  return {made};
}

ShapeHandle InferenceContext::Scalar() { return Keep({true, {}}); }

ShapeHandle InferenceContext::Vector(DimensionOrConstant size) {
  return Keep({true, {size.value()}});
}

ShapeHandle InferenceContext::Matrix(DimensionOrConstant rows, DimensionOrConstant columns) {
  return Keep({true, {rows.value(), columns.value()}});
}

ShapeHandle InferenceContext::UnknownShapeOfRank(int64_t rank) {
  if (rank < 0) return Keep({});
  return Keep({true, std::vector<int64_t>(rank, kUnknown)});
}

DimensionHandle InferenceContext::NumElements(ShapeHandle handle) {
  const StaticShape shape = handle.value();
  bool known = shape.rank_known;
  int64_t count = 1;
  for (const int64_t size : shape.dims) {
    if (size == 0) return MakeDim(0);
    known &= size != kUnknown && !__builtin_mul_overflow(count, size, &count);
  }
  return MakeDim(known ? count : kUnknown);
}

Status InferenceContext::WithRank(ShapeHandle handle, int64_t rank, ShapeHandle* out) {
  const StaticShape shape = handle.value();
  if (shape.rank_known && int64_t(shape.dims.size()) != rank) {
    return Error(TF_INVALID_ARGUMENT, "Shape must be rank ", rank, " but is rank ",
                 shape.dims.size());
  }
  *out = shape.rank_known ? handle : UnknownShapeOfRank(rank);
  return {};
}

static bool Conflict(int64_t first, int64_t second) {
  return first != second && first != kUnknown && second != kUnknown;
}

Status InferenceContext::Merge(ShapeHandle first, ShapeHandle second, ShapeHandle* out) {
  const StaticShape left = first.value(), right = second.value();
  if (!left.rank_known || !right.rank_known) {
    *out = left.rank_known ? first : second;
    return {};
  }
  if (left.dims.size() != right.dims.size()) {
    return Error(TF_INVALID_ARGUMENT, "Shapes must be equal rank, but are ", left.dims.size(),
                 " and ", right.dims.size());
  }
  StaticShape merged = left;
  for (size_t axis = 0; axis < left.dims.size(); ++axis) {
    if (Conflict(left.dims[axis], right.dims[axis])) {
      return Error(TF_INVALID_ARGUMENT, "Dimension ", axis,
                   " in both shapes must be equal, but are ", left.dims[axis], " and ",
                   right.dims[axis], ". Shapes are ", Describe(left), " and ", Describe(right),
                   ".");
    }
    merged.dims[axis] = std::max(left.dims[axis], right.dims[axis]);
  }
  *out = Keep(merged);
  return {};
}

Status InferenceContext::Merge(DimensionHandle first, DimensionHandle second,
                               DimensionHandle* out) {
  if (Conflict(first.value(), second.value())) {
    return Error(TF_INVALID_ARGUMENT, "Dimensions must be equal, but are ", first.value(), " and ",
                 second.value());
  }
  *out = first.value() == kUnknown ? second : first;
  return {};
}

Status InferenceContext::Add(DimensionHandle first, DimensionOrConstant second,
                             DimensionHandle* out) {
  int64_t sum = kUnknown;
  if (first.value() != kUnknown && second.value() != kUnknown &&
      __builtin_add_overflow(first.value(), second.value(), &sum)) {
    return Error(TF_INVALID_ARGUMENT, "Dimension size overflow from adding ", first.value(),
                 " and ", second.value());
  }
  *out = MakeDim(sum);
  return {};
}

Status InferenceContext::Subtract(DimensionHandle first, DimensionOrConstant second,
                                  DimensionHandle* out) {
  const bool known = first.value() != kUnknown && second.value() != kUnknown;
  if (known && first.value() < second.value()) {
    return Error(TF_INVALID_ARGUMENT, "Negative dimension size caused by subtracting ",
                 second.value(), " from ", first.value());
  }
  *out = MakeDim(known ? first.value() - second.value() : kUnknown);
  return {};
}

Status InferenceContext::Multiply(DimensionHandle first, DimensionOrConstant second,
                                  DimensionHandle* out) {
  const int64_t sizes[] = {first.value(), second.value()};
  *out = NumElements(Keep({true, {sizes[0], sizes[1]}}));
  return {};
}

Status InferenceContext::WithValue(DimensionHandle size, int64_t value, DimensionHandle* out) {
  if (Conflict(size.value(), value)) {
    return Error(TF_INVALID_ARGUMENT, "Dimension must be ", value, " but is ", size.value());
  }
  *out = MakeDim(value);
  return {};
}

static Status WithRankLimit(ShapeHandle handle, bool beyond, const char* limit, int64_t rank,
                            ShapeHandle* out) {
  if (const StaticShape shape = handle.value(); shape.rank_known && beyond) {
    return Error(TF_INVALID_ARGUMENT, "Shape must be at ", limit, " rank ", rank, " but is rank ",
                 shape.dims.size());
  }
  *out = handle;
  return {};
}

Status InferenceContext::WithRankAtLeast(ShapeHandle shape, int64_t rank, ShapeHandle* out) {
  return WithRankLimit(shape, int64_t(shape.value().dims.size()) < rank, "least", rank, out);
}

Status InferenceContext::WithRankAtMost(ShapeHandle shape, int64_t rank, ShapeHandle* out) {
  return WithRankLimit(shape, int64_t(shape.value().dims.size()) > rank, "most", rank, out);
}

Status InferenceContext::MergePrefix(ShapeHandle shape, ShapeHandle prefix, ShapeHandle* shape_out,
                                     ShapeHandle* prefix_out) {
  StaticShape whole = shape.value(), first = prefix.value();
  if (whole.rank_known && first.rank_known) {
    if (Status status = WithRankAtLeast(shape, first.dims.size(), &shape); !status.ok())
      return status;
    for (size_t axis = 0; axis < first.dims.size(); ++axis) {
      DimensionHandle merged;
      Status status = Merge(MakeDim(whole.dims[axis]), MakeDim(first.dims[axis]), &merged);
      if (!status.ok()) return status;
      whole.dims[axis] = first.dims[axis] = merged.value();
    }
  }
  *shape_out = Keep(whole);
  *prefix_out = Keep(first);
  return {};
}

Status InferenceContext::Concatenate(ShapeHandle first, ShapeHandle second, ShapeHandle* out) {
  StaticShape both = first.value();
  const StaticShape more = second.value();
  for (const int64_t size : more.dims) both.dims.push_back(size);
  *out = Keep(both.rank_known && more.rank_known ? both : StaticShape());
  return {};
}

Status InferenceContext::Subshape(ShapeHandle shape, int64_t start, ShapeHandle* out) {
  return Subshape(shape, start, INT64_MAX, out);
}

// Negative places count from the end.
Status InferenceContext::Subshape(ShapeHandle handle, int64_t start, int64_t end,
                                  ShapeHandle* out) {
  const StaticShape shape = handle.value();
  const int64_t rank = shape.dims.size();
  const int64_t first = start < 0 ? start + rank : std::min(start, rank);
  const int64_t last = end < 0 ? end + rank : std::min(end, rank);
  StaticShape part{shape.rank_known, {}};
  if (shape.rank_known && (first < 0 || first > last)) {
    return Error(TF_INVALID_ARGUMENT, "Subshape from ", start, " to ", end,
                 " is out of bounds, for shape with rank ", rank);
  }
  for (int64_t axis = first; shape.rank_known && axis < last; ++axis)
    part.dims.push_back(shape.dims[axis]);
  *out = Keep(part);
  return {};
}

Status InferenceContext::ReplaceDim(ShapeHandle handle, int64_t axis, DimensionHandle size,
                                    ShapeHandle* out) {
  StaticShape shape = handle.value();
  if (shape.rank_known) {
    const int64_t rank = shape.dims.size();
    if (axis < -rank || axis >= rank) {
      return Error(TF_INVALID_ARGUMENT, "Out of range dim_index ", axis, " for shape with ", rank,
                   " dimensions");
    }
    shape.dims[(axis + rank) % rank] = size.value();
  }
  *out = Keep(shape);
  return {};
}

static StaticShape OfSizes(const auto& sizes) {
  StaticShape shape{true, {}};
  for (const auto& size : sizes) shape.dims.push_back(size.value());
  return shape;
}

ShapeHandle InferenceContext::MakeShape(std::initializer_list<DimensionOrConstant> sizes) {
  return Keep(OfSizes(sizes));
}

ShapeHandle InferenceContext::MakeShape(const std::vector<DimensionHandle>& sizes) {
  return Keep(OfSizes(sizes));
}

ShapeHandle InferenceContext::UnknownShape() { return Keep({}); }

Status InferenceContext::Divide(DimensionHandle dividend, DimensionOrConstant divisor, bool evenly,
                                DimensionHandle* out) {
  const int64_t whole = dividend.value(), part = divisor.value();
  if (part != kUnknown && part <= 0)
    return Error(TF_INVALID_ARGUMENT, "Divisor must be positive but is ", part);
  const bool known = whole != kUnknown && part != kUnknown;
  if (known && evenly && whole % part) {
    return Error(TF_INVALID_ARGUMENT, "Dimension size must be evenly divisible by ", part,
                 " but is ", whole);
  }
  *out = MakeDim(known ? whole / part : kUnknown);
  return {};
}

Status InferenceContext::Min(DimensionHandle first, DimensionOrConstant second,
                             DimensionHandle* out) {
  const bool zero = !first.value() || !second.value();
  *out = MakeDim(zero ? 0 : std::min(first.value(), second.value()));
  return {};
}

Status InferenceContext::Max(DimensionHandle first, DimensionOrConstant second,
                             DimensionHandle* out) {
  const bool known = first.value() != kUnknown && second.value() != kUnknown;
  *out = MakeDim(known ? std::max(first.value(), second.value()) : kUnknown);
  return {};
}

bool InferenceContext::FullyDefined(ShapeHandle shape) {
  return PartialTensorShape(shape.value()).num_elements() >= 0;
}

std::string InferenceContext::DebugString(ShapeHandle shape) {
  return shape.value().rank_known ? Describe(shape.value()) : "?";
}

std::string InferenceContext::DebugString(DimensionHandle size) {
  return size.value() == kUnknown ? "?" : oplink::Cat(size.value());
}

Status InferenceContext::MakeShapeFromPartialTensorShape(const PartialTensorShape& shape,
                                                         ShapeHandle* out) {
  *out = Keep(shape.value());
  return {};
}

Status InferenceContext::MakeShapeFromTensorShape(const TensorShape& shape, ShapeHandle* out) {
  return MakeShapeFromPartialTensorShape(reinterpret_cast<const PartialTensorShape&>(shape), out);
}

// No input's value is known here, as for any input that is not a constant.
Status InferenceContext::MakeShapeFromShapeTensor(int input, ShapeHandle* out) {
  ShapeHandle sizes;
  Status status = WithRank(inputs_[input], 1, &sizes);
  if (status.ok()) *out = UnknownShapeOfRank(sizes.value().dims[0]);
  return status;
}

Status InferenceContext::MakeDimForScalarInput(int, DimensionHandle* out) {
  *out = MakeDim(kUnknown);
  return {};
}

Status InferenceContext::input(std::string_view name, std::vector<ShapeHandle>* shapes) const {
  return oplink::AsStatus([&] {
    const auto& place = static_cast<const oplink::Inference*>(this)->inputs.Of(name);
    shapes->clear();
    for (int i = place.start; i < place.stop; ++i) shapes->push_back(inputs_[i]);
  });
}

Status InferenceContext::set_output(std::string_view name, const std::vector<ShapeHandle>& shapes) {
  return oplink::AsStatus([&] {
    const auto& place = static_cast<oplink::Inference*>(this)->outputs.Of(name);
    if (int(shapes.size()) != place.stop - place.start) {
      oplink::Fail(TF_INVALID_ARGUMENT, "Must have exactly ", place.stop - place.start, " shapes.");
    }
    for (int i = place.start; i < place.stop; ++i) outputs_[i] = shapes[i - place.start];
  });
}

EXPORT Status UnknownShape(InferenceContext* context) {
  for (ShapeHandle& output : context->outputs_) output = context->UnknownShape();
  return {};
}

EXPORT Status BroadcastBinaryOpOutputShapeFnHelper(InferenceContext* context, ShapeHandle first,
                                                   ShapeHandle second, bool must_fit,
                                                   ShapeHandle* out) {
  if (!must_fit) oplink::Unsupported("broadcasting shapes that need not fit");
  StaticShape longer = first.value(), shorter = second.value();
  const bool swapped = longer.dims.size() < shorter.dims.size();
  if (swapped) longer = std::exchange(shorter, longer);
  longer.rank_known &= shorter.rank_known;
  for (size_t axis = 0; axis < shorter.dims.size(); ++axis) {
    int64_t& size = longer.dims[axis + longer.dims.size() - shorter.dims.size()];
    const int64_t other = shorter.dims[axis];
    if (size != 1 && other != 1 && Conflict(size, other)) {
      return Error(TF_INVALID_ARGUMENT, "Dimensions must be equal, but are ",
                   swapped ? other : size, " and ", swapped ? size : other);
    }
    if (size == 1 || (size == kUnknown && other > 1)) size = other;
    if (size == 0 && other == kUnknown) size = kUnknown;
  }
  *out = context->Keep(longer.rank_known ? longer : StaticShape());
  return {};
}

EXPORT Status UnchangedShape(InferenceContext* context) {
  context->outputs_[0] = context->inputs_[0];
  return {};
}

}  // namespace tensorflow::shape_inference
