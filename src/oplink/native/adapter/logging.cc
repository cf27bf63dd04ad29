// LOG and CHECK in the op libraries.
#include "adapter/streams.h"

namespace tensorflow::internal {

class LogMessage : public oplink::TextStream {
 public:
  EXPORT LogMessage(const char* file, int line, int severity);
  EXPORT ~LogMessage() override;
  EXPORT static int64_t MaxVLogLevel() { return 0; }
  EXPORT static bool VmoduleActivated(const char* file, int level);

 private:
  const char* fname_;
  int line_;
  int severity_;
};

class LogMessageFatal : public LogMessage {
 public:
  EXPORT LogMessageFatal(const char* file, int line);
  EXPORT ~LogMessageFatal() override;
};

class CheckOpMessageBuilder {
 public:
  EXPORT explicit CheckOpMessageBuilder(const char* expression);
  EXPORT ~CheckOpMessageBuilder();
  EXPORT std::ostream* ForVar2();
  EXPORT std::string* NewString();

 private:
  oplink::TextStream* stream_;
};

constexpr int kInfo = 0, kFatal = 3;

LogMessage::LogMessage(const char* file, int line, int severity)
    : fname_(file), line_(line), severity_(severity) {}

LogMessage::~LogMessage() {
  if (severity_ > kInfo && severity_ < kFatal)
    oplink::Say(oplink::Cat(fname_, ":", line_, "] ", text()));
}

bool LogMessage::VmoduleActivated(const char*, int) { return false; }

// The library was compiled on the promise that the destructor neither returns nor throws. So the
// op fails here, before the library has written its words.
LogMessageFatal::LogMessageFatal(const char* file, int line) : LogMessage(file, line, kFatal) {
  oplink::FailCheck(oplink::Cat("see ", file, ":", line), file, line);
}

LogMessageFatal::~LogMessageFatal() { abort(); }

CheckOpMessageBuilder::CheckOpMessageBuilder(const char* expression)
    : stream_(new oplink::TextStream) {
  stream_->text() = oplink::Cat(expression, " (");
}

CheckOpMessageBuilder::~CheckOpMessageBuilder() { delete stream_; }

std::ostream* CheckOpMessageBuilder::ForVar2() {
  stream_->text() += " vs. ";
  return stream_;
}

// The library would never free the result, as it expects to abort.
std::string* CheckOpMessageBuilder::NewString() {
  oplink::FailCheck(oplink::Cat(stream_->text(), ")"));
}

}  // namespace tensorflow::internal
