// The functions of TensorFlow's stable C API that oplink's C++ calls. Every core from 2.5 on
// exports them. tools/clang.py reads the CORE lines to link them.
#pragma once

#include "base/platform.h"

#define CORE extern "C" __declspec(dllimport)

enum TF_Code {
  TF_OK = 0,
  TF_INVALID_ARGUMENT = 3,
  TF_NOT_FOUND = 5,
  TF_ALREADY_EXISTS = 6,
  TF_RESOURCE_EXHAUSTED = 8,
  TF_FAILED_PRECONDITION = 9,
  TF_OUT_OF_RANGE = 11,
  TF_UNIMPLEMENTED = 12,
  TF_INTERNAL = 13,
};
enum TF_DataType {
  TF_FLOAT = 1,
  TF_DOUBLE = 2,
  TF_INT32 = 3,
  TF_UINT8 = 4,
  TF_INT16 = 5,
  TF_INT8 = 6,
  TF_STRING = 7,
  TF_INT64 = 9,
  TF_BOOL = 10,
  TF_UINT16 = 17,
  TF_HALF = 19,
  TF_RESOURCE = 20,
  TF_VARIANT = 21,
  TF_UINT32 = 22,
  TF_UINT64 = 23,
};
struct TF_StringView {
  const char* data;
  size_t len;
};
struct TF_AllocatorAttributes {
  size_t struct_size = sizeof(size_t) + sizeof(bool);
  bool on_host = true;
};
struct TF_Buffer {
  const char* data;
  size_t length;
};
struct TF_DimensionHandle;
struct TF_KernelBuilder;
struct TF_OpDefinitionBuilder;
struct TF_OpKernelConstruction;
struct TF_OpKernelContext;
struct TF_ShapeHandle;
struct TF_ShapeInferenceContext;
struct TF_Status;
struct TF_Tensor;

CORE const char* TF_Version();

CORE void TF_DeleteBuffer(TF_Buffer*);

CORE TF_Status* TF_NewStatus();
CORE void TF_DeleteStatus(TF_Status*);
CORE void TF_SetStatus(TF_Status*, TF_Code, const char* message);
CORE TF_Code TF_GetCode(const TF_Status*);
CORE const char* TF_Message(const TF_Status*);

CORE TF_Tensor* TF_AllocateTensor(TF_DataType, const int64_t* dims, int rank, size_t bytes);
CORE TF_Tensor* TF_NewTensor(TF_DataType, const int64_t* dims, int rank, void* data, size_t bytes,
                             void (*release)(void* data, size_t bytes, void* argument),
                             void* argument);
CORE void TF_DeleteTensor(TF_Tensor*);
CORE TF_DataType TF_TensorType(const TF_Tensor*);
CORE int TF_NumDims(const TF_Tensor*);
CORE int64_t TF_Dim(const TF_Tensor*, int axis);
CORE int64_t TF_TensorElementCount(const TF_Tensor*);
CORE size_t TF_TensorByteSize(const TF_Tensor*);
CORE void* TF_TensorData(const TF_Tensor*);
CORE size_t TF_DataTypeSize(TF_DataType);

CORE TF_OpDefinitionBuilder* TF_NewOpDefinitionBuilder(const char* op);
CORE void TF_OpDefinitionBuilderAddAttr(TF_OpDefinitionBuilder*, const char* spec);
CORE void TF_OpDefinitionBuilderAddInput(TF_OpDefinitionBuilder*, const char* spec);
CORE void TF_OpDefinitionBuilderAddOutput(TF_OpDefinitionBuilder*, const char* spec);
CORE void TF_OpDefinitionBuilderSetIsCommutative(TF_OpDefinitionBuilder*, bool);
CORE void TF_OpDefinitionBuilderSetIsAggregate(TF_OpDefinitionBuilder*, bool);
CORE void TF_OpDefinitionBuilderSetIsStateful(TF_OpDefinitionBuilder*, bool);
CORE void TF_OpDefinitionBuilderSetShapeInferenceFunction(TF_OpDefinitionBuilder*,
                                                          void (*)(TF_ShapeInferenceContext*,
                                                                   TF_Status*));
CORE void TF_RegisterOpDefinition(TF_OpDefinitionBuilder*, TF_Status*);

CORE TF_ShapeHandle* TF_NewShapeHandle();
CORE void TF_DeleteShapeHandle(TF_ShapeHandle*);
CORE TF_DimensionHandle* TF_NewDimensionHandle();
CORE void TF_DeleteDimensionHandle(TF_DimensionHandle*);
CORE int64_t TF_DimensionHandleValue(TF_DimensionHandle*);
CORE int64_t TF_ShapeInferenceContextNumInputs(TF_ShapeInferenceContext*);
CORE void TF_ShapeInferenceContextGetInput(TF_ShapeInferenceContext*, int index,
                                           TF_ShapeHandle* result, TF_Status*);
CORE void TF_ShapeInferenceContextSetOutput(TF_ShapeInferenceContext*, int index, TF_ShapeHandle*,
                                            TF_Status*);
CORE void TF_ShapeInferenceContextSetUnknownShape(TF_ShapeInferenceContext*, TF_Status*);
CORE void TF_ShapeInferenceContext_GetAttrType(TF_ShapeInferenceContext*, const char* attr,
                                               TF_DataType* value, TF_Status*);
CORE int64_t TF_ShapeInferenceContextRank(TF_ShapeInferenceContext*, TF_ShapeHandle*);
CORE void TF_ShapeInferenceContextDim(TF_ShapeInferenceContext*, TF_ShapeHandle*, int64_t axis,
                                      TF_DimensionHandle* result);
CORE TF_ShapeHandle* TF_ShapeInferenceContextScalar(TF_ShapeInferenceContext*);
CORE TF_ShapeHandle* TF_ShapeInferenceContextVectorFromSize(TF_ShapeInferenceContext*, size_t size);
CORE void TF_ShapeInferenceContextConcatenateShapes(TF_ShapeInferenceContext*,
                                                    TF_ShapeHandle* first, TF_ShapeHandle* second,
                                                    TF_ShapeHandle* result, TF_Status*);

CORE TF_KernelBuilder* TF_NewKernelBuilder(const char* op, const char* device,
                                           void* (*create)(TF_OpKernelConstruction*),
                                           void (*compute)(void* kernel, TF_OpKernelContext*),
                                           void (*destroy)(void* kernel));
CORE void TF_KernelBuilder_TypeConstraint(TF_KernelBuilder*, const char* attr, TF_DataType,
                                          TF_Status*);
CORE void TF_RegisterKernelBuilder(const char* name, TF_KernelBuilder*, TF_Status*);

CORE TF_StringView TF_OpKernelConstruction_GetName(TF_OpKernelConstruction*);
CORE void TF_OpKernelConstruction_GetAttrSize(TF_OpKernelConstruction*, const char* attr,
                                              int32_t* list_size, int32_t* total_size, TF_Status*);
CORE void TF_OpKernelConstruction_GetAttrString(TF_OpKernelConstruction*, const char* attr,
                                                char* value, size_t size, TF_Status*);
CORE void TF_OpKernelConstruction_GetAttrInt64(TF_OpKernelConstruction*, const char* attr,
                                               int64_t* value, TF_Status*);
CORE void TF_OpKernelConstruction_GetAttrFloat(TF_OpKernelConstruction*, const char* attr,
                                               float* value, TF_Status*);
CORE void TF_OpKernelConstruction_GetAttrBool(TF_OpKernelConstruction*, const char* attr,
                                              bool* value, TF_Status*);
CORE void TF_OpKernelConstruction_GetAttrType(TF_OpKernelConstruction*, const char* attr,
                                              TF_DataType* value, TF_Status*);
CORE void TF_OpKernelConstruction_GetAttrInt64List(TF_OpKernelConstruction*, const char* attr,
                                                   int64_t* values, int size, TF_Status*);
CORE void TF_OpKernelConstruction_GetAttrFloatList(TF_OpKernelConstruction*, const char* attr,
                                                   float* values, int size, TF_Status*);
CORE void TF_OpKernelConstruction_GetAttrBoolList(TF_OpKernelConstruction*, const char* attr,
                                                  bool* values, int size, TF_Status*);
CORE void TF_OpKernelConstruction_GetAttrTypeList(TF_OpKernelConstruction*, const char* attr,
                                                  TF_DataType* values, int size, TF_Status*);
CORE void TF_OpKernelConstruction_GetAttrStringList(TF_OpKernelConstruction*, const char* attr,
                                                    char** values, size_t* sizes, int count,
                                                    void* storage, size_t bytes, TF_Status*);
CORE bool TF_OpKernelConstruction_HasAttr(TF_OpKernelConstruction*, const char* attr, TF_Status*);
CORE void TF_OpKernelConstruction_Failure(TF_OpKernelConstruction*, TF_Status*);

CORE int TF_NumInputs(TF_OpKernelContext*);
CORE int64_t TF_StepId(TF_OpKernelContext*);
CORE int TF_NumOutputs(TF_OpKernelContext*);
CORE void TF_GetInput(TF_OpKernelContext*, int index, TF_Tensor** result, TF_Status*);
CORE TF_DataType TF_ExpectedOutputDataType(TF_OpKernelContext*, int index);
CORE TF_Tensor* TF_AllocateOutput(TF_OpKernelContext*, int index, TF_DataType, const int64_t* dims,
                                  int rank, size_t bytes, TF_Status*);
CORE TF_Tensor* TF_AllocateTemp(TF_OpKernelContext*, TF_DataType, const int64_t* dims, int rank,
                                TF_AllocatorAttributes*, TF_Status*);
CORE void TF_SetOutput(TF_OpKernelContext*, int index, const TF_Tensor*, TF_Status*);
CORE void TF_OpKernelContext_Failure(TF_OpKernelContext*, TF_Status*);
