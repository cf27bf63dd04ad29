// Locks and counted references.
#pragma once

#include "adapter/adapter.h"
#include "base/locks.h"

namespace tensorflow {

class mutex {
 public:
  EXPORT mutex();
  EXPORT void lock();
  EXPORT void unlock();
  EXPORT void lock_shared();
  EXPORT void unlock_shared();

 private:
  SRWLOCK mu_;
  oplink::Unused<8> unused_waiters_;
};

namespace core {

// It is laid out so in every core, too.
class RefCounted {
 public:
  void Ref() const { __atomic_fetch_add(&ref_, 1, __ATOMIC_RELAXED); }
  void Unref() const {
    Unref([] {});
  }
  void Unref(const auto& before_deleting) const {
    if (__atomic_fetch_sub(&ref_, 1, __ATOMIC_ACQ_REL) != 1) return;
    before_deleting();
    delete this;
  }

 protected:
  virtual ~RefCounted() = default;

 private:
  mutable int32_t ref_ = 1;
};

}  // namespace core
}  // namespace tensorflow

namespace oplink {

// Owns one reference.
template <class T>
class Counted {
 public:
  constexpr Counted() = default;
  explicit Counted(T* object) : object_(object) {}
  Counted(const Counted& other) : object_(other.object_) {
    if (object_) object_->Ref();
  }
  Counted(Counted&& other) noexcept : object_(std::exchange(other.object_, nullptr)) {}
  Counted& operator=(Counted other) noexcept {
    object_ = std::exchange(other.object_, object_);
    return *this;
  }
  ~Counted() {
    if (object_) object_->Unref();
  }

  T* get() const { return object_; }
  T* operator->() const { return object_; }
  explicit operator bool() const { return object_; }

 private:
  T* object_ = nullptr;
};

}  // namespace oplink
