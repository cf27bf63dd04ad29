// The smallest DLL that meets the std::mutex of its VC runtime.
#include <mutex>

static std::mutex mutex;

extern "C" __declspec(dllexport) void lock_and_unlock() { std::lock_guard<std::mutex> held(mutex); }
