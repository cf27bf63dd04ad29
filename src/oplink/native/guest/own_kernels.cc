#include "guest/own_kernels.h"

namespace oplink::guest {

// MurmurHash2 for 64 bits with libstdc++'s seed, which is std::hash on Linux.
static uint64_t LinuxHash(std::string_view rest) {
  constexpr uint64_t kSeed = 0xc70f6907, kFactor = 0xc6a4a7935bd1e995;
  const auto mix = [](uint64_t value) { return value ^ value >> 47; };
  uint64_t hash = kSeed ^ rest.size() * kFactor;
  for (; !rest.empty(); rest = rest.substr(sizeof hash)) {
    uint64_t word = 0;
    memcpy(&word, rest.data(), std::min(rest.size(), sizeof word));
    hash = (hash ^ (rest.size() < sizeof word ? word : mix(word * kFactor) * kFactor)) * kFactor;
  }
  return mix(mix(hash) * kFactor);
}

// Upstream's kernel has Windows' std::hash, with which a forest from Linux would predict wrongly.
static void ReinterpretStringToFloat(TF_OpKernelContext* call, const HostStatus& status) {
  const HostTensor input = HostInput(call, 0, status);
  std::vector<int64_t> dims;
  for (int axis = 0; axis < input.rank(); ++axis) dims.push_back(input.dim(axis));
  const HostTensor output = HostOutput(call, 0, dims.data(), dims.size(), status);
  const TString* texts = input.data<TString>();
  float* numbers = output.data<float>();
  for (int64_t i = 0, count = input.size(); i < count; ++i) {
    numbers[i] = float(LinuxHash(texts[i].view()));
  }
}

// A reference variable's own data, not a copy.
static HostTensor Variable(TF_OpKernelContext* call, int index, const HostStatus& status) {
  // TensorFlow 2.20 and 2.21 do not export it.
  using Get = void (*)(TF_OpKernelContext*, int index, bool lock_held, bool is_variant, bool sparse,
                       void* copy_function, TF_Tensor** result, TF_Status*);
  constexpr uint32_t kByAddressAndUncounted = 4 | 2;
  void* core = nullptr;
  GetModuleHandleExW(kByAddressAndUncounted, reinterpret_cast<void*>(TF_Version), &core);
  const auto get = reinterpret_cast<Get>(GetProcAddress(core, "TF_GetInputTensorFromVariable"));
  if (!get) Fail(TF_UNIMPLEMENTED, "This core's C API gives a kernel no reference variable");
  TF_Tensor* tensor = nullptr;
  get(call, index, false, false, false, nullptr, &tensor, status);
  status.Check();
  return HostTensor(tensor);
}

static void ObtainNext(TF_OpKernelContext* call, const HostStatus& status) {
  const HostTensor list = HostInput(call, 0, status), counter = Variable(call, 1, status);
  if (!list.size() || counter.size() != 1 || *counter.data<int64_t>() < -1) {
    Fail(TF_INVALID_ARGUMENT, "The op needs a list with an element, and one counter from -1 up");
  }
  const int64_t next = (uint64_t(*counter.data<int64_t>()) + 1) % list.size();
  *counter.data<int64_t>() = next;
  HostOutput(call, 0, nullptr, 0, status)
      .data<TString>()
      ->assign(list.data<TString>()[next].view());
}

static void ScatterAddNdim(TF_OpKernelContext* call, const HostStatus& status) {
  const HostTensor totals = Variable(call, 0, status), indices = HostInput(call, 1, status),
                   deltas = HostInput(call, 2, status);
  if (indices.rank() && !indices.dim(0)) return;
  if (indices.rank() != 2) Fail(TF_INVALID_ARGUMENT, "indices should be two-dimensional");
  const int64_t updates = indices.dim(0), depth = indices.dim(1);
  bool fits = deltas.rank() && depth + deltas.rank() == totals.rank() + 1;
  for (int axis = 0; fits && axis < deltas.rank(); ++axis) {
    fits = deltas.dim(axis) == (axis ? totals.dim(int(depth) + axis - 1) : updates);
  }
  if (!fits) Fail(TF_INVALID_ARGUMENT, "deltas should hold one slice of the input for each index");
  const int64_t slice = deltas.size() / updates;
  const int32_t* index = indices.data<int32_t>();
  const float* delta = deltas.data<float>();
  for (int64_t update = 0; update < updates; ++update) {
    int64_t place = 0;
    for (int axis = 0; axis < depth; ++axis, ++index) {
      if (*index < 0 || *index >= totals.dim(axis)) {
        Fail(TF_INVALID_ARGUMENT, "The index ", *index, " is out of range");
      }
      place = place * totals.dim(axis) + *index;
    }
    float* total = totals.data<float>() + place * slice;
    for (int64_t i = 0; i < slice; ++i) total[i] += *delta++;
  }
}

template <auto kBody>
static void Guarding(void*, TF_OpKernelContext* call) {
  const HostStatus status;
  if (!Guarded("The op", status, [&] { kBody(call, status); })) {
    TF_OpKernelContext_Failure(call, status);
  }
}

ComputeFunction OwnKernel(std::string_view name) {
  if (name == "obtain_next") return Guarding<ObtainNext>;
  if (name == "string_to_float") return Guarding<ReinterpretStringToFloat>;
  if (name == "scatter_add") return Guarding<ScatterAddNdim>;
  return nullptr;
}

}  // namespace oplink::guest
