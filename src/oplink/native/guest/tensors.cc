#include "guest/tensors.h"

#include "adapter/wire.h"

namespace oplink::guest {

struct Dims {
  Dims(int rank, const auto& size_of) : rank(rank) {
    for (int axis = 0; axis < rank; ++axis) count *= sizes[axis] = size_of(axis);
  }

  int rank;
  int64_t count = 1;
  int64_t sizes[255];  // no tensor has more
};

static void RequireCrossing(TF_DataType dtype) {
  if (dtype == TF_VARIANT) Fail(TF_UNIMPLEMENTED, "A variant cannot cross to a guest core");
}

static OwnedTensor Made(Tensor* tensor) {
  if (!tensor) throw OutOfMemory();
  return OwnedTensor(tensor);
}

// The offset of each text, and then each text after its length.
static OwnedTensor Encoded(const TString* texts, const Dims& dims) {
  const auto length_of = [&](int64_t index) {
    std::string length;
    wire::WriteVarint(length, texts[index].view().size());
    return length;
  };
  const size_t table = dims.count * sizeof(uint64_t);
  size_t bytes = table;
  for (int64_t i = 0; i < dims.count; ++i) bytes += length_of(i).size() + texts[i].view().size();
  OwnedTensor tensor = Made(api.TF_AllocateTensor(TF_STRING, dims.sizes, dims.rank, bytes));
  char* const data = api.TF_TensorData(tensor);
  if (!data) throw OutOfMemory();
  size_t offset = 0;
  const auto append = [&](std::string_view part) {
    memcpy(data + table + offset, part.data(), part.size());
    offset += part.size();
  };
  for (int64_t i = 0; i < dims.count; ++i) {
    reinterpret_cast<uint64_t*>(data)[i] = offset;
    append(length_of(i));
    append(texts[i].view());
  }
  return tensor;
}

OwnedTensor ToGuest(HostTensor tensor) {
  const TF_DataType dtype = tensor.dtype();
  RequireCrossing(dtype);
  const Dims dims(tensor.rank(), [&](int axis) { return tensor.dim(axis); });
  if (!dims.count) return Made(api.TF_AllocateTensor(dtype, dims.sizes, dims.rank, 0));
  if (dtype == TF_STRING && api.encodes_strings) return Encoded(tensor.data<TString>(), dims);
  // A core never writes to borrowed data, so the op cannot change its input in place.
  void* data = tensor.data();
  const size_t bytes = TF_TensorByteSize(tensor.get());
  const auto release = [](void*, size_t, void* owner) { delete static_cast<HostTensor*>(owner); };
  return Made(api.TF_NewTensor(dtype, dims.sizes, dims.rank, data, bytes, release,
                               new HostTensor(std::move(tensor))));
}

static std::string_view TextAt(std::string_view data, int64_t count, int64_t index) {
  if (!api.encodes_strings) return reinterpret_cast<const TString*>(data.data())[index].view();
  const uint64_t offset = reinterpret_cast<const uint64_t*>(data.data())[index];
  std::string_view rest = data.substr(count * sizeof offset + offset);
  uint64_t length;
  wire::ReadVarint(rest, length);
  return rest.substr(0, length);
}

void SetHostOutput(TF_OpKernelContext* call, int index, OwnedTensor tensor,
                   const HostStatus& status) {
  const TF_DataType dtype = api.TF_TensorType(tensor);
  RequireCrossing(dtype);
  const Dims dims(api.TF_NumDims(tensor), [&](int axis) { return api.TF_Dim(tensor, axis); });
  char* const data = dims.count ? api.TF_TensorData(tensor) : nullptr;
  const size_t bytes = dims.count ? api.TF_TensorByteSize(tensor) : 0;
  // Texts are copied: one may only point into an input, and a later core's string has more parts.
  if (!dims.count || dtype == TF_STRING) {
    const HostTensor output = HostOutput(call, index, dims.sizes, dims.rank, status);
    TString* const texts = dims.count ? output.data<TString>() : nullptr;
    for (int64_t i = 0; i < dims.count; ++i) texts[i].assign(TextAt({data, bytes}, dims.count, i));
    return;
  }
  const auto release = [](void*, size_t, void* owner) {
    api.TF_DeleteTensor(static_cast<Tensor*>(owner));
  };
  const HostTensor output(
      TF_NewTensor(dtype, dims.sizes, dims.rank, data, bytes, release, tensor.release()));
  if (!output.get()) Fail(TF_INTERNAL, "Output ", index, " has no value");
  TF_SetOutput(call, index, output.get(), status);
  status.Check();
}

}  // namespace oplink::guest
