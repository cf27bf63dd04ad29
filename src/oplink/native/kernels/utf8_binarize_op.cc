// Each token as the bits of its first code points, lowest bit first.
#include "base/core.h"
#include "kernels/registration.h"
#include "base/utf8.h"

namespace oplink::kernels {

class Utf8Binarize {
 public:
  static constexpr const char* kName = "TFText>Utf8Binarize";
  static constexpr const char* kAttrs[] = {"word_length: int", "bits_per_char: int",
                                           "replacement_char: int"};
  static constexpr const char* kInputs[] = {"input_tokens: string"};
  static constexpr const char* kOutputs[] = {"output_binarizations: float"};

  static void Infer(const Shapes& shapes) {
    const auto size = [&](std::string_view name) -> int64_t {
      int64_t value;
      const bool read = ReadAttrForShapes(shapes.context(), HostCore().get_int_attr, name, value);
      return read ? int32_t(value) : StaticShape::kUnknown;
    };
    const int64_t length = size("word_length"), bits = size("bits_per_char");
    const int64_t width = length < 0 || bits < 0 ? StaticShape::kUnknown : length * bits;
    shapes.set_output(0, {true, {Shapes::Length(shapes.vector(0)), width}});
  }

  // Linux keeps the low 32 bits of each.
  explicit Utf8Binarize(const Attributes& attributes)
      : word_length_(int32_t(attributes.integer("word_length"))),
        bits_per_char_(int32_t(attributes.integer("bits_per_char"))),
        replacement_(int32_t(attributes.integer("replacement_char"))) {}

  void Compute(const Call& call) const {
    const int64_t width = int64_t(word_length_) * bits_per_char_;
    if (width < 0)
      Fail(TF_INVALID_ARGUMENT, kName, ": word_length and bits_per_char must not be negative");
    const Input tokens = call.input(0, "input_tokens");
    const int64_t rows = tokens.length();
    const HostTensor output = call.output(0, {rows, width});
    if (!output.size()) return;
    float* const bits = output.data<float>();
    memset(bits, 0, output.size() * sizeof *bits);
    for (int64_t row = 0; row < rows; ++row) Binarize(tokens.text(row), bits + row * width);
  }

 private:
  void Binarize(std::string_view token, float* bits) const {
    size_t position = 0;
    for (int32_t character = 0; character < word_length_ && position < token.size(); ++character) {
      int32_t code_point = NextCodePoint(token, position, replacement_);
      for (int32_t bit = 0; bit < bits_per_char_; ++bit, code_point >>= 1) *bits++ = code_point & 1;
    }
  }

  int32_t word_length_, bits_per_char_, replacement_;
};

}  // namespace oplink::kernels

void RegisterOps() { oplink::kernels::Register<oplink::kernels::Utf8Binarize>(); }
