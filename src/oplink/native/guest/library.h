// What the front of an op library tells the guest's runtime. docs/dev/guest.md explains the design.
// It is C, as a front is. Each list ends with an entry of zeros.
#pragma once

struct GuestAttr {
  const char* spec;
  const char* name;
  const char* type;
};

struct GuestArgument {
  const char* spec;
  int type;  // 0 if an attribute gives it
  const char* type_attr;
  const char* number_attr;
};

struct GuestOp {
  const char* name;
  int is_stateful;
  const char* own_kernel;   // empty, unless one of own_kernels.cc runs the op
  const char* input_check;  // empty, unless one of input_checks.cc comes first
  const struct GuestAttr* attrs;
  const struct GuestArgument* inputs;
  const struct GuestArgument* outputs;
  // The C API does not tell a shape function its op, so each op has its own.
  void (*infer_shapes)(void* context, void* status);
};

struct GuestLibrary {
  // Both are beside the front. `file` is null for ops of the guest's core itself.
  const char* core_file;
  const char* file;
  int needs_avx;
  const struct GuestOp* ops;
  void* (*create_kernel)(void* construction);
  void* front;
  int is_loaded;
};
