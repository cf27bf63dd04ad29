// A running kernel's inputs and outputs.
#pragma once

#include "base/input.h"

namespace oplink::kernels {

// One run of a kernel.
class Call {
 public:
  Call(TF_OpKernelContext* context, const char* op, const HostStatus& status)
      : context_(context), op_(op), status_(status) {}

  int num_inputs() const { return TF_NumInputs(context_); }
  Input input(int index, const char* name) const {
    return {HostInput(context_, index, status_), op_, name};
  }

  HostTensor output(int index, std::initializer_list<int64_t> dims) const {
    return HostOutput(context_, index, dims.begin(), dims.size(), status_);
  }
  // Gives a vector of the integer type that the node declares.
  void set_integers(int index, const std::vector<int64_t>& values) const {
    const HostTensor tensor = output(index, {int64_t(values.size())});
    if (tensor.dtype() == TF_INT32) {
      int32_t* next = tensor.data<int32_t>();
      for (const int64_t value : values) *next++ = int32_t(value);
    } else {
      int64_t* next = tensor.data<int64_t>();
      for (const int64_t value : values) *next++ = value;
    }
  }
  void set_texts(int index, const auto& texts) const {
    const HostTensor tensor = output(index, {int64_t(texts.size())});
    TString* next = tensor.data<TString>();
    for (const std::string_view text : texts) next++->assign(text);
  }

 private:
  TF_OpKernelContext* context_;
  const char* op_;
  const HostStatus& status_;
};

}  // namespace oplink::kernels
