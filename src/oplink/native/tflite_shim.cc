// The functions of tflite::shim that tensorflow-text imports and TF Java's cores do not export,
// written from their declarations in the wheel's headers. The DLL forwards every other symbol to
// the core, so an op library can import it in the core's place.
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "tensorflow/core/framework/node_def_util.h"
#include "tensorflow/lite/kernels/shim/tf_op_shim.h"

namespace tf = tensorflow;

// No core exports absl::Status's out-of-line half, and each op library has a private copy. A
// status crosses between copies safely: it is one counted allocation on the shared CRT heap.
namespace absl {
ABSL_NAMESPACE_BEGIN

Status::Status(StatusCode code, string_view message) : rep_(CodeToInlinedRep(code)) {
  if (code != StatusCode::kOk) {
    rep_ = PointerToRep(new status_internal::StatusRep(code, std::string(message), nullptr));
  }
}

StatusCode Status::code() const {
  return IsInlined(rep_) ? InlinedRepToCode(rep_) : RepToPointer(rep_)->code;
}

void Status::UnrefNonInlined(uintptr_t rep) {
  status_internal::StatusRep* shared = RepToPointer(rep);
  if (shared->ref.fetch_sub(1, std::memory_order_acq_rel) == 1) delete shared;
}

// Reached only for a long payload on a status, and tensorflow-text attaches none. Its nodes would
// belong to the op library's copy of absl, which alone knows how to free them.
void Cord::DestroyCordSlow() {}

void internal_statusor::Helper::HandleInvalidStatusCtorArg(Status* status) {
  *status = Status(StatusCode::kInternal, "StatusOr was given OK in place of a value");
}

ABSL_NAMESPACE_END
}  // namespace absl

// AttrValue::s() names this for an attribute that is no string, and is never called for one. The
// headers do not declare it as imported, so the core's cannot be linked.
namespace google { namespace protobuf { namespace internal {
ExplicitlyConstructed<std::string> fixed_address_empty_string;
}}}

namespace oplink {

using tflite::shim::AttrValue;
using tflite::shim::TensorView;

absl::Status Error(absl::StatusCode code, const std::string& message) {
  return absl::Status(code, message);
}

absl::Status CheckIndex(const char* what, int index, int count) {
  if (index >= 0 && index < count) return absl::OkStatus();
  return Error(absl::StatusCode::kOutOfRange, std::string("The op has ") + std::to_string(count) +
                                                  " " + what + ", and none with the index " +
                                                  std::to_string(index));
}

// Borrows a tensor's data, which the kernel's context keeps alive, and owns the dimensions. The
// op library deletes it through the virtual destructor.
class View final : public TensorView {
 public:
  template <typename Element>
  View(const tf::Tensor& tensor, const Element& element)
      : TensorView({}, tensor.data(), tensor.NumElements() * sizeof(Element), element) {
    for (int axis = 0; axis < tensor.dims(); ++axis) {
      dimensions_.push_back(static_cast<int>(tensor.dim_size(axis)));
    }
    shape_ = absl::MakeSpan(dimensions_);
  }
  View(const View&) = delete;
  View& operator=(const View&) = delete;

 private:
  std::vector<int> dimensions_;
};

template <typename Viewed>
absl::StatusOr<std::unique_ptr<Viewed>> ViewOf(const tf::Tensor& tensor) {
  const auto as = [&](auto element) { return std::unique_ptr<Viewed>(new View(tensor, element)); };
  switch (tensor.dtype()) {
    case tf::DT_BOOL: return as(bool{});
    case tf::DT_UINT8: return as(uint8_t{});
    case tf::DT_UINT64: return as(uint64_t{});
    case tf::DT_INT8: return as(int8_t{});
    case tf::DT_INT16: return as(int16_t{});
    case tf::DT_INT32: return as(int32_t{});
    case tf::DT_INT64: return as(int64_t{});
    case tf::DT_FLOAT: return as(float{});
    case tf::DT_DOUBLE: return as(double{});
    case tf::DT_STRING: return as(tf::tstring{});
    default:
      return Error(absl::StatusCode::kUnimplemented,
                   "tflite::shim cannot view a tensor of type " + tf::DataTypeString(tensor.dtype()));
  }
}

// A string attribute stays in the node, which outlives the kernel's construction.
absl::StatusOr<AttrValue> Attribute(const tf::AttrValue* value, const std::string& name) {
  if (!value) return Error(absl::StatusCode::kInvalidArgument, "The op has no attribute " + name);
  switch (value->value_case()) {
    case tf::AttrValue::kB: return AttrValue(value->b());
    case tf::AttrValue::kI: return AttrValue(int64_t{value->i()});
    case tf::AttrValue::kF: return AttrValue(value->f());
    case tf::AttrValue::kS: return AttrValue(absl::string_view(value->s()));
    default:
      return Error(absl::StatusCode::kInvalidArgument,
                   "The attribute " + name + " is not a bool, int, float or string");
  }
}

}  // namespace oplink

namespace tflite {
namespace shim {

// The two families of status codes share their numbers.
tf::Status FromAbslStatus(const absl::Status& status) {
  if (status.ok()) return tf::Status();
  return tf::Status(static_cast<tf::error::Code>(status.code()), status.message());
}

absl::Status ToAbslStatus(const tf::Status& status) {
  if (status.ok()) return absl::OkStatus();
  return oplink::Error(static_cast<absl::StatusCode>(status.code()), status.error_message());
}

int Shape::Dim(const int index) const {
  const bool known = has_value_ && index >= 0 && index < static_cast<int>(value_.size());
  return known ? value_[index] : kUnknownDim;
}

int Shape::AddDims(const int left, const int right) {
  return left == kUnknownDim || right == kUnknownDim ? kUnknownDim : left + right;
}

bool Shape::Compatible(const Shape& other) const {
  if (!has_value_ || !other.has_value_) return true;
  if (value_.size() != other.value_.size()) return false;
  for (size_t axis = 0; axis < value_.size(); ++axis) {
    const int mine = value_[axis], theirs = other.value_[axis];
    if (mine != theirs && mine != kUnknownDim && theirs != kUnknownDim) return false;
  }
  return true;
}

std::string Shape::ToString() const {
  if (!has_value_) return "?";
  std::string text;
  for (const int size : value_) {
    text += (text.empty() ? "" : " ") + (size == kUnknownDim ? "?" : std::to_string(size));
  }
  return "[" + text + "]";
}

TfInitContext::TfInitContext(const tf::OpKernelConstruction* context) : context_(context) {}

absl::StatusOr<AttrValue> TfInitContext::GetAttr(const std::string& name) const {
  return oplink::Attribute(tf::AttrSlice(context_->def()).Find(name), name);
}

TfInvokeContext::TfInvokeContext(tf::OpKernelContext* context) : context_(context) {}

ConstTensorViewOr TfInvokeContext::GetInput(const int index) const {
  absl::Status status = oplink::CheckIndex("inputs", index, context_->num_inputs());
  if (!status.ok()) return status;
  return oplink::ViewOf<const TensorView>(context_->input(index));
}

TensorViewOr TfInvokeContext::GetOutput(const int index, const Shape& shape) const {
  absl::Status status = oplink::CheckIndex("outputs", index, context_->num_outputs());
  if (!status.ok()) return status;
  if (!shape.has_value()) {
    return oplink::Error(absl::StatusCode::kInvalidArgument, "An output needs a known shape");
  }
  tf::TensorShape sizes;
  tf::Tensor* output = nullptr;
  status = ToAbslStatus(tf::TensorShapeUtils::MakeShape(shape->data(), shape->size(), &sizes));
  if (status.ok()) status = ToAbslStatus(context_->allocate_output(index, sizes, &output));
  if (!status.ok()) return status;
  return oplink::ViewOf<TensorView>(*output);
}

TfShapeInferenceContext::TfShapeInferenceContext(tf::shape_inference::InferenceContext* context)
    : context_(context) {}

ShapeOr TfShapeInferenceContext::GetInputShape(const int index) const {
  absl::Status status = oplink::CheckIndex("inputs", index, context_->num_inputs());
  if (!status.ok()) return status;
  const auto handle = context_->input(index);
  if (!context_->RankKnown(handle)) return Shape();
  std::vector<int> sizes;
  for (int axis = 0; axis < context_->Rank(handle); ++axis) {
    sizes.push_back(static_cast<int>(context_->Value(context_->Dim(handle, axis))));
  }
  return Shape(std::move(sizes));
}

absl::Status TfShapeInferenceContext::SetOutputShape(const int index, const Shape& shape) {
  absl::Status status = oplink::CheckIndex("outputs", index, context_->num_outputs());
  if (!status.ok()) return status;
  std::vector<tf::shape_inference::DimensionHandle> sizes;
  for (const int size : *shape) sizes.push_back(context_->MakeDim(size));
  context_->set_output(index,
                       shape.has_value() ? context_->MakeShape(sizes) : context_->UnknownShape());
  return absl::OkStatus();
}

absl::StatusOr<AttrValue> TfShapeInferenceContext::GetAttr(const std::string& name) const {
  return oplink::Attribute(context_->GetAttr(name), name);
}

int TfInvokeContext::NumInputs() const { return context_->num_inputs(); }
int TfInvokeContext::NumOutputs() const { return context_->num_outputs(); }
int TfShapeInferenceContext::NumInputs() const { return context_->num_inputs(); }
int TfShapeInferenceContext::NumOutputs() const { return context_->num_outputs(); }

}  // namespace shim
}  // namespace tflite
