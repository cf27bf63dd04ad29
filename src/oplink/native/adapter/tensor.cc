#include "adapter/tensor.h"

#include "adapter/resource_handle.h"

namespace oplink {

size_t ElementSize(TF_DataType dtype) {
  if (dtype == TF_STRING) return sizeof(TString);
  if (dtype == TF_RESOURCE) return sizeof(tensorflow::ResourceHandle);
  if (const size_t size = TF_DataTypeSize(dtype)) return size;
  Unsupported(Cat("temporary tensors of type ", int(dtype)));
}

// Points into data that `Owner` keeps alive.
template <class Owner>
class BorrowedBuffer final : public tensorflow::TensorBuffer {
 public:
  BorrowedBuffer(void* data, Owner&& owner) : TensorBuffer(data), owner_(std::move(owner)) {}

 private:
  Owner owner_;
};

// The elements follow it in one block, because wordpiece makes two tensors for every look-up.
class OwnBuffer final : public tensorflow::TensorBuffer {
 public:
  static OwnBuffer* New(TF_DataType dtype, size_t count) {
    size_t bytes;
    if (__builtin_mul_overflow(count, ElementSize(dtype), &bytes) || bytes > INT64_MAX) {
      throw OutOfMemory();
    }
    void* block = bytes > kSmall ? nullptr : SwapSpare(nullptr);
    if (!block) block = ::operator new(sizeof(OwnBuffer) + kAlignment + std::max(bytes, kSmall));
    return ::new (block) OwnBuffer(dtype, count, bytes);
  }
  static void operator delete(OwnBuffer* buffer, std::destroying_delete_t) {
    const bool is_small = buffer->is_small_;
    buffer->OwnBuffer::~OwnBuffer();
    free(is_small ? SwapSpare(buffer) : buffer);
  }

 private:
  static constexpr size_t kSmall = sizeof(TString);
  static constexpr uintptr_t kAlignment = 64;  // as the core's, for a library compiled with AVX

  static void* Aligned(void* place) {
    return reinterpret_cast<void*>((reinterpret_cast<uintptr_t>(place) + kAlignment - 1) &
                                   -kAlignment);
  }

  // A few small blocks are kept, which spares the heap's lock. Takes one for null, or leaves one.
  static void* SwapSpare(void* block) {
    static constinit void* spares[4] = {};
    for (void*& spare : spares) {
      if (!__atomic_load_n(&spare, __ATOMIC_RELAXED) != !block) {
        return __atomic_exchange_n(&spare, block, __ATOMIC_ACQ_REL);
      }
    }
    return block;
  }

  OwnBuffer(TF_DataType dtype, size_t count, size_t bytes)
      : TensorBuffer(Aligned(this + 1)), dtype_(dtype), is_small_(bytes <= kSmall), count_(count) {
    if (dtype == TF_STRING) memset(data(), 0, bytes);
    for (size_t i = 0; dtype_ == TF_RESOURCE && i < count_; ++i) ::new (handles() + i) Handle;
  }
  ~OwnBuffer() override {
    for (size_t i = 0; dtype_ == TF_RESOURCE && i < count_; ++i) handles()[i].~Handle();
    for (size_t i = 0; dtype_ == TF_STRING && i < count_; ++i) strings()[i].clear();
  }

  using Handle = tensorflow::ResourceHandle;
  Handle* handles() const { return static_cast<Handle*>(data()); }
  TString* strings() const { return static_cast<TString*>(data()); }

  TF_DataType dtype_;
  bool is_small_;
  size_t count_;
};

}  // namespace oplink

namespace tensorflow {

Tensor::Tensor(TF_DataType dtype, const TensorShape& shape, TensorBuffer* buffer)
    : shape_(shape), buf_(buffer) {
  shape_.u_.data_type = uint8_t(dtype);
}

Tensor::Tensor() : Tensor(DataType(TF_FLOAT)) {}

Tensor::Tensor(DataType dtype)
    : Tensor(TF_DataType(dtype), oplink::Sizes(1, [](int) { return 0; }).shape(), nullptr) {}

Tensor::Tensor(DataType dtype, const TensorShape& shape)
    : Tensor(TF_DataType(dtype), shape,
             oplink::OwnBuffer::New(TF_DataType(dtype), shape.num_elements())) {}

Tensor::Tensor(oplink::HostTensor host)
    : Tensor(host.dtype(),
             oplink::Sizes(host.rank(), [&](int axis) { return host.dim(axis); }).shape(),
             nullptr) {
  void* data = host.data();
  buf_ = oplink::Counted<TensorBuffer>(new oplink::BorrowedBuffer(data, std::move(host)));
}

Tensor::~Tensor() {}

void* Tensor::data() const { return buf_ ? buf_->data() : nullptr; }

Tensor Tensor::Slice(int64_t start, int64_t limit) const {
  const int64_t rows = shape_.dim_size(0);
  if (start < 0 || start > limit || limit > rows) {
    oplink::FailCheck(oplink::Cat("rows ", start, " to ", limit, " are not in a tensor of shape ",
                                  shape_.DebugString()));
  }
  const oplink::Sizes sizes(shape_.dims(),
                            [&](int axis) { return axis ? shape_.dim_size(axis) : limit - start; });
  const size_t skipped = start ? NumElements() / rows * start * oplink::ElementSize(dtype()) : 0;
  char* first = static_cast<char*>(data()) + skipped;
  return {dtype(), sizes.shape(), new oplink::BorrowedBuffer(first, oplink::Counted(buf_))};
}

Tensor Tensor::SubSlice(int64_t row) const {
  Tensor slice = Slice(row, row + 1);
  slice.shape_.RemoveDimRange(0, 1);
  return slice;
}

std::string_view Tensor::tensor_data() const {
  return {static_cast<char*>(data()), buf_ ? NumElements() * oplink::ElementSize(dtype()) : 0};
}

size_t Tensor::TotalBytes() const {
  size_t bytes = tensor_data().size();
  for (int64_t i = 0; dtype() == TF_STRING && i < NumElements(); ++i) {
    bytes += static_cast<oplink::TString*>(data())[i].view().size();
  }
  return bytes;
}

absl::InlinedVector<int64_t, 4> Tensor::ComputeFlatInnerDims(absl::Span<const int64_t> sizes,
                                                             int64_t rank) {
  const int64_t extra = int64_t(sizes.len_) - rank;
  return {size_t(rank), [&](int axis) {
            if (axis + extra < 0) return int64_t(1);
            return axis ? sizes.ptr_[axis + extra] : oplink::CountElements(sizes.ptr_, extra + 1);
          }};
}

absl::InlinedVector<int64_t, 4> Tensor::ComputeFlatOuterDims(absl::Span<const int64_t> sizes,
                                                             int64_t rank) {
  return {size_t(rank), [&](int axis) {
            if (size_t(axis) >= sizes.len_) return int64_t(1);
            return oplink::CountElements(sizes.ptr_ + axis,
                                         axis + 1 < rank ? 1 : sizes.len_ - axis);
          }};
}

void Tensor::CheckType(DataType expected) const {
  if (dtype() != TF_DataType(expected)) {
    oplink::FailCheck(
        oplink::Cat("a tensor of type ", int(dtype()), " was read as type ", int(expected)));
  }
}

// Eigen would crash on a slice that is not aligned for SSE, if it read whole vectors.
void Tensor::CheckTypeAndIsAligned(DataType expected) const {
  CheckType(expected);
  if (dtype() != TF_STRING && NumElements() && reinterpret_cast<uintptr_t>(data()) % 16) {
    oplink::FailCheck("a slice is not aligned, so read it with unaligned_flat or unaligned_shaped");
  }
}

void Tensor::CheckIsAlignedAndSingleElement() const {
  if (NumElements() != 1) {
    oplink::FailCheck(oplink::Cat("Must have a one element tensor, not ", shape_.DebugString()));
  }
}

}  // namespace tensorflow
