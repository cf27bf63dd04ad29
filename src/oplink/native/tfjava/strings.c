/* The native methods of TF Java that work on the bytes of a string, TF_TString.
 *
 * In TensorFlow 2.21 a string that views memory may share that memory's owner, and counts its
 * references. The JNI DLL of TF Java 1.1.0 has the inline functions of 2.18, which neither count
 * nor clear the owner. So each method whose code differs is defined here from the core's own
 * header, and is hidden in that DLL. owners.c has the classes of an owner. */
#include "javacpp.h"
/* The header needs the declarations above. */
#include "ctstring_internal.h"

#define BYTES "org/bytedeco/javacpp/BytePointer"

#define METHOD(result, name, ...)                                                          \
  EXPORT result Java_org_tensorflow_internal_c_1api_global_tensorflow_TF_1TString_1##name( \
      Java env, Object type, Object target, ##__VA_ARGS__)

/* The two overloads of a method whose second parameter is text. */
#define OF_POINTER(name, more, ...)                                                                    \
  METHOD(                                                                                              \
      void,                                                                                            \
      name##__Lorg_tensorflow_internal_c_1api_TF_1TString_2Lorg_bytedeco_javacpp_BytePointer_2J##more, \
      Object text, int64_t size, ##__VA_ARGS__)
#define OF_STRING(name, more, ...)                                                              \
  METHOD(void, name##__Lorg_tensorflow_internal_c_1api_TF_1TString_2Ljava_lang_String_2J##more, \
         Object text, int64_t size, ##__VA_ARGS__)

/* Runs the next statement with `to`, unless the target is null. */
#define WITH_TARGET for (TF_TString* to = required(env, target, sizeof *to); to; to = NULL)
#define WITH_BOTH \
  WITH_TARGET for (TF_TString* from = required(env, source, sizeof *from); from; from = NULL)

static Object bytes(Java env, char* address) {
  return wrapped(env, FindClass(env, BYTES), address);
}

/* Like JavaCPP, it encodes the text in Java's default charset. */
static void with_text(Java env, TF_TString* to, Object text, int64_t size,
                      void (*use)(TF_TString*, const char*, size_t)) {
  if (!text) return raise(env, "java/lang/NullPointerException", "The text is null.");
  void* get_bytes = GetMethodID(env, GetObjectClass(env, text), "getBytes", "()[B");
  Object array = CallObjectMethod(env, text, get_bytes);
  if (ExceptionCheck(env)) return;
  if (size < 0 || size > GetArrayLength(env, array)) {
    return raise(env, "java/lang/IndexOutOfBoundsException", "The size is not within the text.");
  }
  char* copy = malloc(size + 1);
  if (!copy) return raise(env, "java/lang/OutOfMemoryError", "The text cannot be copied.");
  GetByteArrayRegion(env, array, 0, (int32_t)size, copy);
  use(to, copy, size);
  free(copy);
}

METHOD(void, Dealloc) { WITH_TARGET TF_TString_Dealloc(to); }
METHOD(void, Reserve, int64_t size) { WITH_TARGET TF_TString_Reserve(to, size); }
METHOD(void, ReserveAmortized, int64_t size) { WITH_TARGET TF_TString_ReserveAmortized(to, size); }
METHOD(void, Append, Object source) { WITH_BOTH TF_TString_Append(to, from); }
METHOD(void, Assign, Object source) { WITH_BOTH TF_TString_Assign(to, from); }
METHOD(void, Move, Object source) { WITH_BOTH TF_TString_Move(to, from); }

METHOD(Object, GetMutableDataPointer) {
  WITH_TARGET return bytes(env, TF_TString_GetMutableDataPointer(to));
  return NULL;
}

METHOD(Object, ResizeUninitialized, int64_t size) {
  WITH_TARGET return bytes(env, TF_TString_ResizeUninitialized(to, size));
  return NULL;
}

METHOD(Object, Resize, int64_t size, char fill) {
  WITH_TARGET return bytes(env, TF_TString_Resize(to, size, fill));
  return NULL;
}

OF_POINTER(Copy, ) { WITH_TARGET TF_TString_Copy(to, element(env, text, 1), size); }
OF_POINTER(AppendN, ) { WITH_TARGET TF_TString_AppendN(to, element(env, text, 1), size); }
OF_POINTER(AssignView, ) { WITH_TARGET TF_TString_AssignView(to, element(env, text, 1), size); }

OF_POINTER(AssignViewWithOwner, Lorg_tensorflow_internal_c_1api_TStringOwnerCApi_2, Object owner) {
  TStringOwnerCApi* shared = element(env, owner, sizeof *shared);
  WITH_TARGET TF_TString_AssignViewWithOwner(to, element(env, text, 1), size, shared);
}

OF_STRING(Copy, ) { WITH_TARGET with_text(env, to, text, size, TF_TString_Copy); }
OF_STRING(AppendN, ) { WITH_TARGET with_text(env, to, text, size, TF_TString_AppendN); }

/* A Java String has no memory that a view could keep, so these two copy it. */
OF_STRING(AssignView, ) { WITH_TARGET with_text(env, to, text, size, TF_TString_Copy); }

OF_STRING(AssignViewWithOwner, Lorg_tensorflow_internal_c_1api_TStringOwnerCApi_2, Object owner) {
  WITH_TARGET with_text(env, to, text, size, TF_TString_Copy);
}
