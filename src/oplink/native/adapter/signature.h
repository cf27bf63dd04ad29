// An op's attributes, inputs and outputs, as its definition spells them.
#pragma once

#include "adapter/attrs.h"
#include "adapter/types.h"

namespace oplink {

// From such as "sizes: list(int) >= 1" or "T: {float, double} = DT_FLOAT".
AttrSpec ReadAttrSpec(std::string_view spec);

// An input or an output, from such as "tokens: string", "splits: N * Tsplits" or "all: Tlist".
struct ArgumentSpec {
  ArgumentSpec(std::string_view spec, const std::vector<AttrSpec>& attrs);

  std::string name;
  std::string type;         // the name of a type, or of an attribute
  std::string length_attr;  // a number or a list of types, and empty for a single tensor
  bool is_reference = false;
};

// Which of a node's tensors belong to each of its inputs, or to each of its outputs.
class Places {
 public:
  struct Place {
    const ArgumentSpec* argument;
    int start, stop;
  };

  Places() = default;
  // `length_of` takes the name of an attribute.
  Places(const std::vector<ArgumentSpec>& arguments, const auto& length_of) {
    for (const ArgumentSpec& argument : arguments) {
      const int length = argument.length_attr.empty() ? 1 : length_of(argument.length_attr);
      places_.push_back({&argument, count(), count() + length});
    }
  }

  int count() const { return places_.empty() ? 0 : places_.back().stop; }
  // Both throw if there is none. The second is for a single tensor.
  const Place& Of(std::string_view name) const;
  int IndexOf(std::string_view name) const;

  void ReadTypes(Attrs& attrs, tensorflow::DataTypeVector& types) const;

 private:
  std::vector<Place> places_;
};

}  // namespace oplink
