/* std::mutex and std::condition_variable for a core that Visual Studio 17.10 or later compiled.
 *
 * Such a core constructs them as plain bytes. An older msvcp140.dll expects a table of virtual
 * functions in them and crashes, and a JDK's own older copy wins over the system's. So the core
 * imports these functions from here, and the rest of msvcp140.dll through forwarders. The layouts
 * are those of the compiler's <mutex>. */
#include "runtime.h"

FROM(kernel32) uint32_t GetCurrentThreadId(void);
FROM(kernel32) int SleepConditionVariableSRW(void** condition, void** lock, uint32_t, uint32_t);
FROM(kernel32) void WakeAllConditionVariable(void** condition);
FROM(kernel32) void WakeConditionVariable(void** condition);

enum { SUCCESS = 0, BUSY = 3, RECURSIVE = 0x100, NO_THREAD = -1, FOREVER = -1 };

typedef struct {
  int32_t type;
  void* unused;
  void* lock;
  char padding[48];
  volatile int32_t thread;
  int32_t depth;
} Mutex;

typedef struct {
  void* unused;
  void* variable;
} Condition;

_Static_assert(sizeof(Mutex) == 80, "the size of std::mutex");

EXPORT int _Mtx_lock(Mutex* mutex) {
  int32_t self = (int32_t)GetCurrentThreadId();
  if (mutex->thread != self) {
    AcquireSRWLockExclusive(&mutex->lock);
    mutex->thread = self;
  } else if (!(mutex->type & RECURSIVE)) {
    return BUSY;
  }
  mutex->depth++;
  return SUCCESS;
}

EXPORT int _Mtx_unlock(Mutex* mutex) {
  if (--mutex->depth == 0) {
    mutex->thread = NO_THREAD;
    ReleaseSRWLockExclusive(&mutex->lock);
  }
  return SUCCESS;
}

EXPORT int _Cnd_wait(Condition* condition, Mutex* mutex) {
  mutex->thread = NO_THREAD;
  mutex->depth--;
  SleepConditionVariableSRW(&condition->variable, &mutex->lock, FOREVER, 0);
  mutex->thread = (int32_t)GetCurrentThreadId();
  mutex->depth++;
  return SUCCESS;
}

EXPORT int _Cnd_signal(Condition* condition) {
  WakeConditionVariable(&condition->variable);
  return SUCCESS;
}

EXPORT int _Cnd_broadcast(Condition* condition) {
  WakeAllConditionVariable(&condition->variable);
  return SUCCESS;
}

/* The waiters that a thread wakes as it ends, as std::promise can ask for. */
typedef struct Notice {
  struct Notice* next;
  uint32_t thread;
  Condition* condition;
  Mutex* mutex;
  int* ready;
} Notice;

static Notice* notices;
static void* notices_lock;

EXPORT void _Cnd_register_at_thread_exit(Condition* condition, Mutex* mutex, int* ready) {
  Notice* notice = malloc(sizeof(Notice));
  if (!notice) quit(71);
  AcquireSRWLockExclusive(&notices_lock);
  *notice = (Notice){notices, GetCurrentThreadId(), condition, mutex, ready};
  notices = notice;
  ReleaseSRWLockExclusive(&notices_lock);
}

/* Removes the notices about `mutex`, or else delivers those of `thread`. */
static void settle(Mutex* mutex, uint32_t thread) {
  AcquireSRWLockExclusive(&notices_lock);
  for (Notice** link = &notices; *link;) {
    Notice* notice = *link;
    if (notice->mutex != mutex && notice->thread != thread) {
      link = &notice->next;
      continue;
    }
    if (!mutex) {
      if (notice->ready) *notice->ready = 1;
      _Cnd_broadcast(notice->condition);
      _Mtx_unlock(notice->mutex);
    }
    *link = notice->next;
    free(notice);
  }
  ReleaseSRWLockExclusive(&notices_lock);
}

EXPORT void _Cnd_unregister_at_thread_exit(Mutex* mutex) { settle(mutex, 0); }

EXPORT void _Cnd_do_broadcast_at_thread_exit(void) { settle(NULL, GetCurrentThreadId()); }
