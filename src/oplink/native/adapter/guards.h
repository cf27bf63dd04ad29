// Upstream's kernels trust their inputs. A guard runs first, and refuses a request with which the
// kernel would leave its memory or never end. What a kernel checks itself is left to the kernel,
// so that the message stays Linux's.
#pragma once

#include "adapter/op_kernel.h"

namespace oplink {

// `op` is upstream's name for it.
std::vector<const Guard*> GuardsOf(std::string_view op);

// Throws a refusal. False if a guard has given the outputs, so that the kernel must not run.
bool PassesGuards(Call& call);

}  // namespace oplink
