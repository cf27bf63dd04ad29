// The device, of which the op libraries want only its threads.
#pragma once

#include "adapter/containers.h"

namespace Eigen {

// Both are laid out so in every measured core, too.
class ThreadPoolInterface {
 public:
  virtual void Schedule(std::function<void()> work) { work(); }
  virtual void ScheduleWithHint(std::function<void()> work, int, int) { work(); }
  virtual void Cancel() {}
  virtual int NumThreads() const { return 1; }
  virtual int CurrentThreadId() const { return -1; }
};

struct ThreadPoolDevice {
  ThreadPoolInterface* pool_;
  int num_threads_;
  void* allocator_;
};

}  // namespace Eigen

namespace tensorflow {

using ShardFn = std::function<void(int64_t start, int64_t limit)>;

namespace thread {
class ThreadPool {
 public:
  class SchedulingParams {
   public:
    enum { kAdaptive, kFixedBlockSize } strategy_;
    std::optional<int64_t> cost_per_unit_, block_size_;
  };

  EXPORT int NumThreads() const;
  EXPORT void ParallelFor(int64_t total, const SchedulingParams& params, const ShardFn& work);
  EXPORT void ParallelFor(int64_t total, int64_t cost_per_unit, const ShardFn& work);
};
}  // namespace thread

class DeviceBase {
 public:
  struct CpuWorkerThreads {
    int num_threads;
    thread::ThreadPool* workers;
  };

  virtual ~DeviceBase() = default;
  virtual const CpuWorkerThreads* tensorflow_cpu_worker_threads() const = 0;
  virtual const void* tensorflow_accelerator_device_info() const { return nullptr; }
  virtual void tensorflow_device_thread_pool() { Lacks(); }
  virtual void GetAllocator() { Lacks(); }
  virtual void GetScopedAllocator() { Lacks(); }
  virtual void GetScopedAllocatorMgr() { Lacks(); }
  virtual bool has_eigen_cpu_device() const { return true; }
  virtual const Eigen::ThreadPoolDevice* eigen_cpu_device() = 0;
  virtual void MakeGpuDevice() { Lacks(); }
  virtual DeviceBase* UnderlyingDevice() { return this; }
  virtual const DeviceBase* UnderlyingDevice() const { return this; }
  virtual void ReinitializeGpuDevice() { Lacks(); }
  virtual void attributes() { Lacks(); }
  virtual void NumaNode() { Lacks(); }
  virtual void name() { Lacks(); }
  virtual void parsed_name() { Lacks(); }
  virtual void set_xla_global_id() { Lacks(); }
  virtual void MakeTensorFromProto() { Lacks(); }
  virtual void SafeAllocFrontier() { Lacks(); }
  virtual void CopyTensorInSameDevice() { Lacks(); }

 private:
  // Such a method never returns, so its arguments and result need not be upstream's.
  static void Lacks(const char* method = __builtin_FUNCTION()) {
    oplink::Unsupported(oplink::Cat("DeviceBase::", method));
  }

  oplink::Unused<56> unused_members_;
};

}  // namespace tensorflow

namespace oplink {

// The device of one call, or with no `host` that of a kernel's constructor.
class Device final : public tensorflow::DeviceBase, public tensorflow::thread::ThreadPool {
 public:
  explicit Device(TF_OpKernelContext* host) : host_(host) {}
  const CpuWorkerThreads* tensorflow_cpu_worker_threads() const override;
  const Eigen::ThreadPoolDevice* eigen_cpu_device() override;

  // ParallelFor gives units to its threads only in whole multiples of this.
  int64_t grain = 1;

 private:
  TF_OpKernelContext* host() const;

  TF_OpKernelContext* host_;
  mutable CpuWorkerThreads threads_ = {};
};

}  // namespace oplink
