// A node of the host's graph, as the guest must be told it for each call.
#pragma once

#include "guest/guest_core.h"

namespace oplink::guest {

// The fields of TensorFlow's messages.
enum NodeDefField { kNodeName = 1, kNodeOp = 2, kNodeInput = 3, kNodeAttr = 5 };
enum MapEntryField { kKey = 1, kValue };
enum AttrValueField { kList = 1, kString, kInt, kFloat, kBool, kType, kShape };
enum ShapeField { kDim = 2, kUnknownRank, kDimSize = 1 };

class NodeAttr {
 public:
  // `value` is an AttrValue message.
  NodeAttr(std::string_view name, std::string_view value);

  const std::string& name() const { return name_; }
  bool is_true() const { return !is_list_ && kind_ == kBool && numbers_[0]; }
  bool is_empty_string() const { return !is_list_ && kind_ == kString && texts_[0].empty(); }
  void SetOn(Operation* operation, const GuestStatus& status) const;

 private:
  void Add(uint64_t field, uint64_t number, std::string_view bytes);
  void SetListOn(Operation* operation, const GuestStatus& status) const;

  std::string name_;
  bool is_list_ = false;
  AttrValueField kind_ = kInt;    // an empty list is the same for every kind
  std::vector<int64_t> numbers_;  // for shapes, their ranks
  std::vector<float> floats_;
  std::vector<std::string> texts_;
  std::vector<std::vector<int64_t>> shapes_;
};

struct HostNode {
  HostNode(const GuestLibrary& library, TF_OpKernelConstruction* construction);

  const GuestOp* op = nullptr;
  std::vector<NodeAttr> attrs;
};

// Unlike wire::WriteField, these also write what is empty or zero.
std::string BytesField(int field, std::string_view bytes);
std::string NumberField(int field, uint64_t number);

}  // namespace oplink::guest
