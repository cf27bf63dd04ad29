#include "adapter/types.h"

namespace oplink {

// In the order of their numbers.
constexpr std::string_view kTypeNames[] = {
    "INVALID",   "float",  "double",     "int32", "uint8",    "int16",   "int8",     "string",
    "complex64", "int64",  "bool",       "qint8", "quint8",   "qint32",  "bfloat16", "qint16",
    "quint16",   "uint16", "complex128", "half",  "resource", "variant", "uint32",   "uint64"};
constexpr int kTypeCount = sizeof kTypeNames / sizeof *kTypeNames;

tensorflow::DataType TypeNamed(std::string_view word) {
  if (word == "float16") word = "half";
  if (word == "float32") word = "float";
  if (word == "float64") word = "double";
  int number = kTypeCount - 1;
  while (number && word != kTypeNames[number]) --number;
  return tensorflow::DataType(number);
}

}  // namespace oplink

namespace tensorflow {

EXPORT int DataTypeSize(DataType dtype) { return int(TF_DataTypeSize(TF_DataType(dtype))); }

std::string DataTypeString(DataType dtype) {
  if (dtype >= 0 && dtype < oplink::kTypeCount) return oplink::kTypeNames[dtype];
  return oplink::Cat("unknown dtype enum (", int(dtype), ")");
}

std::string DataTypeSliceString(DataTypeSlice dtypes) {
  std::string text;
  for (const DataType dtype : dtypes)
    text += oplink::Cat(text.empty() ? "" : ", ", DataTypeString(dtype));
  return text;
}

}  // namespace tensorflow
