#include "adapter/signature.h"

namespace oplink {

// The core checks each spec as it registers the op, so here a spec is only a row of words.
static std::string_view TakeWord(std::string_view& rest) {
  const auto in_word = [&](size_t at) {
    const char letter = char(rest[at] | 0x20);
    return (letter >= 'a' && letter <= 'z') || (rest[at] >= '0' && rest[at] <= '9') ||
           rest[at] == '_';
  };
  while (!rest.empty() && !in_word(0)) rest = rest.substr(1);
  size_t size = 0;
  while (size < rest.size() && in_word(size)) ++size;
  return std::exchange(rest, rest.substr(size)).substr(0, size);
}

AttrSpec ReadAttrSpec(std::string_view spec) {
  constexpr struct {
    std::string_view word;
    AttrSpec::Kind kind;
  } kKinds[] = {{"bool", AttrSpec::kBool},   {"int", AttrSpec::kInt},
                {"float", AttrSpec::kFloat}, {"string", AttrSpec::kString},
                {"shape", AttrSpec::kShape}, {"tensor", AttrSpec::kOther},
                {"func", AttrSpec::kOther}};
  // Such as "type" and "numbertype" are what is left.
  AttrSpec attr{TakeWord(spec), AttrSpec::kType, false};
  const std::string_view type = spec.substr(0, spec.find("="));
  std::string_view word = TakeWord(spec);
  attr.is_list = word == "list" && !type.substr(0, type.find("list")).contains("{");
  if (attr.is_list) word = TakeWord(spec);
  if (type.contains("{")) {  // a choice of strings, or of types
    if (type.contains("'") || type.contains("\"")) attr.kind = AttrSpec::kString;
    return attr;
  }
  for (const auto& known : kKinds) {
    if (word == known.word) attr.kind = known.kind;
  }
  return attr;
}

ArgumentSpec::ArgumentSpec(std::string_view spec, const std::vector<AttrSpec>& attrs)
    : name(TakeWord(spec)), is_reference(spec.contains("(")) {
  if (is_reference) TakeWord(spec);
  if (spec.contains("*")) length_attr = TakeWord(spec);
  type = TakeWord(spec);
  for (const AttrSpec& attr : attrs) {
    if (attr.is_list && std::string_view(type) == attr.name) length_attr = type;
  }
}

const Places::Place& Places::Of(std::string_view name) const {
  for (const Place& place : places_) {
    if (name == place.argument->name) return place;
  }
  Fail(TF_INVALID_ARGUMENT, "Unknown input or output name: ", name);
}

int Places::IndexOf(std::string_view name) const {
  const Place& place = Of(name);
  if (place.stop != place.start + 1) Fail(TF_INVALID_ARGUMENT, "'", name, "' is a list of tensors");
  return place.start;
}

void Places::ReadTypes(Attrs& attrs, tensorflow::DataTypeVector& types) const {
  types.assign(count(), [](int) { return tensorflow::DataType(); });
  for (const auto& [argument, start, stop] : places_) {
    if (argument->is_reference) Unsupported(Cat("references, such as '", argument->name, "'"));
    const tensorflow::DataType fixed = TypeNamed(argument->type);
    const Attr* attr = fixed ? nullptr : &attrs.Get(argument->type);
    for (int i = start; i < stop; ++i) {
      types[i] =
          fixed ? fixed : tensorflow::DataType(attr->is_list ? attr->types[i - start] : attr->type);
    }
  }
}

}  // namespace oplink
