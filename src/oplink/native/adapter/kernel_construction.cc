// Making a kernel.
#include "adapter/op_kernel.h"
#include "adapter/wire.h"
#include "base/core.h"

namespace oplink {

static std::vector<std::string> ReadHostTexts(TF_OpKernelConstruction* host, const char* name,
                                              int count, int bytes, const HostStatus& status) {
  const std::vector<char*> starts(count);
  const std::vector<size_t> sizes(count);
  const std::vector<char> storage(bytes);
  TF_OpKernelConstruction_GetAttrStringList(host, name, starts.data(), sizes.data(), count,
                                            storage.data(), bytes, status);
  std::vector<std::string> texts;
  for (int i = 0; i < count; ++i) texts.push_back(std::string_view(starts[i], sizes[i]));
  return texts;
}

// The C API's own function refuses a shape with an unknown size, so the node's message is read.
static StaticShape ReadHostShape(TF_OpKernelConstruction* host, std::string_view name,
                                 const HostStatus& status) {
  enum {
    kAttrOfNode = 5,
    kKeyOfAttr = 1,
    kValueOfAttr = 2,
    kShapeOfValue = 7,
    kDimOfShape = 2,
    kUnknownRankOfShape = 3,
    kSizeOfDim = 1
  };
  TF_Buffer* buffer = HostCore().get_node_def(host, status);
  status.Check();
  const std::string node = std::string_view(buffer->data, buffer->length);
  TF_DeleteBuffer(buffer);
  std::string_view message;
  wire::ReadFields(node, [&](uint64_t field, uint64_t, std::string_view attr) {
    if (field != kAttrOfNode || wire::Last(attr, kKeyOfAttr).bytes != name) return;
    message = wire::Last(wire::Last(attr, kValueOfAttr).bytes, kShapeOfValue).bytes;
  });
  StaticShape shape{!wire::Last(message, kUnknownRankOfShape).number, {}};
  wire::ReadFields(message, [&](uint64_t field, uint64_t, std::string_view dim) {
    if (field == kDimOfShape) shape.dims.push_back(wire::Last(dim, kSizeOfDim).number);
  });
  return shape;
}

// One that the C API cannot give is of the kind kOther, and fails the kernel that asks for it.
static Attr ReadHostAttr(TF_OpKernelConstruction* host, const AttrSpec& spec) {
  const HostStatus status;
  const char* name = spec.name.c_str();
  int32_t count = -1, total = -1;
  TF_OpKernelConstruction_GetAttrSize(host, name, &count, &total, status);
  status.Check();
  const int bytes = std::max(total, 0);
  const auto read = [&](auto get_one, auto& one, auto get_list, auto& list) {
    if (!spec.is_list) return get_one(host, name, &one, status);
    list.resize(std::max(count, 0));
    get_list(host, name, list.data(), int(list.size()), status);
  };
  Attr attr{spec};
  if (spec.kind == Attr::kBool) {
    read(TF_OpKernelConstruction_GetAttrBool, attr.boolean, TF_OpKernelConstruction_GetAttrBoolList,
         attr.booleans);
  } else if (spec.kind == Attr::kInt) {
    read(TF_OpKernelConstruction_GetAttrInt64, attr.integer,
         TF_OpKernelConstruction_GetAttrInt64List, attr.integers);
  } else if (spec.kind == Attr::kFloat) {
    read(TF_OpKernelConstruction_GetAttrFloat, attr.real, TF_OpKernelConstruction_GetAttrFloatList,
         attr.reals);
  } else if (spec.kind == Attr::kType) {
    read(TF_OpKernelConstruction_GetAttrType, attr.type, TF_OpKernelConstruction_GetAttrTypeList,
         attr.types);
  } else if (spec.kind == Attr::kString && spec.is_list) {
    attr.texts = ReadHostTexts(host, name, std::max(count, 0), bytes, status);
  } else if (spec.kind == Attr::kString) {
    attr.text.resize(bytes);
    TF_OpKernelConstruction_GetAttrString(host, name, attr.text.data(), bytes, status);
  } else if (spec.kind == Attr::kShape && !spec.is_list && HostCore().get_node_def) {
    attr.shape = ReadHostShape(host, name, status);
  } else {
    attr.kind = Attr::kOther;
  }
  status.Check();
  return attr;
}

// The C API gives attributes only now, and SentencePiece asks for its model when it first runs.
Node::Node(const Op& op, TF_OpKernelConstruction* host) : op(op) {
  const TF_StringView name = TF_OpKernelConstruction_GetName(host);
  name_ = std::string_view(name.data, name.len);
  properties.node_def.unused_vtable_ = this;
  properties.node_def.name_ = &name_;
  properties.node_def.op_ = &op.name;
  for (const AttrSpec& spec : op.attrs) attrs_.push_back(ReadHostAttr(host, spec));
  const auto length_of = [&](std::string_view name) {
    const Attr& attr = Get(name);
    return int(attr.is_list ? attr.types.size() : attr.integer);
  };
  inputs = Places(op.inputs, length_of);
  outputs = Places(op.outputs, length_of);
  inputs.ReadTypes(*this, properties.input_types);
  outputs.ReadTypes(*this, properties.output_types);
  properties.input_types_slice = properties.input_types.span();
  properties.output_types_slice = properties.output_types.span();
}

struct Construction : tensorflow::OpKernelConstruction {
  TF_OpKernelConstruction* host;
};

void Node::MakeKernel(TF_OpKernelConstruction* host,
                      tensorflow::kernel_factory::OpKernelFactory& factory) {
  tensorflow::Status result;
  Construction construction{{}, host};
  construction.device_ = &device_;
  construction.resource_mgr_ = &resource_manager;
  construction.props_.pointer_ = &properties;
  construction.status_ = &result;
  // For any other core, the build refuses a library that asks for it.
  if (const CoreLayout* layout = HostCore().layout) {
    construction.graph_def_version_ = MeasuredMember<int>(host, layout->version_in_construction);
  }
  kernel = std::unique_ptr(factory.Create(&construction));
  ThrowIfError(result);
}

tensorflow::Status Node::MatchSignature(tensorflow::DataTypeSlice inputs,
                                        tensorflow::DataTypeSlice outputs) const {
  const auto signature = [](tensorflow::DataTypeSlice from, tensorflow::DataTypeSlice to) {
    return Cat(DataTypeSliceString(from), "->", DataTypeSliceString(to));
  };
  const std::string own = signature(properties.input_types_slice, properties.output_types_slice);
  const std::string expected = signature(inputs, outputs);
  if (std::string_view(own) == expected) return {};
  return Error(TF_INVALID_ARGUMENT, "Signature mismatch, have: ", own, " expected: ", expected);
}

static Node& NodeOf(const std::shared_ptr<const tensorflow::NodeProperties>& properties) {
  return static_cast<Node&>(properties.pointer_->node_def.attrs());
}

static tensorflow::Status ReadRange(const Places& places, std::string_view name, int* start,
                                    int* stop) {
  return AsStatus([&] {
    *start = places.Of(name).start;
    *stop = places.Of(name).stop;
  });
}

const Attr& Node::Get(std::string_view name) {
  for (const Attr& attr : attrs_) {
    if (name == attr.name) return attr;
  }
  Fail(TF_NOT_FOUND, "No attr named '", name, "' in NodeDef ", name_, " of ", op.name);
}

}  // namespace oplink

namespace tensorflow {

bool OpKernelConstruction::HasAttr(std::string_view name) const {
  TF_OpKernelConstruction* host = static_cast<const oplink::Construction*>(this)->host;
  return TF_OpKernelConstruction_HasAttr(host, std::string(name).c_str(), oplink::HostStatus());
}

Status OpKernelConstruction::MatchSignature(DataTypeSlice inputs, DataTypeSlice outputs) {
  return oplink::NodeOf(props_).MatchSignature(inputs, outputs);
}

Status OpKernelConstruction::allocate_temp(DataType dtype, const TensorShape& shape,
                                           Tensor* tensor) {
  *tensor = Tensor(dtype, shape);
  return {};
}

void OpKernelConstruction::SetStatus(const Status& status) { status_->Update(status); }
void OpKernelConstruction::CtxFailure(const Status& status) { SetStatus(status); }
void OpKernelConstruction::CtxFailure(const char*, int, const Status& status) { SetStatus(status); }
void OpKernelConstruction::CtxFailureWithWarning(const char*, int, const Status& status) {
  SetStatus(status);
}

OpKernel::OpKernel(OpKernelConstruction* context)
    : props_(context->props_),
      name_view_(*props_.pointer_->node_def.name_),
      type_string_view_(*props_.pointer_->node_def.op_),
      graph_def_version_(context->graph_def_version_) {}

OpKernel::~OpKernel() {}

Status OpKernel::InputRange(std::string_view name, int* start, int* stop) const {
  return oplink::ReadRange(oplink::NodeOf(props_).inputs, name, start, stop);
}

Status OpKernel::OutputRange(std::string_view name, int* start, int* stop) const {
  return oplink::ReadRange(oplink::NodeOf(props_).outputs, name, start, stop);
}

std::string OpKernel::TraceString(const OpKernelContext&, bool) const {
  return oplink::Cat(name_view_, ":", type_string_view_);
}

}  // namespace tensorflow
