// What ordinary ops ask of TensorFlow. The cases run in 2.10's own core too, which judges them.
#define EIGEN_USE_THREADS
#include <sstream>

#include "tensorflow/core/framework/common_shape_fns.h"
#include "tensorflow/core/framework/op_kernel.h"
#include "tensorflow/core/framework/shape_inference.h"
#include "tensorflow/core/platform/threadpool.h"

using namespace tensorflow;
using shape_inference::DimensionHandle;
using shape_inference::InferenceContext;
using shape_inference::ShapeHandle;

static void Give(OpKernelContext* context, const std::vector<std::string>& facts) {
  Tensor* output;
  OP_REQUIRES_OK(context, context->allocate_output(0, {int64_t(facts.size())}, &output));
  std::copy(facts.begin(), facts.end(), output->vec<tstring>().data());
}

template <class List>
static std::string Joined(const List& list) {
  std::string text;
  for (const auto& one : list) strings::StrAppend(&text, "<", one, ">");
  return text;
}

REGISTER_OP("AddAll")
    .Input("x: N * float")
    .Attr("N: int")
    .Output("y: float")
    .SetIsCommutative()
    .SetIsAggregate()
    .SetShapeFn(shape_inference::UnchangedShape);

class AddAll : public OpKernel {
 public:
  explicit AddAll(OpKernelConstruction* context)
      : OpKernel(context), count_(context->num_inputs()) {}

  void Compute(OpKernelContext* context) override {
    Tensor* sum;
    OP_REQUIRES_OK(context, context->forward_input_or_allocate_output(
                                {"none"}, "y", context->input(0).shape(), &sum));
    sum->flat<float>().setZero();
    for (int i = 0; i < count_; ++i) {
      sum->flat<float>().device(context->eigen_cpu_device()) += context->input(i).flat<float>();
    }
  }

 private:
  int count_;
};
REGISTER_KERNEL_BUILDER(Name("AddAll").Device(DEVICE_CPU).HostMemory("y"), AddAll);

// Its lists have three different lengths.
REGISTER_OP("Lists")
    .Input("first: N * int32")
    .Input("one: float32")
    .Input("mixed: Tmixed")
    .Output("facts: string")
    .Output("copies: M * int32")
    .Output("same: float")
    .Attr("N: int >= 0")
    .Attr("M: int = 1")
    .Attr("Tmixed: list(type) = [DT_STRING, DT_INT64, DT_BOOL]")
    .SetShapeFn([](InferenceContext* c) {
      std::vector<ShapeHandle> first, mixed;
      TF_RETURN_IF_ERROR(c->input("first", &first));
      TF_RETURN_IF_ERROR(c->input("mixed", &mixed));
      c->set_output(0, c->Vector(mixed.size()));
      first.resize(c->num_outputs() - 2, c->UnknownShape());
      TF_RETURN_IF_ERROR(c->set_output("copies", first));
      return c->set_output("same", {mixed.back()});
    });

class Lists : public OpKernel {
 public:
  explicit Lists(OpKernelConstruction* context) : OpKernel(context) {
    int start, stop;
    OP_REQUIRES_OK(context, InputRange("mixed", &start, &stop));
    OP_REQUIRES_OK(context, context->MatchSignature(input_types(), output_types()));
    facts_ = {strings::StrCat(DataTypeSliceString(context->input_types()), " -> ",
                              DataTypeSliceString(context->output_types())),
              strings::StrCat(context->num_inputs(), " ", num_outputs(), " ", start, " ", stop, " ",
                              DataTypeString(context->input_type(3)), " ",
                              context->device_type().type(), " ", type_string(), " ", IsExpensive(),
                              context->HasAttr("Tmixed"), context->HasAttr("other")),
              strings::StrCat(context->graph_def_version() > 1000, " ",
                              context->MatchSignature({DT_FLOAT}, {}).code())};
  }

  void Compute(OpKernelContext* context) override {
    OpInputList first;
    OpOutputList copies;
    OP_REQUIRES_OK(context, context->input_list("first", &first));
    OP_REQUIRES_OK(context, context->output_list("copies", &copies));
    for (int i = 0; i < copies.size(); ++i) copies.set(i, first[first.size() - 1 - i]);
    Give(context, facts_);

    const Tensor* one;
    Tensor* same;
    OP_REQUIRES_OK(context, context->input("one", &one));
    OP_REQUIRES_OK(context, context->allocate_output("same", one->shape(), &same));
    *same = *one;
  }

 private:
  std::vector<std::string> facts_;
};
REGISTER_KERNEL_BUILDER(Name("Lists").Device(DEVICE_CPU), Lists);

REGISTER_OP("Helpers")
    .Input("x: int32")
    .Output("facts: string")
    .Attr("words: list({'a', 'long word'}) = ['a', 'long word']")
    .Attr("flags: list(bool) = [true, false, true]")
    .Attr("types: list({float, int64}) = [DT_INT64]")
    .Attr("none: list(float) = []")
    .Attr("kind: numbertype = DT_HALF")
    .Attr("text: string = '{x}'")
    .Attr("whole: shape = { dim { size: 2 } dim { size: 3 } }")
    .Attr("partial: shape = { dim { size: -1 } dim { size: 3 } }")
    .Attr("unknown: shape = { unknown_rank: true }")
    .SetIsStateful()  // so that it runs in a step, and not while constants are folded
    .SetShapeFn(shape_inference::UnknownShape);

class Helpers : public OpKernel {
 public:
  explicit Helpers(OpKernelConstruction* context) : OpKernel(context) {
    std::vector<std::string> words;
    std::vector<bool> flags;
    std::vector<float> none;
    DataTypeVector types;
    DataType kind;
    tstring text;
    OP_REQUIRES_OK(context, context->GetAttr("words", &words));
    OP_REQUIRES_OK(context, context->GetAttr("flags", &flags));
    OP_REQUIRES_OK(context, context->GetAttr("none", &none));
    OP_REQUIRES_OK(context, context->GetAttr("types", &types));
    OP_REQUIRES_OK(context, context->GetAttr("kind", &kind));
    OP_REQUIRES_OK(context, context->GetAttr("text", &text));
    OP_REQUIRES_OK(context, context->GetAttr("whole", &whole_));
    OP_REQUIRES_OK(context, context->GetAttr("partial", &partial_));
    OP_REQUIRES_OK(context, context->GetAttr("unknown", &unknown_));
    attrs_ = strings::StrCat(Joined(words), Joined(std::vector<int>(flags.begin(), flags.end())),
                             none.size(), DataTypeVectorString(types), DataTypeSize(kind), text);
  }

  void Compute(OpKernelContext* context) override {
    const Tensor& x = context->input(0);
    TensorShape made, last({3});
    PartialTensorShape merged;
    const Status refused = TensorShapeUtils::MakeShape(std::vector<int64_t>{-1}, &made);
    Status status;
    status = refused;
    status.Update(errors::Internal("later"));
    TF_CHECK_OK(TensorShapeUtils::MakeShape(x.flat<int32>().data(), 2, &made));
    OP_REQUIRES_OK(context, partial_.MergeWith(PartialTensorShape({7, -1}), &merged));
    std::vector<int64_t> sizes;
    for (const auto size : made) sizes.push_back(size.size);
    std::ostringstream stream;
    stream << errors::NotFound(0.1, " ", 7u) << OkStatus().error_message();
    VLOG(1) << "not shown";
    Give(context,
         {attrs_,
          strings::StrCat(partial_.DebugString(), unknown_.DebugString(), merged.DebugString(),
                          partial_.Concatenate(partial_).Concatenate(5).DebugString(),
                          partial_.Concatenate(unknown_).dims(), partial_.dim_size(0),
                          partial_.num_elements()),
          Joined(std::vector<int>{partial_.IsCompatibleWith(whole_),
                                  partial_.IsCompatibleWith(last), unknown_.IsCompatibleWith(last),
                                  partial_.IsIdenticalTo(whole_), partial_.AsTensorShape(&made),
                                  merged.IsFullyDefined(), TensorShapeUtils::EndsWith(whole_, last),
                                  TensorShapeUtils::StartsWith(whole_, last)}),
          strings::StrCat(Joined(sizes), status.code(), " ", stream.str()),
          strings::StrCat(
              x.SubSlice(1).shape().DebugString(), x.SubSlice(1).unaligned_flat<int32>()(0), " ",
              x.TotalBytes(), " ", x.tensor_data().size(), " ", Tensor(DT_INT32).IsInitialized(),
              context->device()->tensorflow_cpu_worker_threads()->workers->NumThreads() > 0,
              context->step_id() != 0)});
  }

 private:
  std::string attrs_;
  TensorShape whole_;
  PartialTensorShape partial_, unknown_;
};
REGISTER_KERNEL_BUILDER(Name("Helpers").Device(DEVICE_CPU), Helpers);

// It has no kernel, and only its static shapes are compared.
REGISTER_OP("Shapes")
    .Input("x: T")
    .Input("y: T")
    .Input("sizes: int32")
    .Output("broadcast: T")
    .Output("sums: T")
    .Output("attrs: T")
    .Output("sized: T")
    .Attr("T: type")
    .Attr("scale: float = 2.5")
    .Attr("strides: list(int) = [4, 6]")
    .SetShapeFn([](InferenceContext* c) {
      DataType type;
      float scale;
      std::vector<int32> strides;
      DimensionHandle least, most, half, any;
      ShapeHandle attrs, sized;
      TF_RETURN_IF_ERROR(shape_inference::BroadcastBinaryOpShapeFn(c));
      ShapeHandle x, y;
      TF_RETURN_IF_ERROR(c->WithRankAtLeast(c->input(0), 1, &x));
      TF_RETURN_IF_ERROR(c->WithRankAtLeast(c->input(1), 1, &y));
      TF_RETURN_IF_ERROR(c->Min(c->Dim(x, 0), c->Dim(y, 0), &least));
      TF_RETURN_IF_ERROR(c->Max(c->Dim(x, 0), c->Dim(y, 0), &most));
      TF_RETURN_IF_ERROR(c->Divide(c->Dim(x, -1), 2, false, &half));
      TF_RETURN_IF_ERROR(c->MakeDimForScalarInput(2, &any));
      c->set_output(1, c->MakeShape({least, most, half, any, c->FullyDefined(x),
                                     int64_t(c->DebugString(y).size())}));
      TF_RETURN_IF_ERROR(c->GetAttr("T", &type));
      TF_RETURN_IF_ERROR(c->GetAttr("scale", &scale));
      TF_RETURN_IF_ERROR(c->GetAttr("strides", &strides));
      const PartialTensorShape partial(
          {type, int64_t(2 * scale), strides[1], -1, c->graph_def_version()});
      TF_RETURN_IF_ERROR(c->MakeShapeFromPartialTensorShape(partial, &attrs));
      c->set_output(2, attrs);
      TF_RETURN_IF_ERROR(c->MakeShapeFromShapeTensor(2, &sized));
      c->set_output(3, sized);
      return OkStatus();
    });

REGISTER_OP("Total").Input("x: float").Output("y: float").SetShapeFn(shape_inference::ScalarShape);
