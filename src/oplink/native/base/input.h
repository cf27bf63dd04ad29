// An op's input. Every read is checked against the tensor's size.
#pragma once

#include "base/host.h"

namespace oplink {

// The positions from `begin` up to `end`.
struct Range {
  int64_t begin = 0, end = 0;
  int64_t size() const { return end - begin; }
};

// An input, read as a flat list whatever its rank.
class Input {
 public:
  static constexpr int64_t kScalar = -1;

  Input(std::string_view op, std::string_view name, TF_DataType dtype, int64_t length, int64_t size,
        const void* data)
      : op_(op),
        name_(name),
        dtype_(dtype),
        length_(length),
        size_(size),
        data_(static_cast<const char*>(data)) {}
  Input(HostTensor tensor, std::string_view op, std::string_view name)
      : Input(op, name, tensor.dtype(), tensor.rank() ? tensor.dim(0) : kScalar, tensor.size(),
              tensor.data()) {
    owner_ = std::move(tensor);
  }

  TF_DataType dtype() const { return dtype_; }
  int64_t size() const { return size_; }
  // The first dimension.
  int64_t length() const {
    if (length_ == kScalar) Refuse("must be a vector, but is a scalar");
    return length_;
  }

  void Require(Range range) const {
    if (range.size() && (range.begin < 0 || range.end > size_))
      Lacks(range.begin < 0 ? range.begin : range.end - 1);
  }
  // The elements of `range`, each `width` bytes wide.
  const char* bytes(Range range, size_t width) const {
    Require(range);
    return data_ + range.begin * width;
  }
  template <class T>
  const T& at(int64_t index) const {
    if (index < 0 || index >= size_) Lacks(index);
    return reinterpret_cast<const T*>(data_)[index];
  }
  std::string_view text(int64_t index) const { return at<TString>(index).view(); }
  int64_t integer(int64_t index) const {
    return dtype_ == TF_INT32 ? at<int32_t>(index) : at<int64_t>(index);
  }

  // As row splits: how many rows there are, and one of them. A row that runs backward is empty.
  int64_t rows() const { return std::max<int64_t>(size_ - 1, 0); }
  Range row(int64_t index) const {
    const Range range{integer(index), integer(index + 1)};
    if (range.end <= range.begin) return {};
    if (range.begin < 0) Refuse("holds the negative split ", range.begin);
    return range;
  }

  [[noreturn]] void Refuse(const auto&... reason) const {
    Fail(TF_INVALID_ARGUMENT, op_, ": ", name_, " ", reason...);
  }

 private:
  [[noreturn]] void Lacks(int64_t index) const {
    Refuse("has ", size_, " elements, but the one at index ", index, " is needed");
  }

  HostTensor owner_;
  std::string_view op_, name_;
  TF_DataType dtype_;
  int64_t length_, size_;
  const char* data_;
};

}  // namespace oplink
