#include "guest/input_checks.h"

namespace oplink::guest {

static void RequireBytes(TF_OpKernelContext* call, uint64_t least, const HostStatus& status) {
  const HostTensor input = HostInput(call, 0, status);
  if (input.size() != 1) Fail(TF_INVALID_ARGUMENT, "The input should be one string");
  if (const uint64_t bytes = input.data<TString>()->view().size(); bytes < least) {
    Fail(TF_INVALID_ARGUMENT, "The input has ", bytes, " bytes, and needs at least ", least);
  }
}

static void NotEmpty(TF_OpKernelContext* call, const HostStatus& status) {
  RequireBytes(call, 1, status);
}

// Two pixels side by side share their colour, so a row's last pixel is read with a neighbour.
static uint64_t InPairs(uint64_t pixels) { return (pixels + 1) / 2 * 2; }

static uint64_t Nv12Bytes(uint64_t height, uint64_t width) {
  return (height + (height - 1) / 2) * width + InPairs(width);
}

static uint64_t Yuy2Bytes(uint64_t height, uint64_t width) {
  return 2 * ((height - 1) * width + InPairs(width));
}

template <auto kBytes>
static void WholeFrame(TF_OpKernelContext* call, const HostStatus& status) {
  const HostTensor size = HostInput(call, 1, status);
  const int32_t* sides = size.size() == 2 ? size.data<int32_t>() : nullptr;
  if (!sides || sides[0] < 1 || sides[1] < 1) {
    Fail(TF_INVALID_ARGUMENT, "size should be a positive height and width");
  }
  RequireBytes(call, kBytes(sides[0], sides[1]), status);
}

InputCheck InputCheckNamed(std::string_view name) {
  if (name == "not_empty") return NotEmpty;
  if (name == "nv12_frame") return WholeFrame<Nv12Bytes>;
  if (name == "yuy2_frame") return WholeFrame<Yuy2Bytes>;
  return nullptr;
}

}  // namespace oplink::guest
