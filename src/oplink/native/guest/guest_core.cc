#include "guest/guest_core.h"

#include <cpuid.h>

#include "base/locks.h"

namespace oplink::guest {

constinit Api api = {};

using WidePath = std::vector<wchar_t>;

// `file` is ASCII.
static WidePath Beside(void* module, std::string_view file) {
  constexpr uint32_t kLongestPath = 32768;
  WidePath path(kLongestPath);
  path.resize(GetModuleFileNameW(module, path.data(), kLongestPath));
  while (!path.empty() && path.back() != L'\\') path.pop_back();
  for (const char character : file) path.push_back(character);
  path.push_back(0);
  return path;
}

static std::string Utf8(const WidePath& path) {
  constexpr uint32_t kUtf8 = 65001;
  std::string text;
  text.resize(3 * path.size());
  text.resize(WideCharToMultiByte(kUtf8, 0, path.data(), int(path.size() - 1), text.data(),
                                  int(text.size()), nullptr, nullptr));
  return text;
}

static bool HasAvx() {
  constexpr unsigned kNeeded = bit_AVX | bit_OSXSAVE, kSavedRegisters = 6;
  unsigned a, b, c, d;
  __cpuid(1, a, b, c, d);
  if ((c & kNeeded) != kNeeded) return false;
  __asm__ volatile("xgetbv" : "=a"(a), "=d"(d) : "c"(0));
  return (a & kSavedRegisters) == kSavedRegisters;
}

static Api LoadCore(const GuestLibrary& library) {
  const WidePath path = Beside(library.front, library.core_file);
  if (library.needs_avx && !HasAvx()) {
    Fail(TF_FAILED_PRECONDITION, "This op runs in the guest core ", Utf8(path),
         ", which needs a processor with AVX.");
  }
  // With this, each context has a thread pool of its own size, and not one of the first context's.
  // The route has given the variable this name in the guest, so the host does not see it.
  _putenv("OPLINK_GUEST_OWN_THREAD_POOLS=1");
  constexpr uint32_t kSearchBeside = 8;
  void* module = LoadLibraryExW(path.data(), nullptr, kSearchBeside);
  if (!module) {
    const uint32_t error = GetLastError();
    Fail(TF_FAILED_PRECONDITION, "The guest core ", Utf8(path), " did not load (Windows error ",
         error, "). Keep all files of the bundle's lib folder together.");
  }
  Api found;
#define BIND(name, ...)                                                               \
  found.name = reinterpret_cast<Pointer<__VA_ARGS__>>(GetProcAddress(module, #name)); \
  if (!found.name) Fail(TF_FAILED_PRECONDITION, Utf8(path), " does not export " #name);
  GUEST_FUNCTIONS(BIND)
#undef BIND
  const auto version_of = reinterpret_cast<const char* (*)()>(GetProcAddress(module, "TF_Version"));
  const std::string_view version = version_of();
  const auto before_2 = [&](char minor) {
    return version[0] == '1' || (version[0] == '2' && version[3] == '.' && version[2] < minor);
  };
  found.encodes_strings = before_2('4');
  found.serializes_handles = before_2('7');
  return found;
}

void Load(GuestLibrary& library) {
  static constinit SRWLOCK lock;
  if (__atomic_load_n(&library.is_loaded, __ATOMIC_ACQUIRE)) return;
  const Writing writing(lock);
  if (!api.TF_NewStatus) api = LoadCore(library);
  if (library.file && !library.is_loaded) {
    const GuestStatus status;
    api.TF_LoadLibrary(Utf8(Beside(library.front, library.file)).c_str(), status);
    status.Check();
  }
  __atomic_store_n(&library.is_loaded, true, __ATOMIC_RELEASE);
}

}  // namespace oplink::guest
