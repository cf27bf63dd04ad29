#include "guest/node.h"

#include "adapter/wire.h"

namespace oplink::guest {

std::string NumberField(int field, uint64_t number) {
  std::string message;
  wire::WriteVarint(message, field << wire::kKindBits | wire::kVarint);
  wire::WriteVarint(message, number);
  return message;
}

std::string BytesField(int field, std::string_view bytes) {
  std::string message;
  wire::WriteVarint(message, field << wire::kKindBits | wire::kBytes);
  wire::WriteVarint(message, bytes.size());
  return message += bytes;
}

static void Read(std::string_view message, const auto& visit) {
  if (!wire::ReadFields(message, visit)) Fail(TF_INTERNAL, "The node's definition cannot be read");
}

NodeAttr::NodeAttr(std::string_view name, std::string_view value) : name_(name) {
  if (value.empty()) Fail(TF_INVALID_ARGUMENT, "The attribute ", name, " has no value");
  Read(value, [&](uint64_t field, uint64_t number, std::string_view bytes) {
    is_list_ = field == kList;
    if (!is_list_) return Add(field, number, bytes);
    Read(bytes, [&](uint64_t kind, uint64_t item, std::string_view packed) {
      if (kind != kInt && kind != kBool && kind != kType) return Add(kind, item, packed);
      while (wire::ReadVarint(packed, item)) Add(kind, item, {});
    });
  });
}

void NodeAttr::Add(uint64_t field, uint64_t number, std::string_view bytes) {
  if (field > kShape) Fail(TF_UNIMPLEMENTED, "The attribute ", name_, " cannot cross to a guest");
  kind_ = AttrValueField(field);
  if (field == kString) {
    texts_.push_back(bytes);
  } else if (field == kFloat) {
    floats_.resize(bytes.size() / sizeof(float));
    memcpy(floats_.data(), bytes.data(), floats_.size() * sizeof(float));
  } else if (field == kShape) {
    std::vector<int64_t> dims;
    Read(bytes, [&](uint64_t part, uint64_t, std::string_view dim) {
      if (part == kDim) dims.push_back(int64_t(wire::Last(dim, kDimSize).number));
    });
    numbers_.push_back(wire::Last(bytes, kUnknownRank).number ? -1 : int64_t(dims.size()));
    shapes_.push_back(std::move(dims));
  } else {
    numbers_.push_back(int64_t(number));
  }
}

void NodeAttr::SetOn(Operation* op, const GuestStatus& status) const {
  if (is_list_) return SetListOn(op, status);
  const char* name = name_.c_str();
  if (kind_ == kString) api.TFE_OpSetAttrString(op, name, texts_[0].data(), texts_[0].size());
  if (kind_ == kInt) api.TFE_OpSetAttrInt(op, name, numbers_[0]);
  if (kind_ == kFloat) api.TFE_OpSetAttrFloat(op, name, floats_[0]);
  if (kind_ == kBool) api.TFE_OpSetAttrBool(op, name, uint8_t(numbers_[0]));
  if (kind_ == kType) api.TFE_OpSetAttrType(op, name, TF_DataType(numbers_[0]));
  if (kind_ == kShape) {
    api.TFE_OpSetAttrShape(op, name, shapes_[0].data(), int(numbers_[0]), status);
    status.Check();
  }
}

template <class T>
static std::vector<T> Map(const auto& items, const auto& convert) {
  std::vector<T> results;
  results.reserve(items.size());
  for (const auto& item : items) results.push_back(T(convert(item)));
  return results;
}

void NodeAttr::SetListOn(Operation* op, const GuestStatus& status) const {
  const auto same = [](int64_t number) { return number; };
  const auto data = [](const auto& items) { return items.data(); };
  const char* name = name_.c_str();
  const int count = int(numbers_.size() + floats_.size() + texts_.size());
  if (kind_ == kString) {
    const auto sizes = Map<size_t>(texts_, [](const std::string& text) { return text.size(); });
    api.TFE_OpSetAttrStringList(op, name, Map<const void*>(texts_, data).data(), sizes.data(),
                                count);
  }
  if (kind_ == kInt) api.TFE_OpSetAttrIntList(op, name, numbers_.data(), count);
  if (kind_ == kFloat) api.TFE_OpSetAttrFloatList(op, name, floats_.data(), count);
  if (kind_ == kBool) {
    api.TFE_OpSetAttrBoolList(op, name, Map<uint8_t>(numbers_, same).data(), count);
  }
  if (kind_ == kType) {
    api.TFE_OpSetAttrTypeList(op, name, Map<TF_DataType>(numbers_, same).data(), count);
  }
  if (kind_ == kShape) {
    api.TFE_OpSetAttrShapeList(op, name, Map<const int64_t*>(shapes_, data).data(),
                               Map<int>(numbers_, same).data(), count, status);
    status.Check();
  }
}

static std::string NodeDefOf(TF_OpKernelConstruction* construction) {
  const HostStatus status;
  TF_Buffer* buffer = TF_OpKernelConstruction_GetNodeDef(construction, status);
  status.Check();
  std::string message(std::string_view(buffer->data, buffer->length));
  TF_DeleteBuffer(buffer);
  return message;
}

HostNode::HostNode(const GuestLibrary& library, TF_OpKernelConstruction* construction) {
  const std::string message = NodeDefOf(construction);
  const std::string_view name = wire::Last(message, kNodeName).bytes;
  const std::string_view op_name = wire::Last(message, kNodeOp).bytes;
  for (const GuestOp* one = library.ops; one->name; ++one) op = op_name == one->name ? one : op;
  if (!op) Fail(TF_INTERNAL, "The node ", name, " has no op of this library");
  // The node may also have attributes of the host's own, which the guest would refuse.
  Read(message, [&](uint64_t field, uint64_t, std::string_view entry) {
    if (field != kNodeAttr) return;
    const std::string_view key = wire::Last(entry, kKey).bytes;
    for (const GuestAttr* attr = op->attrs; attr->name; ++attr) {
      if (key == attr->name) attrs.push_back(NodeAttr(key, wire::Last(entry, kValue).bytes));
    }
  });

  // In the guest, every node has the name of its op.
  bool shares_by_name = false;
  for (const NodeAttr& attr : attrs) {
    shares_by_name |= attr.name() == std::string_view("use_node_name_sharing") && attr.is_true();
  }
  for (NodeAttr& attr : attrs) {
    if (shares_by_name && attr.name() == std::string_view("shared_name") &&
        attr.is_empty_string()) {
      attr = NodeAttr("shared_name", BytesField(kString, name));
    }
  }
  // The guest keeps one kernel for all calls with equal attributes, and this sets a node apart.
  static constinit uint64_t count = 0;
  if (op->is_stateful) {
    const uint64_t number = __atomic_add_fetch(&count, 1, __ATOMIC_RELAXED);
    attrs.push_back(NodeAttr("_oplink_node", NumberField(kInt, number)));
  }
}

}  // namespace oplink::guest
