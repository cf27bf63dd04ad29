#include "adapter/status.h"

#include "adapter/streams.h"

namespace tensorflow {

Status::Status(error::Code code, std::string_view message, SourceLocation)
    : state_(new State{code, message, {}, {}}) {}

void Status::Update(const Status& other) {
  if (ok()) SlowCopyFrom(other.state_.get());
}

void Status::SlowCopyFrom(const State* other) {
  *this = other ? Status(other->code, other->msg) : Status();
}

const std::string& Status::empty_string() {
  [[clang::no_destroy]] static constinit const std::string empty;
  return empty;
}

std::string Status::ToString() const {
  constexpr const char* kCodes[] = {"OK",
                                    "CANCELLED",
                                    "UNKNOWN",
                                    "INVALID_ARGUMENT",
                                    "DEADLINE_EXCEEDED",
                                    "NOT_FOUND",
                                    "ALREADY_EXISTS",
                                    "PERMISSION_DENIED",
                                    "RESOURCE_EXHAUSTED",
                                    "FAILED_PRECONDITION",
                                    "ABORTED",
                                    "OUT_OF_RANGE",
                                    "UNIMPLEMENTED",
                                    "INTERNAL",
                                    "UNAVAILABLE",
                                    "DATA_LOSS",
                                    "UNAUTHENTICATED"};
  if (ok()) return kCodes[0];
  const size_t number = code();
  return oplink::Cat(kCodes[number < sizeof kCodes / sizeof *kCodes ? number : 2], ": ", message());
}

EXPORT std::ostream& operator<<(std::ostream& stream, const Status& status) {
  const std::string text = status.ToString();
  return stream.write(text.data(), text.size());
}

EXPORT std::string* TfCheckOpHelperOutOfLine(const Status& status, const char* expression) {
  oplink::FailCheck(oplink::Cat(expression, " gave ", status.ToString()));
}

void Status::IgnoreError() const {}

// The C API has no place for them.
void Status::MaybeAddSourceLocation(SourceLocation) {}

Status OkStatus() { return {}; }

void internal_statusor::Helper::HandleInvalidStatusCtorArg(Status* status) {
  *status = oplink::Error(TF_INTERNAL, "StatusOr was given OK in place of a value");
}

}  // namespace tensorflow

absl::Status::Status(const oplink::Failure& failure)
    : rep_(kOnHeap + reinterpret_cast<uintptr_t>(new status_internal::StatusRep{
                         1, failure.code, failure.message, nullptr})) {}

tensorflow::Status absl::Status::AsTensorFlow() const {
  if (!rep_) return {};
  if (!(rep_ & kOnHeap)) return oplink::Error(TF_Code(rep_ >> kInlineCodeShift));
  const auto* rep = reinterpret_cast<status_internal::StatusRep*>(rep_ - kOnHeap);
  return oplink::Error(rep->code, rep->message);
}
