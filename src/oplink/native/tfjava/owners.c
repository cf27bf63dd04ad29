/* The native methods of TF Java 1.2.0's classes for the owner of a string, and those of
 * TF_TString_View that depend on its size, which the owner's address has grown. */
#include "javacpp.h"
/* The header needs the declarations above. */
#include "ctstring_internal.h"

#define METHOD(result, name, ...) \
  EXPORT result Java_org_tensorflow_internal_c_1api_##name(Java env, Object self, ##__VA_ARGS__)

/* Runs the next statement with `it`, unless this object's address is null. */
#define WITH(type) for (type* it = required(env, self, sizeof(type)); it; it = NULL)

typedef TStringOwnerCApi Owner;
typedef TF_TString_View View;
typedef bool (*Function)(Owner*);

/* Tells JavaCPP the sizes and offsets, by which Java code steps through an array. */
static void describe_types(Java env) {
  static const struct {
    const char *type, *member;
    int offset;
  } table[] = {
      {C_API "TF_TString_View", "sizeof", sizeof(View)},
      {C_API "TF_TString_View", "owner_ref", offsetof(View, owner_ref)},
      {C_API "TStringOwnerCApi", "sizeof", sizeof(Owner)},
      {C_API "TStringOwnerCApi", "ref", offsetof(Owner, ref)},
      {C_API "TStringOwnerCApi", "unref", offsetof(Owner, unref)},
      {C_API "TStringOwnerCApi", "obj", offsetof(Owner, obj)},
  };
  static volatile bool done;
  if (done) return;
  Object loader = FindClass(env, "org/bytedeco/javacpp/Loader");
  void* put = GetStaticMethodID(env, loader, "putMemberOffset",
                                "(Ljava/lang/String;Ljava/lang/String;I)Ljava/lang/Class;");
  for (size_t i = 0; i < sizeof table / sizeof *table && !ExceptionCheck(env); i++) {
    Object type = NewStringUTF(env, table[i].type), member = NewStringUTF(env, table[i].member);
    CallStaticObjectMethod(env, loader, put, type, member, table[i].offset);
  }
  done = !ExceptionCheck(env);
}

static void make(Java env, Object self, int64_t count, size_t size) {
  describe_types(env);
  if (!ExceptionCheck(env)) allocate(env, self, count, size, free);
}

METHOD(void, TF_1TString_1View_allocate) { make(env, self, 1, sizeof(View)); }
METHOD(void, TF_1TString_1View_allocateArray, int64_t n) { make(env, self, n, sizeof(View)); }
METHOD(void, TStringOwnerCApi_allocate) { make(env, self, 1, sizeof(Owner)); }
METHOD(void, TStringOwnerCApi_allocateArray, int64_t n) { make(env, self, n, sizeof(Owner)); }

static Object set_view(Java env, Object self, Object value) {
  View* view = required(env, value, sizeof(View));
  if (view) WITH(TF_TString) it->u.view = *view;
  return self;
}

METHOD(Object, TF_1TString_u_1view__Lorg_tensorflow_internal_c_1api_TF_1TString_1View_2,
       Object value) {
  return set_view(env, self, value);
}

METHOD(Object, TF_1TString_1Union_view__Lorg_tensorflow_internal_c_1api_TF_1TString_1View_2,
       Object value) {
  return set_view(env, self, value);
}

METHOD(Object, TF_1TString_1View_owner_1ref__) {
  describe_types(env);
  if (ExceptionCheck(env)) return NULL;
  WITH(View) return wrapped(env, FindClass(env, C_API "TStringOwnerCApi"), it->owner_ref);
  return NULL;
}

METHOD(Object, TF_1TString_1View_owner_1ref__Lorg_tensorflow_internal_c_1api_TStringOwnerCApi_2,
       Object value) {
  WITH(View) it->owner_ref = element(env, value, sizeof(Owner));
  return self;
}

METHOD(Object, TStringOwnerCApi_obj__) {
  WITH(Owner) return wrapped(env, FindClass(env, POINTER), it->obj);
  return NULL;
}

METHOD(Object, TStringOwnerCApi_obj__Lorg_bytedeco_javacpp_Pointer_2, Object value) {
  WITH(Owner) it->obj = element(env, value, 1);
  return self;
}

/* A FunctionPointer's address is that of a cell, which holds the function. */
static void* function_of(Java env, Object pointer) {
  void** cell = element(env, pointer, 0);
  return cell ? *cell : NULL;
}

static Object function_pointer(Java env, const char* name, void* function) {
  Object type = FindClass(env, name), pointer = type ? AllocObject(env, type) : NULL;
  void** cell = pointer ? allocate(env, pointer, 1, sizeof *cell, free) : NULL;
  if (cell) *cell = function;
  return pointer;
}

METHOD(Object, TStringOwnerCApi_ref__) {
  WITH(Owner) return function_pointer(env, C_API "tstring_owner_ref_t", it->ref);
  return NULL;
}

METHOD(Object, TStringOwnerCApi_unref__) {
  WITH(Owner) return function_pointer(env, C_API "tstring_owner_unref_t", it->unref);
  return NULL;
}

METHOD(Object, TStringOwnerCApi_ref__Lorg_tensorflow_internal_c_1api_tstring_1owner_1ref_1t_2,
       Object value) {
  WITH(Owner) it->ref = function_of(env, value);
  return self;
}

METHOD(Object, TStringOwnerCApi_unref__Lorg_tensorflow_internal_c_1api_tstring_1owner_1unref_1t_2,
       Object value) {
  WITH(Owner) it->unref = function_of(env, value);
  return self;
}

static bool call_function(Java env, Object self, Object owner) {
  Function function = function_of(env, self);
  if (!function) raise(env, "java/lang/NullPointerException", "The function is NULL.");
  return function && function(element(env, owner, sizeof(Owner)));
}

METHOD(void, tstring_1owner_1ref_1t_call, Object owner) { call_function(env, self, owner); }

METHOD(bool, tstring_1owner_1unref_1t_call, Object owner) {
  return call_function(env, self, owner);
}

/* A Java subclass of either FunctionPointer gets one of these slots, each with a C function of its
 * own. JavaCPP has ten for each of the two classes. */
// clang-format off
#define SLOTS(X) \
  X(0) X(1) X(2) X(3) X(4) X(5) X(6) X(7) X(8) X(9) \
  X(10) X(11) X(12) X(13) X(14) X(15) X(16) X(17) X(18) X(19)
// clang-format on

static struct {
  Object callback, owner_type; /* weak references */
  void* method;
  bool answers;
} slots[20];
static void* slots_lock;
static Java vm;

/* The core may call from a thread of its own, and cannot take an exception. */
static bool call_java(int slot, Owner* owner) {
  Java env;
  bool foreign = GetEnv(vm, &env) != 0, answer = false;
  if (foreign && AttachCurrentThreadAsDaemon(vm, &env) != 0) return false;
  if (PushLocalFrame(env, 4) == 0) {
    Object callback = NewLocalRef(env, slots[slot].callback);
    Object argument = wrapped(env, NewLocalRef(env, slots[slot].owner_type), owner);
    if (callback && slots[slot].answers) {
      answer = CallBooleanMethod(env, callback, slots[slot].method, argument);
    } else if (callback) {
      CallVoidMethod(env, callback, slots[slot].method, argument);
    }
    if (ExceptionCheck(env)) ExceptionDescribe(env);
    PopLocalFrame(env, NULL);
  }
  if (foreign) DetachCurrentThread(vm);
  return answer;
}

#define DEFINE(slot) \
  static bool call_##slot(Owner* owner) { return call_java(slot, owner); }
#define NAME(slot) call_##slot,
SLOTS(DEFINE)
static const Function functions[] = {SLOTS(NAME)};
enum { SLOT_COUNT = sizeof functions / sizeof *functions };

static void release_slot(void* cell) {
  Java env;
  AcquireSRWLockExclusive(&slots_lock);
  for (int slot = 0; slot < SLOT_COUNT; slot++) {
    if (functions[slot] == *(Function*)cell && GetEnv(vm, &env) == 0) {
      DeleteWeakGlobalRef(env, slots[slot].callback);
      DeleteWeakGlobalRef(env, slots[slot].owner_type);
      slots[slot].callback = NULL;
    }
  }
  ReleaseSRWLockExclusive(&slots_lock);
  free(cell);
}

static void take_slot(Java env, Object self, const char* signature, bool answers) {
  GetJavaVM(env, &vm);
  describe_types(env);
  Object owner_type = ExceptionCheck(env) ? NULL : FindClass(env, C_API "TStringOwnerCApi");
  void* method = owner_type ? GetMethodID(env, GetObjectClass(env, self), "call", signature) : NULL;
  Function* cell = method ? allocate(env, self, 1, sizeof *cell, release_slot) : NULL;
  if (!cell) return;
  AcquireSRWLockExclusive(&slots_lock);
  for (int slot = 0; slot < SLOT_COUNT && !*cell; slot++) {
    if (!slots[slot].callback) {
      slots[slot].callback = NewWeakGlobalRef(env, self);
      slots[slot].owner_type = NewWeakGlobalRef(env, owner_type);
      slots[slot].method = method;
      slots[slot].answers = answers;
      *cell = functions[slot];
    }
  }
  ReleaseSRWLockExclusive(&slots_lock);
  if (!*cell) raise(env, "java/lang/OutOfMemoryError", "Close a callback: 20 are in use.");
}

METHOD(void, tstring_1owner_1ref_1t_allocate) {
  take_slot(env, self, "(L" C_API "TStringOwnerCApi;)V", false);
}

METHOD(void, tstring_1owner_1unref_1t_allocate) {
  take_slot(env, self, "(L" C_API "TStringOwnerCApi;)Z", true);
}
