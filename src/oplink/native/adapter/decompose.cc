// NFD and NFKD on UTF-8, as tensorflow-text has them from 2.20: invalid bytes stay as they are, and
// changes are recorded for the offsets map. The ICU in 2.10's library goes through UTF-16 and can
// do neither, so the tables of ICU 77 also point its virtual `normalizeUTF8` here.
#include "adapter/adapter.h"
#include "base/utf8.h"

namespace oplink::icu {

struct Normalizer {
  struct Virtuals {
    Unused<9 * sizeof(void*)> earlier;
    uint8_t (*combining_class)(const Normalizer*, int32_t point);
  };
  const Virtuals* virtuals;
  const void* data;
};

struct Sink {
  struct Virtuals {
    Unused<3 * sizeof(void*)> earlier;
    void (*flush)(Sink*);
  };
  const Virtuals* virtuals;
};

struct Piece {
  const char* text;
  int32_t size;
};

// The library's own functions, which it does not export. `edits` may be null.
struct Functions {
  const char16_t* (*decomposition)(const void* data, int32_t point, char16_t* room, int32_t& size);
  bool (*append_unchanged)(const char* first, const char* last, Sink*, uint32_t options,
                           void* edits, int32_t& error);
  bool (*append_change)(const char* first, const char* last, const char16_t* text, int32_t size,
                        Sink*, void* edits, int32_t& error);
};

// The full decomposition of one character, which is itself if it has none.
class Mapping {
 public:
  Mapping(const Normalizer& normalizer, const Functions& functions, int32_t point)
      : units_(functions.decomposition(normalizer.data, point, room_, size_)), point_(point) {}

  bool changes() const { return units_; }
  int32_t first() const {
    int32_t at = 0;
    return units_ ? Next(at) : point_;
  }
  void ForEach(const auto& take) const {
    if (!units_) return take(point_);
    for (int32_t at = 0; at < size_;) take(Next(at));
  }

 private:
  int32_t Next(int32_t& at) const {
    const int32_t unit = units_[at++];
    return unit >> 10 == 0xD800 >> 10 ? 0x10000 + ((unit & 0x3FF) << 10 | (units_[at++] & 0x3FF))
                                      : unit;
  }

  char16_t room_[4];
  int32_t size_;
  const char16_t* const units_;
  const int32_t point_;
};

class Decomposer {
 public:
  Decomposer(const Normalizer& normalizer, const Functions& functions, std::string_view text)
      : normalizer_(normalizer), functions_(functions), text_(text) {}

  void Write(Sink* sink, void* edits, int32_t& error) {
    const char* const base = text_.data();
    size_t written = 0, boundary = 0, at = 0;  // nothing later moves to before the boundary
    uint8_t last_class = 0;
    while (at < text_.size()) {
      const size_t start = at;
      const int32_t point = Next(at);
      uint8_t own_class = 0;
      if (point >= kFirstToChange) {
        const Mapping mapping = MappingOf(point);
        own_class = ClassOf(mapping.first());
        if (mapping.changes() || (own_class && own_class < last_class)) {
          if (!own_class) boundary = start;
          at = Decompose(boundary, at);
          functions_.append_unchanged(base + written, base + boundary, sink, 0, edits, error);
          functions_.append_change(base + boundary, base + at, units_.data(),
                                   int32_t(units_.size()), sink, edits, error);
          written = at;
          own_class = 0;
        }
      }
      last_class = own_class;
      if (own_class <= 1) boundary = at;
    }
    functions_.append_unchanged(base + written, base + at, sink, 0, edits, error);
  }

 private:
  static constexpr int32_t kInvalid = -1, kFirstToChange = 0xA0;

  struct Character {
    int32_t point;
    uint8_t combining_class;
  };

  int32_t Next(size_t& at) const { return NextCodePoint(text_, at, kInvalid); }
  Mapping MappingOf(int32_t point) const { return {normalizer_, functions_, point}; }
  uint8_t ClassOf(int32_t point) const {
    return normalizer_.virtuals->combining_class(&normalizer_, point);
  }

  // Fills `units_` from `at` to `end`, and on through the marks that may move. Gives the true end.
  size_t Decompose(size_t at, size_t end) {
    characters_.clear();
    while (at < text_.size() && (at < end || characters_.back().combining_class > 1)) {
      size_t next = at;
      const int32_t point = Next(next);
      if (point == kInvalid) break;
      const Mapping mapping = MappingOf(point);
      if (at >= end && !ClassOf(mapping.first())) break;
      mapping.ForEach([this](int32_t part) { Insert({part, ClassOf(part)}); });
      at = next;
    }
    units_.clear();
    for (const auto [point, _] : characters_) {
      if (point > 0xFFFF) units_.push_back(char16_t(0xD7C0 + (point >> 10)));
      units_.push_back(char16_t(point > 0xFFFF ? 0xDC00 | (point & 0x3FF) : point));
    }
    return at;
  }

  // In canonical order.
  void Insert(Character added) {
    size_t place = characters_.size();
    characters_.push_back(added);
    for (; added.combining_class && place; --place) {
      if (characters_[place - 1].combining_class <= added.combining_class) break;
      characters_[place] = characters_[place - 1];
    }
    characters_[place] = added;
  }

  const Normalizer& normalizer_;
  const Functions& functions_;
  const std::string_view text_;
  std::vector<Character> characters_;
  std::vector<char16_t> units_;
};

// A thunk in the library puts `functions` in the place of the options, which its kernels leave 0.
extern "C" EXPORT void oplink_decompose_utf8(const Normalizer* normalizer,
                                             const Functions* functions, const Piece* piece,
                                             Sink* sink, void* edits, int32_t& error) {
  Decomposer(*normalizer, *functions, {piece->text, size_t(piece->size)}).Write(sink, edits, error);
  sink->virtuals->flush(sink);
}

}  // namespace oplink::icu
