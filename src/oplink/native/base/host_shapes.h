// Static shapes, as the core's shape inference gives and takes them.
#pragma once

#include "base/host.h"

namespace oplink {

struct StaticShape {
  static constexpr int64_t kUnknown = -1;
  bool rank_known = false;
  std::vector<int64_t> dims;
};

// The C API of the older cores refuses every input and output but the first. Those shapes are
// then unknown, which is never wrong.
class HostShapes {
 public:
  explicit HostShapes(TF_ShapeInferenceContext* context) : context_(context) {
    TF_ShapeInferenceContextSetUnknownShape(context_, status_);
  }

  TF_ShapeInferenceContext* context() const { return context_; }
  int num_inputs() const { return int(TF_ShapeInferenceContextNumInputs(context_)); }

  StaticShape input(int index) const {
    const Handle handle(TF_NewShapeHandle());
    TF_ShapeInferenceContextGetInput(context_, index, handle, status_);
    withheld_ |= !status_.ok();
    const int64_t rank = status_.ok() ? TF_ShapeInferenceContextRank(context_, handle) : -1;
    StaticShape shape{rank >= 0, std::vector<int64_t>(std::max<int64_t>(rank, 0))};
    TF_DimensionHandle* dimension = TF_NewDimensionHandle();
    for (int64_t axis = 0; axis < rank; ++axis) {
      TF_ShapeInferenceContextDim(context_, handle, axis, dimension);
      shape.dims[axis] = TF_DimensionHandleValue(dimension);
    }
    TF_DeleteDimensionHandle(dimension);
    return shape;
  }

  // Whether an input's shape was unknown only because the core would not give it.
  bool withheld() const { return withheld_; }

  // Every output starts unknown.
  void set_output(int index, const StaticShape& shape) const {
    if (!shape.rank_known) return;
    const Handle whole(TF_ShapeInferenceContextScalar(context_));
    for (const int64_t size : shape.dims) {
      const Handle next(TF_ShapeInferenceContextVectorFromSize(context_, size_t(size)));
      TF_SetStatus(status_, TF_OK, "");
      TF_ShapeInferenceContextConcatenateShapes(context_, whole, next, whole, status_);
    }
    TF_ShapeInferenceContextSetOutput(context_, index, whole, status_);
  }

 private:
  struct Handle {
    explicit Handle(TF_ShapeHandle* owned) : handle(owned) {}
    Handle(const Handle&) = delete;
    ~Handle() { TF_DeleteShapeHandle(handle); }
    operator TF_ShapeHandle*() const { return handle; }
    TF_ShapeHandle* handle;
  };

  TF_ShapeInferenceContext* context_;
  HostStatus status_;
  mutable bool withheld_ = false;
};

}  // namespace oplink
