/* The file that users load for an op library that runs in a guest. It only describes the ops. */
#include "library.h"

__declspec(dllimport) int oplink_guest_register(struct GuestLibrary*);
__declspec(dllimport) void* oplink_guest_create_kernel(struct GuestLibrary*, void* construction);
__declspec(dllimport) void oplink_guest_infer_shapes(struct GuestLibrary*, int op, void* context);

static struct GuestLibrary library;

static void* create_kernel(void* construction) {
  return oplink_guest_create_kernel(&library, construction);
}

#define SHAPE_FUNCTION(op)                                     \
  static void infer_shapes_##op(void* context, void* status) { \
    oplink_guest_infer_shapes(&library, op, context);          \
  }

/* It is generated, and defines `library`. */
#include "ops.h"

int start(void* module, unsigned reason, void* reserved) {
  enum { PROCESS_ATTACH = 1 };
  if (reason != PROCESS_ATTACH) return 1;
  library.front = module;
  return oplink_guest_register(&library);
}
