// Included first for TensorFlow 1, whose protobuf names a class that MSVC has since taken out of
// namespace std. It must be the same class, or maps that the core made would hash differently.
#ifdef __cplusplus
#define _SILENCE_STDEXT_HASH_DEPRECATION_WARNINGS
#include <unordered_map>

namespace std {
using stdext::hash_compare;
}
#endif
