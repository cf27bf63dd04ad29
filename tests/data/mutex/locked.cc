// Locks a std::mutex, and answers with the version of the VC runtime that did the locking.
#include <windows.h>

#include <mutex>

#include "tensorflow/core/framework/common_shape_fns.h"
#include "tensorflow/core/framework/op.h"
#include "tensorflow/core/framework/op_kernel.h"

using namespace tensorflow;

REGISTER_OP("LockedRuntimeVersion")
    .Output("version: int32")
    .SetIsStateful()
    .SetShapeFn(shape_inference::UnknownShape);

static DWORD RuntimeVersion() {
  HMODULE runtime = GetModuleHandleW(L"msvcp140.dll");
  HRSRC resource = FindResource(runtime, MAKEINTRESOURCE(VS_VERSION_INFO), RT_VERSION);
  auto* word = static_cast<const DWORD*>(LockResource(LoadResource(runtime, resource)));
  while (*word != VS_FFI_SIGNATURE) ++word;
  return reinterpret_cast<const VS_FIXEDFILEINFO*>(word)->dwFileVersionMS;
}

class LockedRuntimeVersionOp : public OpKernel {
 public:
  using OpKernel::OpKernel;

  void Compute(OpKernelContext* context) override {
    std::lock_guard<std::mutex> lock(mutex_);
    Tensor* version = nullptr;
    OP_REQUIRES_OK(context, context->allocate_output(0, TensorShape({2}), &version));
    version->flat<int32>()(0) = HIWORD(RuntimeVersion());
    version->flat<int32>()(1) = LOWORD(RuntimeVersion());
  }

 private:
  std::mutex mutex_;
};

REGISTER_KERNEL_BUILDER(Name("LockedRuntimeVersion").Device(DEVICE_CPU), LockedRuntimeVersionOp);
