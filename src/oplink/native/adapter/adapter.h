// The adapter is TensorFlow 2.10 to upstream's op libraries, and a client of the C API to the real
// core. docs/dev/adapter.md explains it.
//
// The libraries hold TensorFlow's inline code, which reads objects by offset. So every class here
// in the namespaces tensorflow, tflite, absl and std has upstream's name, size and offsets, and a
// test has MSVC compare them with the real headers. Access and `class` or `struct` are upstream's
// too for whatever is exported, since they are part of its name. A member named unused_* only
// takes up room. The adapter's own state is in derived classes, in the namespace oplink.
#pragma once

#include "base/host.h"

#define EXPORT __declspec(dllexport)

namespace oplink {

template <size_t kBytes>
struct Unused {
  uint64_t words[kBytes / sizeof(uint64_t)] = {};
};

// FNV-1a.
inline uint64_t Hash(std::string_view bytes, uint64_t seed = 0) {
  uint64_t hash = 0xcbf29ce484222325 ^ seed;
  for (const char byte : bytes) hash = (hash ^ uint8_t(byte)) * 0x100000001b3;
  return hash;
}

// Thrown through the op library, where TensorFlow would abort. The op fails, and the host lives.
struct Fault : Failure {};

[[noreturn]] inline void Unsupported(std::string_view what) {
  throw Fault{{TF_UNIMPLEMENTED, Cat("oplink's adapter does not supply ", what)}};
}

[[noreturn]] inline void FailCheck(std::string_view why, const char* file = __builtin_FILE_NAME(),
                                   int line = __builtin_LINE()) {
  std::string message = Cat("Check failed: ", why);
  Say(Cat("oplink_adapter ", file, ":", line, "] ", message));
  throw Fault{{TF_INVALID_ARGUMENT, std::move(message)}};
}

// Every call into an op library goes through this. A fault's message names the op.
bool CallLibrary(std::string_view op, TF_Status* status, const auto& body) {
  return Guarded(op, status, [&] {
    try {
      body();
    } catch (const Fault& fault) {
      Fail(fault.code, op, ": ", fault.message);
    }
  });
}

}  // namespace oplink
