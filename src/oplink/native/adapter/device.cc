// The C API has no thread pool. Eigen gets the core's, and other work is shared out on Windows'
// own.
#include "adapter/device.h"

#include "base/core.h"
#include "adapter/sharing.h"

namespace oplink {

static void* HostDevice(TF_OpKernelContext* host, const CoreLayout& layout) {
  void* params = MeasuredMember<void*>(host, layout.params_in_kernel_context);
  return MeasuredMember<void*>(params, layout.device_in_params);
}

TF_OpKernelContext* Device::host() const {
  if (!host_) Unsupported("the device's threads to a kernel's constructor");
  return host_;
}

// On an unknown core, the caller does all the work.
const Eigen::ThreadPoolDevice* Device::eigen_cpu_device() {
  static constinit Eigen::ThreadPoolInterface no_pool;
  static constinit Eigen::ThreadPoolDevice alone = {&no_pool, 1, nullptr};
  const CoreLayout* layout = HostCore().layout;
  if (!layout) return &alone;
  return CallMeasuredSlot<Eigen::ThreadPoolDevice*>(HostDevice(host(), *layout),
                                                    layout->eigen_device_slot);
}

// As many as the session gives an op, or for an unknown core as the process has processors.
static int CountThreads(TF_OpKernelContext* host) {
  if (const CoreLayout* layout = HostCore().layout) {
    void* device = HostDevice(host, *layout);
    using Threads = const tensorflow::DeviceBase::CpuWorkerThreads*;
    return CallMeasuredSlot<Threads>(device, layout->worker_threads_slot)->num_threads;
  }
  size_t of_process = 0, of_system = 0;
  GetProcessAffinityMask(GetCurrentProcess(), &of_process, &of_system);
  return std::max(1, __builtin_popcountll(of_process));
}

const Device::CpuWorkerThreads* Device::tensorflow_cpu_worker_threads() const {
  if (!threads_.workers) threads_ = {CountThreads(host()), const_cast<Device*>(this)};
  return &threads_;
}

// Each thread takes the next block until none is left. The caller is one of them, so the work ends
// even if the pool is busy.
class SharedWork {
 public:
  SharedWork(const tensorflow::ShardFn& work, int64_t total, int64_t block, int threads)
      : work_(work), total_(total), block_(block), threads_(threads) {}

  void Run() {
    TP_WORK* helpers = CreateThreadpoolWork(
        [](void*, void* self, TP_WORK*) { static_cast<SharedWork*>(self)->TakeBlocks(); }, this,
        nullptr);
    for (int i = 1; helpers && i < threads_; ++i) SubmitThreadpoolWork(helpers);
    TakeBlocks();
    if (helpers) {
      WaitForThreadpoolWorkCallbacks(helpers, /*cancel_pending=*/true);
      CloseThreadpoolWork(helpers);
    }
    if (fault_.code != TF_OK) throw fault_;
  }

 private:
  void TakeBlocks() {
    const HostStatus status;
    const bool ok = Guarded("a thread", status, [&] {
      for (int64_t start;
           (start = __atomic_fetch_add(&next_, block_, __ATOMIC_RELAXED)) < total_;) {
        work_(start, std::min(start + block_, total_));
      }
    });
    if (ok) return;
    const Writing writing(lock_);
    fault_ = {{TF_GetCode(status), TF_Message(status)}};
  }

  const tensorflow::ShardFn& work_;
  const int64_t total_, block_;
  const int threads_;
  int64_t next_ = 0;
  SRWLOCK lock_;
  Fault fault_ = {};
};

static void ShareOut(int most_threads, int64_t total, int64_t cost_per_unit,
                     const tensorflow::ShardFn& work, int64_t grain = 1) {
  // In cycles, as the costs are. TensorFlow's pool reckons with the same figure.
  constexpr double kCostOfAThread = 100000;
  const double worth =
      std::min(double(total) * double(cost_per_unit) / kCostOfAThread, double(total / grain));
  const int threads = int(std::min(worth, double(most_threads)));
  constexpr int kBlocksPerThread = 16;
  if (threads > 1) {
    const int64_t grains = std::max<int64_t>(1, total / grain / threads / kBlocksPerThread);
    return SharedWork(work, total, grains * grain, threads).Run();
  }
  if (total > 0) work(0, total);
}

}  // namespace oplink

namespace tensorflow {

int thread::ThreadPool::NumThreads() const {
  return static_cast<const oplink::Device*>(this)->tensorflow_cpu_worker_threads()->num_threads;
}

void thread::ThreadPool::ParallelFor(int64_t total, int64_t cost_per_unit, const ShardFn& work) {
  oplink::ShareOut(NumThreads(), total, cost_per_unit, work,
                   static_cast<oplink::Device*>(this)->grain);
}

void thread::ThreadPool::ParallelFor(int64_t total, const SchedulingParams& params,
                                     const ShardFn& work) {
  if (params.strategy_ == SchedulingParams::kAdaptive) {
    if (params.cost_per_unit_.is_set) ParallelFor(total, params.cost_per_unit_.value, work);
  } else if (params.block_size_.is_set) {
    const int threads = NumThreads();
    const int64_t block = params.block_size_.value;
    if (block <= 0 || block >= total || threads == 1) return work(0, total);
    oplink::SharedWork(work, total, block, int(std::min<int64_t>(threads, (total - 1) / block + 1)))
        .Run();
  }
}

EXPORT void Shard(int most_threads, thread::ThreadPool*, int64_t total, int64_t cost_per_unit,
                  ShardFn work) {
  oplink::ShareOut(most_threads, total, cost_per_unit, work);
}

}  // namespace tensorflow
