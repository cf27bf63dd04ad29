/* Locks, and the core's own C library, whose heap holds its strings. */
#ifndef OPLINK_TFJAVA_RUNTIME_H
#define OPLINK_TFJAVA_RUNTIME_H

#include "win32.h"

#define EXPORT __declspec(dllexport)

FROM(kernel32) void AcquireSRWLockExclusive(void** lock);
FROM(kernel32) void ReleaseSRWLockExclusive(void** lock);
FROM(ucrtbase) void free(void* memory);
FROM(ucrtbase) void* malloc(size_t size);
FROM(ucrtbase) void* realloc(void* memory, size_t size);
FROM(vcruntime140) void* memcpy(void* to, const void* from, size_t size);
FROM(vcruntime140) void* memset(void* memory, int byte, size_t size);

#endif
