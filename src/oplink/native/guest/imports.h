// What the runtime takes from the host's core and from Windows, beyond what base/ declares. Every
// core from 2.11 on exports the CORE functions.
#pragma once

#include "base/c_api.h"

CORE TF_Buffer* TF_OpKernelConstruction_GetNodeDef(TF_OpKernelConstruction*, TF_Status*);
CORE TF_StringView TF_GetResourceMgrDefaultContainerName(TF_OpKernelContext*);

FROM(api-ms-win-crt-environment-l1-1-0) int _putenv(const char* assignment);
FROM(kernel32) uint32_t GetLastError();
FROM(kernel32) uint32_t GetModuleFileNameW(void* module, wchar_t* name, uint32_t size);
FROM(kernel32) void* LoadLibraryExW(const wchar_t* path, void* reserved, uint32_t flags);
FROM(kernel32) int WideCharToMultiByte(uint32_t code_page, uint32_t flags, const wchar_t* wide,
                                       int wide_size, char* text, int size, void*, void*);
