// Reading a model in FlatBuffers' format. It is an input like any other, so every read is checked.
#pragma once

#include "base/input.h"

namespace oplink {

class FlatTable {
 public:
  // The model's outermost table.
  explicit FlatTable(const Input& model) : model_(model), place_(Follow(0)) {}

  // Fields are numbered in their schema's order. One that is not set is zero, or empty.
  template <class T>
  T number(int field) const {
    const int64_t place = PlaceOf(field);
    return place ? Read<T>(place) : T();
  }
  FlatTable table(int field) const {
    if (!PlaceOf(field)) Damaged();
    return {model_, Follow(PlaceOf(field))};
  }
  // Of a string, or of a vector whose elements are `width` bytes wide.
  std::string_view bytes(int field, int width = 1) const {
    const int64_t place = PlaceOf(field);
    return place ? Elements(Follow(place), width) : "";
  }
  int64_t count_texts(int field) const { return bytes(field, kOffset).size() / kOffset; }
  std::string_view text(int field, int64_t index) const {
    return Elements(Follow(Follow(PlaceOf(field)) + kOffset * (1 + index)), 1);
  }

 private:
  static constexpr int kOffset = sizeof(uint32_t);

  FlatTable(const Input& model, int64_t place) : model_(model), place_(place) {}

  [[noreturn]] void Damaged() const { model_.Refuse("is damaged, or is another kind of model"); }
  const char* Span(int64_t place, int64_t size) const {
    if (place < 0 || place + size > model_.size()) Damaged();
    return model_.bytes({place, place + size}, 1);
  }
  template <class T>
  T Read(int64_t place) const {
    T value;
    __builtin_memcpy(&value, Span(place, sizeof value), sizeof value);
    return value;
  }
  int64_t Follow(int64_t place) const { return place + Read<uint32_t>(place); }
  std::string_view Elements(int64_t place, int width) const {
    const int64_t size = int64_t(Read<uint32_t>(place)) * width;
    return {Span(place + kOffset, size), size_t(size)};
  }
  int64_t PlaceOf(int field) const {
    const int64_t places = place_ - Read<int32_t>(place_), entry = 4 + 2 * field;
    const uint16_t distance = entry < Read<uint16_t>(places) ? Read<uint16_t>(places + entry) : 0;
    return distance ? place_ + distance : 0;
  }

  const Input& model_;
  int64_t place_;
};

}  // namespace oplink
