// REGISTER_OP: op definitions.
#pragma once

#include "adapter/signature.h"

namespace tensorflow {

namespace shape_inference {
class InferenceContext;
}
using OpShapeInferenceFn = std::function<Status(shape_inference::InferenceContext*)>;

class OpDef {
 public:
  EXPORT virtual ~OpDef();
  EXPORT void CopyFrom(const OpDef& other);

  oplink::Unused<104> unused_arguments_;
  std::unique_ptr<std::string> name_;
  oplink::Unused<24> unused_description_;
  bool is_commutative_ = false;
  bool is_aggregate_ = false;
  bool is_stateful_ = false;
  oplink::Unused<8> unused_size_;
};

struct OpRegistrationData {
  OpDef op_def;
  OpShapeInferenceFn shape_inference_fn;
  oplink::Unused<200> unused_type_functions;  // empty when they are zero
};

// The op libraries copy and destroy it inline.
class OpDefBuilder {
 public:
  EXPORT explicit OpDefBuilder(std::string name);
  EXPORT OpDefBuilder& Attr(std::string spec);
  EXPORT OpDefBuilder& Input(std::string spec);
  EXPORT OpDefBuilder& Output(std::string spec);
  EXPORT OpDefBuilder& Doc(std::string text);
  EXPORT OpDefBuilder& SetIsCommutative();
  EXPORT OpDefBuilder& SetIsAggregate();
  EXPORT OpDefBuilder& SetIsStateful();
  EXPORT OpDefBuilder& SetShapeFn(OpShapeInferenceFn function);

  OpRegistrationData op_reg_data_;
  std::vector<std::string> attrs_;
  std::vector<std::string> inputs_;
  std::vector<std::string> outputs_;
  std::vector<std::string> control_outputs_;
  std::string doc_;
  std::vector<std::string> errors_;
  bool allow_attr_type_any_ = false;
};

struct InitOnStartupMarker {};

namespace register_op {
class OpDefBuilderWrapper {
 public:
  EXPORT InitOnStartupMarker operator()();

 private:
  OpDefBuilder builder_;
};
}  // namespace register_op

}  // namespace tensorflow

namespace oplink {

struct Guard;

struct Op {
  std::string name;
  std::vector<AttrSpec> attrs;
  std::vector<ArgumentSpec> inputs, outputs;
  tensorflow::OpShapeInferenceFn shape_function;
  std::vector<const Guard*> guards;
};

// A recipe that borrows another's libraries has their ops registered under its own names.
struct Rename {
  const char *theirs, *ours;
};
extern "C" const Rename kRenames[];  // generated for each adapter, and ended by nulls
// Also generated: whether the libraries are those of upstream's wheels, and not a user's own.
extern "C" const bool kRunsUpstream;

// Empty for an op that is not to be registered.
std::string_view RegisteredName(std::string_view op);

// Throws if no op library has defined it.
const Op& FindOp(std::string_view name);
void InferShapes(const Op& op, TF_ShapeInferenceContext* host, TF_Status* status);

}  // namespace oplink
