// Joining, formatting and hashing strings.
#include "adapter/adapter.h"

namespace oplink {

// The size of the buffers that the op libraries format numbers into.
constexpr size_t kNumberBuffer = 32;

static size_t CopyNumber(const std::string& digits, char* buffer) {
  memcpy(buffer, digits.c_str(), digits.size() + 1);
  return digits.size();
}

static size_t PrintNumber(char* buffer, const char* format, ...) {
  constexpr uint64_t kLikeSnprintf = 2;
  __builtin_va_list arguments;
  __builtin_va_start(arguments, format);
  const int size =
      __stdio_common_vsprintf(kLikeSnprintf, buffer, kNumberBuffer, format, nullptr, arguments);
  __builtin_va_end(arguments);
  return size;
}

}  // namespace oplink

namespace tensorflow {

// It only names C++ types, to other code that calls this same function, so any hash serves.
EXPORT uint64_t Hash64(const char* data, size_t size, uint64_t seed) {
  return oplink::Hash({data, size}, seed);
}

namespace strings {

class AlphaNum {
 public:
  std::string_view piece_;
  char digits_[oplink::kNumberBuffer];
};

EXPORT std::string StrCat(const AlphaNum& a) { return a.piece_; }
EXPORT std::string StrCat(const AlphaNum& a, const AlphaNum& b) {
  return oplink::Cat(a.piece_, b.piece_);
}
EXPORT std::string StrCat(const AlphaNum& a, const AlphaNum& b, const AlphaNum& c) {
  return oplink::Cat(a.piece_, b.piece_, c.piece_);
}
EXPORT std::string StrCat(const AlphaNum& a, const AlphaNum& b, const AlphaNum& c,
                          const AlphaNum& d) {
  return oplink::Cat(a.piece_, b.piece_, c.piece_, d.piece_);
}

EXPORT void StrAppend(std::string* text, const AlphaNum& a) { *text += StrCat(a); }
EXPORT void StrAppend(std::string* text, const AlphaNum& a, const AlphaNum& b) {
  *text += StrCat(a, b);
}
EXPORT void StrAppend(std::string* text, const AlphaNum& a, const AlphaNum& b, const AlphaNum& c) {
  *text += StrCat(a, b, c);
}
EXPORT void StrAppend(std::string* text, const AlphaNum& a, const AlphaNum& b, const AlphaNum& c,
                      const AlphaNum& d) {
  *text += StrCat(a, b, c, d);
}

namespace internal {
EXPORT std::string CatPieces(std::initializer_list<std::string_view> pieces) {
  std::string text;
  for (const std::string_view piece : pieces) text += piece;
  return text;
}
EXPORT void AppendPieces(std::string* text, std::initializer_list<std::string_view> pieces) {
  *text += CatPieces(pieces);
}
}  // namespace internal

EXPORT size_t FastInt32ToBufferLeft(int32_t number, char* buffer) {
  return oplink::CopyNumber(oplink::Cat(number), buffer);
}
EXPORT size_t FastUInt32ToBufferLeft(uint32_t number, char* buffer) {
  return oplink::CopyNumber(oplink::Cat(number), buffer);
}
EXPORT size_t FastInt64ToBufferLeft(int64_t number, char* buffer) {
  return oplink::CopyNumber(oplink::Cat(number), buffer);
}
EXPORT size_t FastUInt64ToBufferLeft(uint64_t number, char* buffer) {
  return oplink::CopyNumber(oplink::Cat(number), buffer);
}

// Six digits if they give the number back, and else nine, which always do.
EXPORT size_t FloatToBuffer(float number, char* buffer) {
  const size_t size = oplink::PrintNumber(buffer, "%.6g", double(number));
  return strtof(buffer, nullptr) == number ? size
                                           : oplink::PrintNumber(buffer, "%.9g", double(number));
}

EXPORT size_t DoubleToBuffer(double number, char* buffer) {
  const size_t size = oplink::PrintNumber(buffer, "%.15g", number);
  return strtod(buffer, nullptr) == number ? size : oplink::PrintNumber(buffer, "%.17g", number);
}

}  // namespace strings
}  // namespace tensorflow
