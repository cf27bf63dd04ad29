// The few ops of tf.contrib that a guest cannot run rightly, as kernels of the host's.
#pragma once

#include "base/host.h"

namespace oplink::guest {

using ComputeFunction = void (*)(void* kernel, TF_OpKernelContext*);

// By the name that a recipe gives it. Null for any other name.
ComputeFunction OwnKernel(std::string_view name);

}  // namespace oplink::guest
