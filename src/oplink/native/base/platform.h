// The parts of Windows and of its C runtime that oplink's C++ uses. No header of Microsoft's is
// needed. tools/clang.py reads the FROM lines to link them.
#pragma once

#include <stddef.h>
#include <stdint.h>

#define FROM(dll) extern "C" __declspec(dllimport)

// The same heap as the core's and the op libraries', which free what the others allocate.
FROM(api-ms-win-crt-heap-l1-1-0) void* malloc(size_t size);
FROM(api-ms-win-crt-heap-l1-1-0) void free(void* block);
FROM(api-ms-win-crt-convert-l1-1-0) float strtof(const char* text, char** end);
FROM(api-ms-win-crt-convert-l1-1-0) double strtod(const char* text, char** end);
FROM(api-ms-win-crt-runtime-l1-1-0) __declspec(noreturn) void abort();
FROM(api-ms-win-crt-stdio-l1-1-0) int __stdio_common_vsprintf(uint64_t options, char* text, size_t size, const char* format,
                                    void* locale, __builtin_va_list arguments);
FROM(api-ms-win-crt-string-l1-1-0) size_t strlen(const char* text);

struct SRWLOCK {
  void* state = nullptr;
};
FROM(kernel32) void AcquireSRWLockExclusive(SRWLOCK* lock);
FROM(kernel32) void AcquireSRWLockShared(SRWLOCK* lock);
FROM(kernel32) void ReleaseSRWLockExclusive(SRWLOCK* lock);
FROM(kernel32) void ReleaseSRWLockShared(SRWLOCK* lock);

struct TP_WORK;
FROM(kernel32) TP_WORK* CreateThreadpoolWork(void (*callback)(void*, void* context, TP_WORK*),
                                             void* context, void* environment);
FROM(kernel32) void SubmitThreadpoolWork(TP_WORK* work);
FROM(kernel32) void WaitForThreadpoolWorkCallbacks(TP_WORK* work, int cancel_pending);
FROM(kernel32) void CloseThreadpoolWork(TP_WORK* work);
FROM(kernel32) void* GetCurrentProcess();
FROM(kernel32) int GetProcessAffinityMask(void* process, size_t* of_process, size_t* of_system);

FROM(kernel32) int GetModuleHandleExW(uint32_t flags, const void* name_or_address, void** module);
FROM(kernel32) void* GetProcAddress(void* module, const char* name);
FROM(kernel32) void* GetStdHandle(int32_t which);
FROM(kernel32) void OutputDebugStringA(const char* text);
FROM(kernel32) int WriteFile(void* file, const void* data, uint32_t size, uint32_t* written, void*);

// From vcruntime140.dll.
extern "C" int memcmp(const void* left, const void* right, size_t size);
extern "C" void* memcpy(void* to, const void* from, size_t size);
extern "C" void* memmove(void* to, const void* from, size_t size);
extern "C" void* memset(void* to, int value, size_t size);

inline void* operator new(size_t, void* place) noexcept { return place; }
inline void operator delete(void*, void*) noexcept {}
