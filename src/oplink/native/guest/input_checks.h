// Checks for inputs on which a library's kernel would crash, or read memory that is not the
// input's.
#pragma once

#include "guest/guest_core.h"

namespace oplink::guest {

using InputCheck = void (*)(TF_OpKernelContext*, const HostStatus&);

// The check that a recipe's `input_checks` calls `name`, or null. It throws if the inputs fail it.
InputCheck InputCheckNamed(std::string_view name);

}  // namespace oplink::guest
