#include "adapter/attrs.h"

#include "adapter/tensor_shape.h"

namespace oplink {

enum class Count { kOne, kList };

static tensorflow::Status ReadAttr(const tensorflow::AttrSlice& attrs, std::string_view name,
                                   Attr::Kind kind, Count count, const auto& read) {
  return AsStatus([&] {
    const Attr& attr = attrs.attrs_->Get(name);
    if (attr.kind == Attr::kOther) Unsupported(Cat("the attribute '", name, "' on this core"));
    if (attr.kind != kind || attr.is_list != (count == Count::kList)) {
      Fail(TF_INVALID_ARGUMENT, "Attr '", name, "' is not of the expected type");
    }
    read(attr);
  });
}

static int32_t Narrowed(std::string_view name, int64_t value) {
  if (value == int32_t(value)) return int32_t(value);
  Fail(TF_INVALID_ARGUMENT, "Attr ", name, " has value ", value, " out of range for an int32");
}

// MSVC's std::vector<bool>.
struct Bits {
  void push_back(bool bit) {
    if (size % 32 == 0) words.push_back(0);
    words.back() = (words.back() & ~(1u << size % 32)) | uint32_t(bit) << size % 32;
    ++size;
  }

  std::vector<uint32_t> words;
  size_t size;
};

}  // namespace oplink

namespace tensorflow {

class tstring;
using oplink::Attr;
using oplink::ReadAttr;
using enum oplink::Count;

AttrSlice::AttrSlice(const NodeDef& node) : ndef_(&node), attrs_(&node.attrs()) {}

EXPORT Status GetNodeAttr(const AttrSlice& attrs, std::string_view name, bool* value) {
  return ReadAttr(attrs, name, Attr::kBool, kOne, [&](const Attr& attr) { *value = attr.boolean; });
}

EXPORT Status GetNodeAttr(const AttrSlice& attrs, std::string_view name, int32_t* value) {
  return ReadAttr(attrs, name, Attr::kInt, kOne,
                  [&](const Attr& attr) { *value = oplink::Narrowed(name, attr.integer); });
}

EXPORT Status GetNodeAttr(const AttrSlice& attrs, std::string_view name, int64_t* value) {
  return ReadAttr(attrs, name, Attr::kInt, kOne, [&](const Attr& attr) { *value = attr.integer; });
}

EXPORT Status GetNodeAttr(const AttrSlice& attrs, std::string_view name, float* value) {
  return ReadAttr(attrs, name, Attr::kFloat, kOne, [&](const Attr& attr) { *value = attr.real; });
}

EXPORT Status GetNodeAttr(const AttrSlice& attrs, std::string_view name, std::string* value) {
  return ReadAttr(attrs, name, Attr::kString, kOne, [&](const Attr& attr) { *value = attr.text; });
}

EXPORT Status GetNodeAttr(const AttrSlice& attrs, std::string_view name, tstring* value) {
  return ReadAttr(attrs, name, Attr::kString, kOne, [&](const Attr& attr) {
    reinterpret_cast<oplink::TString*>(value)->assign(attr.text);
  });
}

EXPORT Status GetNodeAttr(const AttrSlice& attrs, std::string_view name, DataType* value) {
  return ReadAttr(attrs, name, Attr::kType, kOne,
                  [&](const Attr& attr) { *value = DataType(attr.type); });
}

EXPORT Status GetNodeAttr(const AttrSlice& attrs, std::string_view name,
                          PartialTensorShape* value) {
  return ReadAttr(attrs, name, Attr::kShape, kOne,
                  [&](const Attr& attr) { *value = PartialTensorShape(attr.shape); });
}

EXPORT Status GetNodeAttr(const AttrSlice& attrs, std::string_view name, TensorShape* value) {
  return ReadAttr(attrs, name, Attr::kShape, kOne, [&](const Attr& attr) {
    if (!PartialTensorShape(attr.shape).AsTensorShape(value)) {
      oplink::Fail(TF_INVALID_ARGUMENT, "Attr '", name, "' is not a fully defined shape");
    }
  });
}

EXPORT Status GetNodeAttr(const AttrSlice& attrs, std::string_view name, std::vector<bool>* value) {
  return ReadAttr(attrs, name, Attr::kBool, kList, [&](const Attr& attr) {
    for (const bool one : attr.booleans) reinterpret_cast<oplink::Bits*>(value)->push_back(one);
  });
}

EXPORT Status GetNodeAttr(const AttrSlice& attrs, std::string_view name,
                          std::vector<int32_t>* value) {
  return ReadAttr(attrs, name, Attr::kInt, kList, [&](const Attr& attr) {
    for (const int64_t one : attr.integers) value->push_back(oplink::Narrowed(name, one));
  });
}

EXPORT Status GetNodeAttr(const AttrSlice& attrs, std::string_view name,
                          std::vector<int64_t>* value) {
  return ReadAttr(attrs, name, Attr::kInt, kList, [&](const Attr& attr) {
    for (const int64_t one : attr.integers) value->push_back(one);
  });
}

EXPORT Status GetNodeAttr(const AttrSlice& attrs, std::string_view name,
                          std::vector<float>* value) {
  return ReadAttr(attrs, name, Attr::kFloat, kList, [&](const Attr& attr) {
    for (const float one : attr.reals) value->push_back(one);
  });
}

EXPORT Status GetNodeAttr(const AttrSlice& attrs, std::string_view name,
                          std::vector<std::string>* value) {
  return ReadAttr(attrs, name, Attr::kString, kList, [&](const Attr& attr) {
    for (const std::string& one : attr.texts) value->push_back(one);
  });
}

EXPORT Status GetNodeAttr(const AttrSlice& attrs, std::string_view name,
                          std::vector<DataType>* value) {
  return ReadAttr(attrs, name, Attr::kType, kList, [&](const Attr& attr) {
    for (const TF_DataType one : attr.types) value->push_back(DataType(one));
  });
}

EXPORT Status GetNodeAttr(const AttrSlice& attrs, std::string_view name, DataTypeVector* value) {
  return ReadAttr(attrs, name, Attr::kType, kList, [&](const Attr& attr) {
    const DataTypeVector before(value->size(), [&](int i) { return (*value)[i]; });
    const int kept = int(before.size());
    value->assign(kept + attr.types.size(),
                  [&](int i) { return i < kept ? before[i] : DataType(attr.types[i - kept]); });
  });
}

}  // namespace tensorflow
