// Static shapes. A shape function runs on copies of the core's shapes.
#pragma once

#include "adapter/signature.h"
#include "adapter/tensor_shape.h"

namespace tensorflow::shape_inference {

inline constexpr int64_t kUnknown = oplink::StaticShape::kUnknown;

class Dimension {
 public:
  int64_t value_;
};

class DimensionHandle {
 public:
  int64_t value() const { return ptr_ ? ptr_->value_ : kUnknown; }
  const Dimension* ptr_ = nullptr;
};

struct DimensionOrConstant {
  int64_t value() const { return dim.ptr_ ? dim.value() : val; }
  DimensionHandle dim;
  int64_t val;
};

class Shape {
 public:
  int32_t rank_;
  std::vector<DimensionHandle> dims_;
};

class ShapeHandle {
 public:
  oplink::StaticShape value() const;
  const Shape* ptr_ = nullptr;
};

class InferenceContext {
 public:
  explicit InferenceContext(oplink::Attrs* attrs) : attrs_(attrs) {}

  EXPORT ShapeHandle Scalar();
  EXPORT ShapeHandle Vector(DimensionOrConstant size);
  EXPORT ShapeHandle Matrix(DimensionOrConstant rows, DimensionOrConstant columns);
  EXPORT ShapeHandle UnknownShapeOfRank(int64_t rank);
  EXPORT DimensionHandle NumElements(ShapeHandle shape);
  EXPORT Status WithRank(ShapeHandle shape, int64_t rank, ShapeHandle* out);
  EXPORT Status Merge(ShapeHandle first, ShapeHandle second, ShapeHandle* out);
  EXPORT Status Merge(DimensionHandle first, DimensionHandle second, DimensionHandle* out);
  EXPORT Status Add(DimensionHandle first, DimensionOrConstant second, DimensionHandle* out);
  EXPORT Status Subtract(DimensionHandle first, DimensionOrConstant second, DimensionHandle* out);
  EXPORT Status Multiply(DimensionHandle first, DimensionOrConstant second, DimensionHandle* out);
  EXPORT Status WithValue(DimensionHandle size, int64_t value, DimensionHandle* out);
  EXPORT Status WithRankAtLeast(ShapeHandle shape, int64_t rank, ShapeHandle* out);
  EXPORT Status WithRankAtMost(ShapeHandle shape, int64_t rank, ShapeHandle* out);
  EXPORT Status MergePrefix(ShapeHandle shape, ShapeHandle prefix, ShapeHandle* shape_out,
                            ShapeHandle* prefix_out);
  EXPORT Status Concatenate(ShapeHandle first, ShapeHandle second, ShapeHandle* out);
  EXPORT Status Subshape(ShapeHandle shape, int64_t start, ShapeHandle* out);
  EXPORT Status Subshape(ShapeHandle shape, int64_t start, int64_t end, ShapeHandle* out);
  EXPORT Status ReplaceDim(ShapeHandle shape, int64_t axis, DimensionHandle size, ShapeHandle* out);
  EXPORT ShapeHandle MakeShape(std::initializer_list<DimensionOrConstant> sizes);
  EXPORT ShapeHandle MakeShape(const std::vector<DimensionHandle>& sizes);
  EXPORT ShapeHandle UnknownShape();
  EXPORT Status Divide(DimensionHandle dividend, DimensionOrConstant divisor, bool evenly,
                       DimensionHandle* out);
  EXPORT Status Min(DimensionHandle first, DimensionOrConstant second, DimensionHandle* out);
  EXPORT Status Max(DimensionHandle first, DimensionOrConstant second, DimensionHandle* out);
  EXPORT bool FullyDefined(ShapeHandle shape);
  EXPORT std::string DebugString(ShapeHandle shape);
  EXPORT std::string DebugString(DimensionHandle size);
  EXPORT Status MakeShapeFromPartialTensorShape(const PartialTensorShape& shape, ShapeHandle* out);
  EXPORT Status MakeShapeFromTensorShape(const TensorShape& shape, ShapeHandle* out);
  EXPORT Status MakeShapeFromShapeTensor(int input, ShapeHandle* out);
  EXPORT Status MakeDimForScalarInput(int input, DimensionHandle* out);
  EXPORT Status input(std::string_view name, std::vector<ShapeHandle>* shapes) const;
  EXPORT Status set_output(std::string_view name, const std::vector<ShapeHandle>& shapes);

  DimensionHandle MakeDim(int64_t size);
  ShapeHandle Keep(const oplink::StaticShape& shape);

  class ShapeManager {
   public:
    std::vector<std::unique_ptr<Shape>> all_shapes_;
    std::vector<std::unique_ptr<Dimension>> all_dims_;  // inline code adds to it
  };

  ShapeManager shape_manager_;
  std::vector<ShapeHandle> inputs_;
  // Inline code asks for an input's value, which is never known, and marks its bit.
  std::vector<const void*> input_tensors_;
  std::vector<uint32_t> requested_input_tensor_;
  oplink::Unused<8> unused_count_of_bits_;
  std::vector<ShapeHandle> outputs_;
  oplink::Unused<168> unused_handle_data_;
  int graph_def_version_ = 0;
  AttrSlice attrs_;
  oplink::Unused<208> unused_names_and_merges_;
};

}  // namespace tensorflow::shape_inference

namespace oplink {

// One run of a shape function.
struct Inference : tensorflow::shape_inference::InferenceContext {
  using InferenceContext::InferenceContext;
  Places inputs, outputs;
};

}  // namespace oplink
