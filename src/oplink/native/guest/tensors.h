// Tensors, from one core to the other. Numbers are never copied: each side borrows the other's.
#pragma once

#include "guest/guest_core.h"

namespace oplink::guest {

OwnedTensor ToGuest(HostTensor tensor);
void SetHostOutput(TF_OpKernelContext* call, int index, OwnedTensor tensor,
                   const HostStatus& status);

}  // namespace oplink::guest
