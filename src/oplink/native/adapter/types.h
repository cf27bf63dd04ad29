// The types of tensors, and their names.
#pragma once

#include "adapter/containers.h"

namespace tensorflow {

enum DataType : int {};
using DataTypeVector = absl::InlinedVector<DataType, 4>;
using DataTypeSlice = absl::Span<const DataType>;

EXPORT std::string DataTypeString(DataType dtype);
EXPORT std::string DataTypeSliceString(DataTypeSlice dtypes);

}  // namespace tensorflow

namespace oplink {

// Zero for a word that names no type.
tensorflow::DataType TypeNamed(std::string_view word);

}  // namespace oplink
