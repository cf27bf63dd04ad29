#include "adapter/op.h"

#include "adapter/callbacks.h"
#include "adapter/guards.h"

namespace oplink {

std::string_view RegisteredName(std::string_view op) {
  for (const Rename* rename = kRenames; rename->theirs; ++rename) {
    if (op == rename->theirs) return rename->ours;
  }
  return kRenames->theirs ? "" : op;
}

using ShapeCallbacks = Callbacks<InferShapes>;

const Op& FindOp(std::string_view name) {
  if (const Op* op = ShapeCallbacks::Find([&](const Op& op) { return name == op.name; }))
    return *op;
  Unsupported("kernels for an op that was defined without it");
}

static void RegisterOp(const tensorflow::OpDefBuilder& from, const HostStatus& status) {
  const tensorflow::OpRegistrationData& data = from.op_reg_data_;
  const std::string_view name = RegisteredName(*data.op_def.name_);
  if (name.empty()) return;
  Op* op = new Op{.name = name, .shape_function = data.shape_inference_fn};
  for (const std::string& spec : from.attrs_) op->attrs.push_back(ReadAttrSpec(spec));
  for (const std::string& spec : from.inputs_) op->inputs.push_back(ArgumentSpec(spec, op->attrs));
  for (const std::string& spec : from.outputs_)
    op->outputs.push_back(ArgumentSpec(spec, op->attrs));
  if (kRunsUpstream) op->guards = GuardsOf(*data.op_def.name_);
  const auto infer_shapes = ShapeCallbacks::Add(op);

  TF_OpDefinitionBuilder* builder = TF_NewOpDefinitionBuilder(op->name.c_str());
  for (const std::string& spec : from.attrs_) TF_OpDefinitionBuilderAddAttr(builder, spec.c_str());
  for (const std::string& spec : from.inputs_)
    TF_OpDefinitionBuilderAddInput(builder, spec.c_str());
  for (const std::string& spec : from.outputs_)
    TF_OpDefinitionBuilderAddOutput(builder, spec.c_str());
  // Some cores set a flag whichever value they are given.
  if (data.op_def.is_commutative_) TF_OpDefinitionBuilderSetIsCommutative(builder, true);
  if (data.op_def.is_aggregate_) TF_OpDefinitionBuilderSetIsAggregate(builder, true);
  if (data.op_def.is_stateful_) TF_OpDefinitionBuilderSetIsStateful(builder, true);
  TF_OpDefinitionBuilderSetShapeInferenceFunction(builder, infer_shapes);
  TF_RegisterOpDefinition(builder, status);
  status.Check();
}

}  // namespace oplink

namespace tensorflow {

OpDef::~OpDef() {}

void OpDef::CopyFrom(const OpDef& other) {
  name_ = std::unique_ptr(new std::string(*other.name_));
  is_commutative_ = other.is_commutative_;
  is_aggregate_ = other.is_aggregate_;
  is_stateful_ = other.is_stateful_;
}

OpDefBuilder::OpDefBuilder(std::string name) {
  op_reg_data_.op_def.name_ = std::unique_ptr(new std::string(std::move(name)));
}

OpDefBuilder& OpDefBuilder::Attr(std::string spec) {
  attrs_.push_back(std::move(spec));
  return *this;
}

OpDefBuilder& OpDefBuilder::Input(std::string spec) {
  inputs_.push_back(std::move(spec));
  return *this;
}

OpDefBuilder& OpDefBuilder::Output(std::string spec) {
  outputs_.push_back(std::move(spec));
  return *this;
}

// The C API takes no description.
OpDefBuilder& OpDefBuilder::Doc(std::string) { return *this; }

OpDefBuilder& OpDefBuilder::SetIsCommutative() {
  op_reg_data_.op_def.is_commutative_ = true;
  return *this;
}

OpDefBuilder& OpDefBuilder::SetIsAggregate() {
  op_reg_data_.op_def.is_aggregate_ = true;
  return *this;
}

OpDefBuilder& OpDefBuilder::SetIsStateful() {
  op_reg_data_.op_def.is_stateful_ = true;
  return *this;
}

OpDefBuilder& OpDefBuilder::SetShapeFn(OpShapeInferenceFn function) {
  op_reg_data_.shape_inference_fn = function;
  return *this;
}

InitOnStartupMarker register_op::OpDefBuilderWrapper::operator()() {
  oplink::Register(*builder_.op_reg_data_.op_def.name_,
                   [&](const oplink::HostStatus& status) { oplink::RegisterOp(builder_, status); });
  return {};
}

}  // namespace tensorflow
