// Protocol buffers' wire format, for the few messages that the adapter meets.
#pragma once

#include "adapter/adapter.h"

namespace oplink::wire {

enum Kind { kVarint = 0, kFixed64 = 1, kBytes = 2, kFixed32 = 5 };
inline constexpr int kKindBits = 3, kDigitBits = 7, kMore = 1 << kDigitBits;

inline void WriteVarint(std::string& message, uint64_t number) {
  do {
    const char digit = char(number % kMore | (number >= kMore ? kMore : 0));
    message += {&digit, 1};
  } while (number >>= kDigitBits);
}

inline void WriteField(std::string& message, int field, std::string_view value) {
  if (value.empty()) return;
  WriteVarint(message, field << kKindBits | kBytes);
  WriteVarint(message, value.size());
  message += value;
}

inline bool ReadVarint(std::string_view& rest, uint64_t& number) {
  number = 0;
  for (int shift = 0; shift < 64 && !rest.empty(); shift += kDigitBits) {
    const uint8_t digit = rest[0];
    rest = rest.substr(1);
    number |= uint64_t(digit % kMore) << shift;
    if (digit < kMore) return true;
  }
  return false;
}

// Calls `visit(field, number, bytes)` for each field. False if the message is damaged.
bool ReadFields(std::string_view rest, const auto& visit) {
  while (!rest.empty()) {
    uint64_t key, number = 0;
    if (!ReadVarint(rest, key)) return false;
    const uint64_t kind = key % (1 << kKindBits), fixed = kind == kFixed64   ? 8
                                                          : kind == kFixed32 ? 4
                                                                             : 0;
    if (!fixed && ((kind != kVarint && kind != kBytes) || !ReadVarint(rest, number))) return false;
    const uint64_t size = kind == kBytes ? number : fixed;
    if (size > rest.size()) return false;
    visit(key >> kKindBits, number, rest.substr(0, size));
    rest = rest.substr(size);
  }
  return true;
}

struct FieldValue {
  uint64_t number = 0;
  std::string_view bytes;
};

// Zero and empty for a field that is absent.
inline FieldValue Last(std::string_view message, uint64_t wanted) {
  FieldValue value;
  ReadFields(message, [&](uint64_t field, uint64_t number, std::string_view bytes) {
    if (field == wanted) value = {number, bytes};
  });
  return value;
}

}  // namespace oplink::wire
