// The guest: a second core, which only this DLL calls.
#pragma once

#include "base/host.h"
#include "guest/imports.h"
#include "guest/library.h"

#define FOR_FRONTS extern "C" __declspec(dllexport)

namespace oplink::guest {

// The guest's objects have types of their own, so that none can be given to the host's core.
struct Context;
struct ContextOptions;
struct Graph;
struct Handle;
struct ImportOptions;
struct Node;
struct Operation;
struct Status;
struct Tensor;
struct NodeOutput {
  Node* node;
  int index;
};

// Every core from 1.15 on exports these. The route reads the X lines to check that.
#define GUEST_FUNCTIONS(X)                                                                      \
  X(TF_NewStatus, Status*())                                                                    \
  X(TF_DeleteStatus, void(Status*))                                                             \
  X(TF_GetCode, TF_Code(const Status*))                                                         \
  X(TF_Message, const char*(const Status*))                                                     \
  X(TF_LoadLibrary, void*(const char* path, Status*))                                           \
  X(TF_AllocateTensor, Tensor*(TF_DataType, const int64_t* dims, int rank, size_t bytes))       \
  X(TF_NewTensor, Tensor*(TF_DataType, const int64_t* dims, int rank, void* data, size_t bytes, \
                          void (*release)(void*, size_t, void* argument), void* argument))      \
  X(TF_DeleteTensor, void(Tensor*))                                                             \
  X(TF_TensorType, TF_DataType(const Tensor*))                                                  \
  X(TF_NumDims, int(const Tensor*))                                                             \
  X(TF_Dim, int64_t(const Tensor*, int axis))                                                   \
  X(TF_TensorByteSize, size_t(const Tensor*))                                                   \
  X(TF_TensorData, char*(const Tensor*))                                                        \
  X(TFE_NewContextOptions, ContextOptions*())                                                   \
  X(TFE_ContextOptionsSetConfig, void(ContextOptions*, const void* config, size_t, Status*))    \
  X(TFE_DeleteContextOptions, void(ContextOptions*))                                            \
  X(TFE_NewContext, Context*(const ContextOptions*, Status*))                                   \
  X(TFE_DeleteContext, void(Context*))                                                          \
  X(TFE_NewTensorHandle, Handle*(Tensor*, Status*))                                             \
  X(TFE_TensorHandleResolve, Tensor*(Handle*, Status*))                                         \
  X(TFE_DeleteTensorHandle, void(Handle*))                                                      \
  X(TFE_NewOp, Operation*(Context*, const char* op, Status*))                                   \
  X(TFE_OpAddInput, void(Operation*, Handle*, Status*))                                         \
  X(TFE_OpSetAttrString, void(Operation*, const char*, const void*, size_t))                    \
  X(TFE_OpSetAttrInt, void(Operation*, const char*, int64_t))                                   \
  X(TFE_OpSetAttrFloat, void(Operation*, const char*, float))                                   \
  X(TFE_OpSetAttrBool, void(Operation*, const char*, uint8_t))                                  \
  X(TFE_OpSetAttrType, void(Operation*, const char*, TF_DataType))                              \
  X(TFE_OpSetAttrShape, void(Operation*, const char*, const int64_t*, int rank, Status*))       \
  X(TFE_OpSetAttrStringList, void(Operation*, const char*, const void* const*, size_t*, int))   \
  X(TFE_OpSetAttrIntList, void(Operation*, const char*, const int64_t*, int))                   \
  X(TFE_OpSetAttrFloatList, void(Operation*, const char*, const float*, int))                   \
  X(TFE_OpSetAttrBoolList, void(Operation*, const char*, const uint8_t*, int))                  \
  X(TFE_OpSetAttrTypeList, void(Operation*, const char*, const TF_DataType*, int))              \
  X(TFE_OpSetAttrShapeList, void(Operation*, const char*, const int64_t**, int*, int, Status*)) \
  X(TFE_Execute, void(Operation*, Handle * *outputs, int* count, Status*))                      \
  X(TFE_DeleteOp, void(Operation*))                                                             \
  X(TF_NewGraph, Graph*())                                                                      \
  X(TF_DeleteGraph, void(Graph*))                                                               \
  X(TF_NewImportGraphDefOptions, ImportOptions*())                                              \
  X(TF_DeleteImportGraphDefOptions, void(ImportOptions*))                                       \
  X(TF_GraphImportGraphDef, void(Graph*, const TF_Buffer*, const ImportOptions*, Status*))      \
  X(TF_GraphOperationByName, Node*(Graph*, const char* name))                                   \
  X(TF_OperationNumOutputs, int(Node*))                                                         \
  X(TF_GraphGetTensorNumDims, int(Graph*, NodeOutput, Status*))                                 \
  X(TF_GraphGetTensorShape, void(Graph*, NodeOutput, int64_t* dims, int rank, Status*))

template <class Function>
using Pointer = Function*;

struct Api {
#define DECLARE(name, ...) Pointer<__VA_ARGS__> name;
  GUEST_FUNCTIONS(DECLARE)
#undef DECLARE
  bool encodes_strings;     // before 2.4, a string tensor is a table of offsets and then the texts
  bool serializes_handles;  // before 2.7, a resource tensor is a message
};

// It is filled by the first Load.
extern constinit Api api;

// Loads the guest and this library in it, unless that is done. Never call it from an entry point,
// where the loader's lock is held.
void Load(GuestLibrary& library);

template <class T, Pointer<void(T*)> Api::* kDelete>
class Owned {
 public:
  explicit Owned(T* object = nullptr) : object_(object) {}
  Owned(Owned&& other) noexcept : object_(other.release()) {}
  Owned& operator=(Owned other) noexcept {
    object_ = std::exchange(other.object_, object_);
    return *this;
  }
  ~Owned() {
    if (object_) (api.*kDelete)(object_);
  }

  operator T*() const { return object_; }
  T* release() { return std::exchange(object_, nullptr); }

 private:
  T* object_;
};
using OwnedHandle = Owned<Handle, &Api::TFE_DeleteTensorHandle>;
using OwnedTensor = Owned<Tensor, &Api::TF_DeleteTensor>;

class GuestStatus : public Owned<Status, &Api::TF_DeleteStatus> {
 public:
  GuestStatus() : Owned(api.TF_NewStatus()) {}

  // Throws an error, with its own code and message.
  void Check() const {
    if (const TF_Code code = api.TF_GetCode(*this)) throw Failure{code, api.TF_Message(*this)};
  }
};

}  // namespace oplink::guest
