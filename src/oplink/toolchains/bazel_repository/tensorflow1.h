// Included first for TensorFlow 1. Its protobuf names std::hash_compare, which MSVC first hid and,
// from 14.51, no longer has. This class takes the name over in every version of MSVC. It must
// give the same hashes, or a map that the core made would seem to lack its keys.
#ifdef __cplusplus
#include <cstring>
#include <functional>
#include <string>
#include <unordered_map>

namespace oplink {
inline size_t seed_of(const std::string& key) { return std::hash<std::string>()(key); }
inline size_t seed_of(const char* key) { return seed_of(std::string(key)); }

template <class Key>
size_t seed_of(const Key& key) {
  return (size_t)key ^ 0xdeadbeefu;
}
}  // namespace oplink

namespace std {
template <class Key, class Less = less<Key>>
class oplink_hash_compare {
 public:
  enum { bucket_size = 1 };

  // One step of the Park-Miller generator.
  size_t operator()(const Key& key) const {
    const size_t modulus = 0x7fffffff;
    return (oplink::seed_of(key) & modulus) * 16807 % modulus;
  }

  bool operator()(const Key& left, const Key& right) const { return less_(left, right); }

 private:
  Less less_{};
};
}  // namespace std

#define hash_compare oplink_hash_compare
#endif
