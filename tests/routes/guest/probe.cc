// A user's op library, for TensorFlow 2.10, with what contrib and I/O do not show of a guest.
#include <atomic>

#include "tensorflow/core/framework/op.h"
#include "tensorflow/core/framework/op_kernel.h"
#include "tensorflow/core/framework/resource_mgr.h"

using namespace tensorflow;

#define PROBE(name, Kernel) REGISTER_KERNEL_BUILDER(Name(name).Device(DEVICE_CPU), Kernel)

template <class T>
static void Give(OpKernelContext* context, T value) {
  Tensor* output = nullptr;
  OP_REQUIRES_OK(context, context->allocate_output(0, TensorShape({}), &output));
  output->scalar<T>()() = value;
}

struct Counter : OpKernel {
  using OpKernel::OpKernel;
  void Compute(OpKernelContext* context) override { Give<int32>(context, ++count); }
  int count = 0;
};
REGISTER_OP("ProbeCounter").Output("count: int32").SetIsStateful();
PROBE("ProbeCounter", Counter);

static std::atomic<int> boxes_made, boxes_alive;
struct Box : ResourceBase {
  Box() { ++boxes_alive; }
  ~Box() override { --boxes_alive; }
  std::string DebugString() const override { return "box"; }
  const int tag = ++boxes_made;
};

struct MakeBox : OpKernel {
  using OpKernel::OpKernel;
  void Compute(OpKernelContext* context) override {
    Give(context, ResourceHandle::MakeRefCountingHandle(new Box, context->device()->name()));
  }
};
REGISTER_OP("ProbeBox").Output("box: resource");
PROBE("ProbeBox", MakeBox);

struct Tag : OpKernel {
  using OpKernel::OpKernel;
  void Compute(OpKernelContext* context) override {
    const auto box = HandleFromInput(context, 0).GetResource<Box>();
    OP_REQUIRES_OK(context, box.status());
    Give<int32>(context, (*box)->tag);
  }
};
REGISTER_OP("ProbeTag").Input("box: resource").Output("tag: int32");
PROBE("ProbeTag", Tag);

struct BoxesAlive : OpKernel {
  using OpKernel::OpKernel;
  void Compute(OpKernelContext* context) override { Give<int32>(context, boxes_alive); }
};
REGISTER_OP("ProbeBoxesAlive").Output("count: int32").SetIsStateful();
PROBE("ProbeBoxesAlive", BoxesAlive);

struct Threads : OpKernel {
  using OpKernel::OpKernel;
  void Compute(OpKernelContext* context) override {
    Give<int32>(context, context->device()->tensorflow_cpu_worker_threads()->num_threads);
  }
};
REGISTER_OP("ProbeThreads").Output("count: int32").SetIsStateful();
PROBE("ProbeThreads", Threads);

struct Attrs : OpKernel {
  explicit Attrs(OpKernelConstruction* construction) : OpKernel(construction) {
    for (const char* name : {"text", "number", "ratio", "flag", "kind", "size", "texts", "numbers",
                             "ratios", "flags", "kinds", "sizes", "none"}) {
      summary += SummarizeAttrValue(def().attr().at(name)) + ";";
    }
  }
  void Compute(OpKernelContext* context) override { Give<tstring>(context, summary); }
  std::string summary;
};
REGISTER_OP("ProbeAttrs")
    .Attr("text: string = 'a\"b'")
    .Attr("number: int = -3")
    .Attr("ratio: float = 0.25")
    .Attr("flag: bool = true")
    .Attr("kind: {half, int64} = DT_HALF")
    .Attr("size: shape = { dim { size: -1 } dim { size: 0 } }")
    .Attr("texts: list({'x', 'y'}) >= 1 = ['y', 'x']")
    .Attr("numbers: list(int) = [0, -1]")
    .Attr("ratios: list(float) = [0.5, -2]")
    .Attr("flags: list(bool) = [true, false]")
    .Attr("kinds: list(type) = [DT_STRING]")
    .Attr("sizes: list(shape) = [{}, { unknown_rank: true }]")
    .Attr("none: list(string) = []")
    .Output("summary: string");
PROBE("ProbeAttrs", Attrs);

REGISTER_OP("ProbeDataset").Output("dataset: variant");
