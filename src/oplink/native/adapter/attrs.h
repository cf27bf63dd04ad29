// A node's attributes.
#pragma once

#include "adapter/status.h"
#include "base/host_shapes.h"

namespace oplink {

// What an op's definition says of an attribute.
struct AttrSpec {
  enum Kind { kBool, kInt, kFloat, kString, kType, kShape, kOther };
  std::string name;
  Kind kind;
  bool is_list;
};

struct Attr : AttrSpec {
  bool boolean = false;
  int64_t integer = 0;
  float real = 0;
  std::string text;
  TF_DataType type = {};
  StaticShape shape;
  std::vector<bool> booleans;
  std::vector<int64_t> integers;
  std::vector<float> reals;
  std::vector<std::string> texts;
  std::vector<TF_DataType> types;
};

class Attrs {
 public:
  // Throws if there is none. The result lives as long as this does.
  virtual const Attr& Get(std::string_view name) = 0;
};

}  // namespace oplink

namespace tensorflow {

class NodeDef {
 public:
  // The adapter's pointer stands where protobuf's vtable would, which nothing calls.
  oplink::Attrs* unused_vtable_ = nullptr;
  oplink::Unused<176> unused_inputs_and_attrs_;
  const std::string* name_ = nullptr;
  const std::string* op_ = nullptr;
  oplink::Unused<32> unused_rest_;

  oplink::Attrs& attrs() const { return *unused_vtable_; }
};

class AttrSlice {
 public:
  EXPORT AttrSlice(const NodeDef& node);
  explicit AttrSlice(oplink::Attrs* attrs) : attrs_(attrs) {}

  const NodeDef* ndef_ = nullptr;
  oplink::Attrs* attrs_;
};

}  // namespace tensorflow
