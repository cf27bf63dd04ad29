// Holding a lock for the length of a scope.
#pragma once

#include "base/platform.h"

namespace oplink {

template <bool kShared>
class Holding {
 public:
  explicit Holding(SRWLOCK& lock) : lock_(&lock) {
    kShared ? AcquireSRWLockShared(lock_) : AcquireSRWLockExclusive(lock_);
  }
  Holding(const Holding&) = delete;
  ~Holding() { kShared ? ReleaseSRWLockShared(lock_) : ReleaseSRWLockExclusive(lock_); }

 private:
  SRWLOCK* lock_;
};
using Reading = Holding<true>;
using Writing = Holding<false>;

}  // namespace oplink
