// Reading UTF-8 that may be malformed.
#pragma once

#include "base/msvc_std.h"

namespace oplink {

// Decodes the character at `position` and moves past it. As Unicode recommends, the longest start
// of a well-formed sequence, or else one byte, counts as one `replacement`.
inline int32_t NextCodePoint(std::string_view text, size_t& position, int32_t replacement) {
  const uint8_t lead = text[position++];
  if (lead < 0x80) return lead;
  if (lead < 0xC2 || lead > 0xF4) return replacement;
  int trailing = lead < 0xE0 ? 1 : lead < 0xF0 ? 2 : 3;
  int32_t code_point = lead & (0x3F >> trailing);
  // The second byte rules out overlong forms, surrogates and what lies past U+10FFFF.
  uint8_t lowest = lead == 0xE0 ? 0xA0 : lead == 0xF0 ? 0x90 : 0x80;
  uint8_t highest = lead == 0xED ? 0x9F : lead == 0xF4 ? 0x8F : 0xBF;
  for (; trailing; --trailing, ++position, lowest = 0x80, highest = 0xBF) {
    if (position == text.size()) return replacement;
    const uint8_t next = text[position];
    if (next < lowest || next > highest) return replacement;
    code_point = code_point << 6 | (next & 0x3F);
  }
  return code_point;
}

}  // namespace oplink
