#include "tensorflow/core/framework/common_shape_fns.h"
#include "tensorflow/core/framework/op.h"
#include "tensorflow/core/framework/op_kernel.h"

using namespace tensorflow;

extern "C" int answer();

REGISTER_OP("Answer").Output("answer: int32").SetShapeFn(shape_inference::UnknownShape);

class AnswerOp : public OpKernel {
 public:
  using OpKernel::OpKernel;

  void Compute(OpKernelContext* context) override {
    Tensor* output = nullptr;
    OP_REQUIRES_OK(context, context->allocate_output(0, TensorShape({1}), &output));
    output->flat<int32>()(0) = answer();
  }
};

REGISTER_KERNEL_BUILDER(Name("Answer").Device(DEVICE_CPU), AnswerOp);
