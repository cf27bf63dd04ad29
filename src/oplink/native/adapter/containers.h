// The standard and Abseil templates that only the adapter meets.
#pragma once

#include "adapter/adapter.h"

namespace std {

template <class T>
class shared_ptr {
 public:
  T* pointer_ = nullptr;
  void* unused_control_ = nullptr;  // null, so that it owns nothing
};

template <class Signature>
class function;

// It can only hold what an op library has put in it.
template <class Result, class... Arguments>
class function<Result(Arguments...)> {
 public:
  constexpr function() = default;
  function(const function& other) { *this = other; }
  void operator=(const function& other) {
    Release();
    target_ = other.target_ ? other.target_->_Copy(&storage_) : nullptr;
  }
  ~function() { Release(); }

  explicit operator bool() const { return target_; }
  Result operator()(Arguments... arguments) const { return target_->_Do_call(move(arguments)...); }

 private:
  struct Callable {
    virtual Callable* _Copy(void* storage) const = 0;
    virtual Callable* _Move(void* storage) = 0;
    virtual Result _Do_call(Arguments&&...) = 0;
    virtual const void* _Target_type() const = 0;
    virtual void _Delete_this(bool deallocate) = 0;
  };

  void Release() {
    if (target_) target_->_Delete_this(static_cast<void*>(target_) != &storage_);
  }

  oplink::Unused<56> storage_;
  Callable* target_ = nullptr;
};

// For alternatives that need no destructor, and are at most two words long.
template <class... Alternatives>
class variant {
 public:
  template <class T>
  explicit variant(const T& value) : index_(IndexOf<T>()) {
    static_assert(sizeof value <= sizeof storage_ && IndexOf<T>() < sizeof...(Alternatives));
    memcpy(&storage_, &value, sizeof value);
  }

 private:
  template <class T>
  static constexpr size_t IndexOf() {
    size_t index = 0;
    (void)((__is_same(T, Alternatives) || (++index, false)) || ...);
    return index;
  }

  oplink::Unused<16> storage_;
  int8_t index_;
};

// Always empty: the op libraries copy and destroy it, and put nothing in it.
template <class Key, class Value>
class unordered_map {
 public:
  unordered_map() : head_(new Node), buckets_(2 * kBuckets, head_) {
    head_->next = head_->previous = head_;
  }
  unordered_map(const unordered_map&) = delete;
  ~unordered_map() { delete head_; }

 private:
  static constexpr size_t kBuckets = 8;
  struct Node {
    Node *next, *previous;
    oplink::Unused<sizeof(Key) + sizeof(Value)> entry;
  };

  float max_load_factor_ = 1;
  Node* head_;
  size_t size_ = 0;
  vector<Node*> buckets_;
  size_t mask_ = kBuckets - 1;
  size_t bucket_count_ = kBuckets;
};

}  // namespace std

namespace absl {
inline namespace lts_20220623 {

template <class T>
class Span {
 public:
  T* begin() const { return ptr_; }
  T* end() const { return ptr_ + len_; }

  T* ptr_ = nullptr;
  size_t len_ = 0;
};

// For elements that need no destructor. Those that the adapter returns are the op library's to
// free.
template <class T, size_t kRoom, class Allocator = std::allocator<T>>
class InlinedVector {
 public:
  InlinedVector() {}
  InlinedVector(size_t size, const auto& element) : twice_size_(2 * size + (size > kRoom)) {
    if (size > kRoom) heap_ = {static_cast<T*>(oplink::AllocateElements(size, sizeof(T))), size};
    for (size_t i = 0; i < size; ++i) (*this)[i] = element(int(i));
  }
  InlinedVector(const InlinedVector&) = delete;
  ~InlinedVector() {
    if (twice_size_ & kOnHeap) oplink::FreeElements(heap_.data, heap_.capacity, sizeof(T));
  }

  void assign(size_t size, const auto& element) {
    this->~InlinedVector();
    new (this) InlinedVector(size, element);
  }
  size_t size() const { return twice_size_ / 2; }
  T& operator[](size_t index) { return (twice_size_ & kOnHeap ? heap_.data : room_)[index]; }
  const T& operator[](size_t index) const { return const_cast<InlinedVector&>(*this)[index]; }
  Span<const T> span() const { return {&(*this)[0], size()}; }

 private:
  static constexpr size_t kOnHeap = 1;
  size_t twice_size_ = 0;
  union {
    T room_[kRoom];
    struct {
      T* data;
      size_t capacity;
    } heap_;
  };
};

}  // namespace lts_20220623
}  // namespace absl
