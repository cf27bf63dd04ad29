// Running an op library's shape function for the core.
#include "base/core.h"
#include "adapter/op.h"
#include "adapter/shape_inference.h"

namespace oplink {

// Where an attribute cannot be read, the shape function fails to get it, and all stays unknown.
// No rank in upstream's ops depends on a number, so those get a stand-in and lose only their sizes.
class ShapeAttrs final : public Attrs {
 public:
  ShapeAttrs(const Op& op, TF_ShapeInferenceContext* host) : op_(op), host_(host) {}
  bool stood_in() const { return stood_in_; }
  bool withheld() const { return withheld_; }

  const Attr& Get(std::string_view name) override {
    Attr& attr = Blank(name);
    if (Read(attr)) return attr;
    if (kRunsUpstream && !attr.is_list && attr.kind <= Attr::kString) {
      stood_in_ = true;
      attr.integer = 1;
      return attr;
    }
    withheld_ = true;
    Fail(TF_NOT_FOUND, "The core gives a shape function no attribute '", name, "'");
  }

  // Negative if it is not known. That of the only list of inputs follows from their number.
  int LengthOf(std::string_view name, int inputs) {
    if (Attr& attr = Blank(name); !attr.is_list && Read(attr)) return int(attr.integer);
    int lists = 0;
    for (const ArgumentSpec& input : op_.inputs) {
      if (input.length_attr.empty()) {
        --inputs;
      } else if (name == input.length_attr) {
        ++lists;
      } else if (Attr& other = Blank(input.length_attr); !other.is_list && Read(other)) {
        inputs -= int(other.integer);
      } else {
        return -1;
      }
    }
    return lists ? inputs / lists : -1;
  }

 private:
  Attr& Blank(std::string_view name) {
    for (const AttrSpec& spec : op_.attrs) {
      if (name != spec.name) continue;
      read_.push_back(std::unique_ptr(new Attr{spec}));
      return *read_.back();
    }
    Fail(TF_NOT_FOUND, "No attr named '", name, "' in NodeDef");
  }

  bool Read(Attr& attr) const {
    const Core& core = HostCore();
    const auto read = [&](auto get, auto& value) {
      return ReadAttrForShapes(host_, get, attr.name, value);
    };
    if (attr.is_list) return attr.kind == Attr::kInt && read(core.get_ints_attr, attr.integers);
    if (attr.kind == Attr::kBool) return read(core.get_bool_attr, attr.boolean);
    if (attr.kind == Attr::kInt) return read(core.get_int_attr, attr.integer);
    if (attr.kind == Attr::kFloat) return read(core.get_float_attr, attr.real);
    if (attr.kind == Attr::kString) return read(core.get_string_attr, attr.text);
    if (attr.kind != Attr::kType) return false;
    const HostStatus status;
    TF_ShapeInferenceContext_GetAttrType(host_, attr.name.c_str(), &attr.type, status);
    return status.ok();
  }

  const Op& op_;
  TF_ShapeInferenceContext* host_;
  std::vector<std::unique_ptr<Attr>> read_;
  bool stood_in_ = false, withheld_ = false;
};

void InferShapes(const Op& op, TF_ShapeInferenceContext* host, TF_Status* status) {
  CallLibrary(op.name, status, [&] {
    const HostShapes shapes(host);
    if (!op.shape_function) return;
    ShapeAttrs attrs(op, host);
    Inference context(&attrs);
    const int inputs = shapes.num_inputs();
    bool lengths_known = true;
    const auto length_of = [&](std::string_view name) {
      const int length = attrs.LengthOf(name, inputs);
      lengths_known &= length >= 0;
      return length;
    };
    context.inputs = Places(op.inputs, length_of);
    context.outputs = Places(op.outputs, length_of);
    if (!lengths_known) return;
    for (int i = 0; i < inputs; ++i) context.inputs_.push_back(context.Keep(shapes.input(i)));
    context.input_tensors_.resize(inputs);
    context.requested_input_tensor_.resize(inputs / 32 + 1);
    context.outputs_.resize(context.outputs.count());
    if (const CoreLayout* layout = HostCore().layout) {
      context.graph_def_version_ = MeasuredMember<int>(host, layout->version_in_inference_context);
    }
    const tensorflow::Status result = op.shape_function(&context);
    if (attrs.withheld()) return;
    // It may have refused what it was not shown.
    if (!result.ok() && (shapes.withheld() || attrs.stood_in())) return;
    ThrowIfError(result);
    for (size_t i = 0; i < context.outputs_.size(); ++i) {
      StaticShape shape = context.outputs_[i].value();
      if (attrs.stood_in()) shape.dims = std::vector(shape.dims.size(), StaticShape::kUnknown);
      shapes.set_output(int(i), shape);
    }
  });
}

}  // namespace oplink
