// Ops, compiled by MSVC against the real 2.10 headers, that call those of the adapter's symbols
// which no input makes upstream's ops reach.
#include <stdexcept>

#include "tensorflow/core/framework/op_kernel.h"
#include "tensorflow/core/framework/variant_tensor_data.h"
#include "tensorflow/core/util/work_sharder.h"

using namespace tensorflow;

class Probe : public OpKernel {
 public:
  explicit Probe(OpKernelConstruction* context) : OpKernel(context) {
    OP_REQUIRES_OK(context, context->GetAttr("action", &action_));
  }

  void Compute(OpKernelContext* context) override {
    const Tensor& input = context->input(0);
    std::string result;
    if (action_ == "numbers") {
      result = strings::StrCat(INT32_MIN, " ", INT64_MIN, " ", UINT64_MAX, " ", 0.1f, " ", 1 / 3.f);
    } else if (action_ == "slice") {
      const Tensor rows = input.Slice(1, 3);
      result =
          strings::StrCat(rows.shape().DebugString(), rows.unaligned_flat<int64_t>()(0), name());
    } else if (action_ == "variant") {
      VariantTensorData written, read;
      written.set_type_name("kind");
      written.set_metadata(std::string(300, 'm'));
      std::string bytes;
      const bool whole = written.SerializeToString(&bytes) && read.ParseFromString(bytes);
      const bool cut = read.ParseFromString(bytes.substr(0, 100));
      result = strings::StrCat(whole, cut, read.type_name(), read.metadata_string().size());
    } else if (action_ == "log") {
      LOG(WARNING) << "a warning of " << 2.5;
    } else if (action_ == "type") {
      input.flat<float>();
    } else if (action_ == "rank") {
      input.vec<int64_t>();
    } else if (action_ == "graph") {
      AttrValue value;
    } else if (action_ == "throw") {
      throw std::out_of_range("no");
    } else if (action_ == "thread") {
      const auto& threads = *context->device()->tensorflow_cpu_worker_threads();
      OP_REQUIRES(context, threads.num_threads == 4, errors::Internal(threads.num_threads));
      Shard(threads.num_threads, threads.workers, 64, 1 << 20,
            [&](int64_t start, int64_t) { input.dim_size(start == 63 ? 2 : 0); });
    } else if (action_ == "check") {
      CHECK_EQ(input.dims(), 7) << "and why";
    } else if (action_ == "fatal") {
      CHECK(input.dims() == 7);
    }
    Tensor* output;
    OP_REQUIRES_OK(context, context->allocate_output(0, TensorShape({1}), &output));
    output->flat<tstring>()(0) = result;
  }

 private:
  std::string action_;
};

class CopyStrings : public OpKernel {
 public:
  using OpKernel::OpKernel;

  void Compute(OpKernelContext* context) override {
    Tensor* output;
    OP_REQUIRES_OK(context, context->allocate_output(0, TensorShape({1}), &output));
    output->flat<tstring>()(0) = context->input(0).flat<tstring>()(0);
  }
};

REGISTER_OP("CopyStrings").Input("input: string").Output("result: string");
REGISTER_KERNEL_BUILDER(Name("CopyStrings").Device(DEVICE_CPU), CopyStrings);
REGISTER_OP("Probe").Input("input: int64").Attr("action: string").Output("result: string");
REGISTER_KERNEL_BUILDER(Name("Probe").Device(DEVICE_CPU), Probe);
