// TensorFlow's Status, and Abseil's, which tflite::shim uses. Their codes are the C API's.
#pragma once

#include "adapter/containers.h"

namespace tensorflow {

namespace error {
enum Code : int {};
}

struct SourceLocation {
  uint32_t line;
  const char* file_name;
};

class Status {
 public:
  Status() = default;
  EXPORT Status(error::Code code, std::string_view message, SourceLocation = {});
  EXPORT void IgnoreError() const;

  bool ok() const { return !state_; }
  TF_Code code() const { return TF_Code(state_->code); }
  std::string_view message() const { return state_->msg; }
  // The first error stays.
  EXPORT void Update(const Status& other);
  EXPORT std::string ToString() const;

 private:
  EXPORT void MaybeAddSourceLocation(SourceLocation);

  struct State {
    error::Code code;
    std::string msg;
    std::unordered_map<std::string, std::string> payloads;
    oplink::Unused<72> source_locations;  // an InlinedVector, which is empty when it is zero
  };

  EXPORT static const std::string& empty_string();
  EXPORT void SlowCopyFrom(const State* other);

  std::vector<char> stack_trace_;  // never filled
  std::unique_ptr<State> state_;
};

EXPORT Status OkStatus();

namespace internal_statusor {
class Helper {
 public:
  EXPORT static void HandleInvalidStatusCtorArg(Status* status);
};
}  // namespace internal_statusor

}  // namespace tensorflow

namespace absl {
inline namespace lts_20220623 {

namespace status_internal {
struct StatusRep {
  int32_t ref;
  TF_Code code;
  std::string message;
  void* payloads;
};
}  // namespace status_internal

// Those that the adapter makes are handed to an op library, which frees them.
class Status {
 public:
  Status() = default;
  explicit Status(const oplink::Failure& failure);
  Status(Status&& other) : rep_(std::exchange(other.rep_, 0)) {}

  tensorflow::Status AsTensorFlow() const;

 private:
  static constexpr uintptr_t kOnHeap = 1, kInlineCodeShift = 2;
  uintptr_t rep_ = 0;
};

template <class T>
class StatusOr {
 public:
  StatusOr(T value) : data_(std::move(value)) {}
  explicit StatusOr(const oplink::Failure& failure) : status_(failure) {}
  ~StatusOr();  // the op library's to run

 private:
  Status status_;
  union {
    T data_;
  };
  char unused_empty_bases_[5];
};

}  // namespace lts_20220623
}  // namespace absl

namespace oplink {

tensorflow::Status Error(TF_Code code, const auto&... parts) {
  return {tensorflow::error::Code(code), Cat(parts...)};
}

// For a function that reports its failures as a status.
tensorflow::Status AsStatus(const auto& body) {
  try {
    body();
    return {};
  } catch (const Failure& failure) {
    return Error(failure.code, failure.message);
  }
}

inline void ThrowIfError(const tensorflow::Status& status) {
  if (!status.ok()) Fail(status.code(), status.message());
}

}  // namespace oplink
