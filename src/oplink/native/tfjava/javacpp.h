/* The little of JNI that is needed here, and JavaCPP's class Pointer. */
#ifndef OPLINK_TFJAVA_JAVACPP_H
#define OPLINK_TFJAVA_JAVACPP_H

#include "runtime.h"

/* JNIEnv* and JavaVM* both point to a table of functions, which the JNI specification numbers. */
typedef void* const* const* Java;
typedef struct Opaque* Object;

#define CALL(java, number, result, ...) \
  ((result (*)(Java, ...))(*java)[number])(java, ##__VA_ARGS__)

#define FindClass(env, ...) CALL(env, 6, Object, __VA_ARGS__)
#define ThrowNew(env, ...) CALL(env, 14, int, __VA_ARGS__)
#define ExceptionDescribe(env) CALL(env, 16, void)
#define PushLocalFrame(env, ...) CALL(env, 19, int, __VA_ARGS__)
#define PopLocalFrame(env, ...) CALL(env, 20, Object, __VA_ARGS__)
#define NewLocalRef(env, ...) CALL(env, 25, Object, __VA_ARGS__)
#define AllocObject(env, ...) CALL(env, 27, Object, __VA_ARGS__)
#define GetObjectClass(env, ...) CALL(env, 31, Object, __VA_ARGS__)
#define GetMethodID(env, ...) CALL(env, 33, void*, __VA_ARGS__)
#define CallObjectMethod(env, ...) CALL(env, 34, Object, __VA_ARGS__)
#define CallBooleanMethod(env, ...) CALL(env, 37, uint8_t, __VA_ARGS__)
#define CallVoidMethod(env, ...) CALL(env, 61, void, __VA_ARGS__)
#define GetFieldID(env, ...) CALL(env, 94, void*, __VA_ARGS__)
#define GetLongField(env, ...) CALL(env, 101, int64_t, __VA_ARGS__)
#define SetLongField(env, ...) CALL(env, 110, void, __VA_ARGS__)
#define GetStaticMethodID(env, ...) CALL(env, 113, void*, __VA_ARGS__)
#define CallStaticObjectMethod(env, ...) CALL(env, 114, Object, __VA_ARGS__)
#define NewStringUTF(env, ...) CALL(env, 167, Object, __VA_ARGS__)
#define GetArrayLength(env, ...) CALL(env, 171, int32_t, __VA_ARGS__)
#define GetByteArrayRegion(env, ...) CALL(env, 200, void, __VA_ARGS__)
#define GetJavaVM(env, ...) CALL(env, 219, int, __VA_ARGS__)
#define NewWeakGlobalRef(env, ...) CALL(env, 226, Object, __VA_ARGS__)
#define DeleteWeakGlobalRef(env, ...) CALL(env, 227, void, __VA_ARGS__)
#define ExceptionCheck(env) CALL(env, 228, uint8_t)

#define DetachCurrentThread(vm) CALL(vm, 5, int)
#define GetEnv(vm, env) CALL(vm, 6, int, env, 0x10006)
#define AttachCurrentThreadAsDaemon(vm, env) CALL(vm, 7, int, env, NULL)

#define POINTER "org/bytedeco/javacpp/Pointer"
#define C_API "org/tensorflow/internal/c_api/"

static inline void raise(Java env, const char* type, const char* message) {
  if (!ExceptionCheck(env)) ThrowNew(env, FindClass(env, type), message);
}

typedef struct {
  void *address, *position, *init;
} PointerMembers;

static inline const PointerMembers* pointer_members(Java env) {
  static PointerMembers members;
  static int known;
  if (!__atomic_load_n(&known, __ATOMIC_ACQUIRE)) {
    Object type = FindClass(env, POINTER);
    members.address = GetFieldID(env, type, "address", "J");
    members.position = GetFieldID(env, type, "position", "J");
    members.init = GetMethodID(env, type, "init", "(JJJJ)V");
    __atomic_store_n(&known, 1, __ATOMIC_RELEASE);
  }
  return &members;
}

/* The element at a Pointer's position, or NULL. */
static inline void* element(Java env, Object pointer, size_t size) {
  if (!pointer) return NULL;
  const PointerMembers* members = pointer_members(env);
  int64_t address = GetLongField(env, pointer, members->address);
  return address ? (char*)address + size * GetLongField(env, pointer, members->position) : NULL;
}

/* The same, with an exception in place of NULL. */
static inline void* required(Java env, Object pointer, size_t size) {
  void* found = element(env, pointer, size);
  if (!found) raise(env, "java/lang/NullPointerException", "Pointer address is NULL.");
  return found;
}

/* A new Pointer of this class, which does not own its memory. */
static inline Object wrapped(Java env, Object type, const void* address) {
  Object pointer = address && type ? AllocObject(env, type) : NULL;
  if (pointer) SetLongField(env, pointer, pointer_members(env)->address, (int64_t)address);
  return pointer;
}

/* Gives a Pointer `count` elements of zeros, which `release` frees when the Pointer is closed. */
static inline void* allocate(Java env, Object pointer, int64_t count, size_t size,
                             void (*release)(void*)) {
  size_t bytes;
  void* memory = __builtin_mul_overflow(count, size, &bytes) ? NULL : malloc(bytes);
  if (!memory) {
    raise(env, "java/lang/OutOfMemoryError", "Native allocator returned address == 0");
    return NULL;
  }
  memset(memory, 0, bytes);
  CallVoidMethod(env, pointer, pointer_members(env)->init, memory, count, memory, release);
  return ExceptionCheck(env) ? NULL : memory;
}

#endif
