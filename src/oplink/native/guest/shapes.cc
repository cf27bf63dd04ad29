// Shapes come from the op's own shape function, on a graph in the guest that holds only its node.
// They stay unknown if the host hides an attribute, or if that function fails or does not exist.
#include "adapter/wire.h"
#include "base/core.h"
#include "base/host_shapes.h"
#include "guest/node.h"

namespace oplink::guest {

// The C API gives a shape function only types. The core's own functions give five kinds more.
class ShapeAttrs {
 public:
  explicit ShapeAttrs(TF_ShapeInferenceContext* host) : host_(host) {}

  TF_DataType Type(const char* name) const {
    TF_DataType value;
    TF_ShapeInferenceContext_GetAttrType(host_, name, &value, status_);
    status_.Check();
    return value;
  }
  int64_t Int(const char* name) const { return Get(core_.get_int_attr, name); }

  // As an AttrValue message.
  std::string Value(const GuestAttr& attr) const {
    const std::string_view type = attr.type;
    if (type == "type") return NumberField(kType, Type(attr.name));
    if (type == "int") return NumberField(kInt, Int(attr.name));
    if (type == "bool") return NumberField(kBool, Get(core_.get_bool_attr, attr.name));
    if (type == "string") return BytesField(kString, Get(core_.get_string_attr, attr.name));
    if (type == "float") {
      const float number = Get(core_.get_float_attr, attr.name);
      const char key = kFloat << wire::kKindBits | wire::kFixed32;
      return Cat(std::string_view(&key, 1),
                 std::string_view(reinterpret_cast<const char*>(&number), sizeof number));
    }
    if (type != "list(int)") Fail(TF_UNIMPLEMENTED);
    std::string list;
    for (const int64_t item : Get(core_.get_ints_attr, attr.name)) list += NumberField(kInt, item);
    return BytesField(kList, list);
  }

 private:
  template <class T>
  T Get(Core::GetAttr<T> get, const char* name) const {
    T value = {};
    if (!ReadAttrForShapes(host_, get, name, value)) Fail(TF_UNIMPLEMENTED);
    return value;
  }

  TF_ShapeInferenceContext* host_;
  const Core& core_ = HostCore();
  HostStatus status_;
};

static std::string AttrField(std::string_view name, std::string_view value) {
  return BytesField(kNodeAttr, Cat(BytesField(kKey, name), BytesField(kValue, value)));
}

static std::string Placeholder(std::string_view name, int type, const StaticShape& shape) {
  std::string dims = shape.rank_known ? "" : NumberField(kUnknownRank, true);
  for (const int64_t size : shape.dims) dims += BytesField(kDim, NumberField(kDimSize, size));
  return Cat(BytesField(kNodeName, name), BytesField(kNodeOp, "Placeholder"),
             AttrField("dtype", NumberField(kType, type)),
             AttrField("shape", BytesField(kShape, dims)));
}

static std::string GraphDefOf(const GuestOp& op, const HostShapes& shapes,
                              const ShapeAttrs& attrs) {
  enum GraphField { kNode = 1, kVersions = 4, kProducer = 1 };
  constexpr int kProducerOf115 = 134;  // in a graph of version 0, a scalar shape means any shape
  std::string graph = BytesField(kVersions, NumberField(kProducer, kProducerOf115));
  std::string node = Cat(BytesField(kNodeName, "op"), BytesField(kNodeOp, op.name));
  for (const GuestAttr* attr = op.attrs; attr->name; ++attr) {
    node += AttrField(attr->name, attrs.Value(*attr));
  }
  int index = 0;
  for (const GuestArgument* input = op.inputs; input->spec; ++input) {
    const int type = input->type ? input->type : attrs.Type(input->type_attr);
    for (int64_t left = *input->number_attr ? attrs.Int(input->number_attr) : 1; left > 0; --left) {
      const std::string name = Cat("input", index);
      graph += BytesField(kNode, Placeholder(name, type, shapes.input(index++)));
      node += BytesField(kNodeInput, name);
    }
  }
  return graph += BytesField(kNode, node);
}

static void InferShapes(GuestLibrary& library, const GuestOp& op, TF_ShapeInferenceContext* host) {
  if (!op.outputs->spec) return;
  const HostShapes shapes(host);
  const std::string message = GraphDefOf(op, shapes, ShapeAttrs(host));
  Load(library);
  const GuestStatus status;
  const Owned<Graph, &Api::TF_DeleteGraph> graph(api.TF_NewGraph());
  const Owned<ImportOptions, &Api::TF_DeleteImportGraphDefOptions> options(
      api.TF_NewImportGraphDefOptions());
  const TF_Buffer buffer = {message.data(), message.size()};
  api.TF_GraphImportGraphDef(graph, &buffer, options, status);
  status.Check();
  Node* node = api.TF_GraphOperationByName(graph, "op");
  for (int i = 0; i < api.TF_OperationNumOutputs(node); ++i) {
    const int rank = api.TF_GraphGetTensorNumDims(graph, {node, i}, status);
    if (rank < 0) continue;
    const StaticShape shape{true, std::vector<int64_t>(rank)};
    api.TF_GraphGetTensorShape(graph, {node, i}, shape.dims.data(), rank, status);
    status.Check();
    shapes.set_output(i, shape);
  }
}

FOR_FRONTS void oplink_guest_infer_shapes(GuestLibrary* library, int op,
                                          TF_ShapeInferenceContext* host) {
  // The function may have refused what it was not shown. A true fault comes again from the kernel.
  const HostStatus ignored;
  Guarded("A shape function", ignored, [&] { InferShapes(*library, library->ops[op], host); });
}

}  // namespace oplink::guest
