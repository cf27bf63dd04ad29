#include <string>

#include "absl/container/flat_hash_map.h"
#include "absl/status/status.h"
#include "absl/strings/str_format.h"
#include "absl/synchronization/mutex.h"
#include "re2/re2.h"
#include "tally.pb.h"
#include "tensorflow/core/framework/common_shape_fns.h"
#include "tensorflow/core/framework/op.h"
#include "tensorflow/core/framework/op_kernel.h"

using namespace tensorflow;

REGISTER_OP("Tally")
    .Input("text: string")
    .Input("pattern: string")
    .Output("answers: string")
    .SetShapeFn(shape_inference::UnknownShape);

class TallyOp : public OpKernel {
 public:
  using OpKernel::OpKernel;

  void Compute(OpKernelContext* context) override {
    absl::MutexLock lock(&mutex_);
    const std::string text = context->input(0).flat<tstring>()(0);
    const RE2 pattern(std::string(context->input(1).flat<tstring>()(0)), RE2::Quiet);
    // The library's Abseil makes this status, and the core's reads and frees it.
    OP_REQUIRES(context, pattern.ok(),
                absl::InvalidArgumentError(absl::StrFormat("Bad pattern: %s", pattern.error())));

    tally::Counts counts;
    absl::flat_hash_map<std::string, tally::Count*> seen;
    re2::StringPiece rest(text);
    for (std::string word; RE2::FindAndConsume(&rest, pattern, &word);) {
      tally::Count*& count = seen[word];
      if (!count) (count = counts.add_count())->set_word(word);
      count->set_times(count->times() + 1);
    }
    tally::Counts parsed;
    OP_REQUIRES(context, parsed.ParseFromString(counts.SerializeAsString()),
                absl::InternalError("The message does not parse."));

    Tensor* output = nullptr;
    OP_REQUIRES_OK(context, context->allocate_output(0, TensorShape({2}), &output));
    auto answers = output->flat<tstring>();
    answers(0) = parsed.ShortDebugString();
    // The core's message, through the library's protobuf, as tflite::shim prints it.
    const std::string node = def().DebugString();
    answers(1) = RE2::PartialMatch(node, "op: \"Tally\"") ? "Tally" : node;
  }

 private:
  absl::Mutex mutex_;
};

REGISTER_KERNEL_BUILDER(Name("Tally").Device(DEVICE_CPU), TallyOp);
