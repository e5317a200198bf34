#pragma once

#include <new>

#include "haloark/device/detail/executor.hpp"

namespace haloark::detail {

/// An Executor, written once on a Runtime's ways to launch: `for_each_share` on a host, and
/// `for_each` and `scan` on a device. The launching members are defined in the headers named
/// `*_launches.hpp`, which only one file includes, so that users' files compile no kernel of ours.
template <class Runtime>
class ExecutorOn final : public Executor {
 public:
  explicit ExecutorOn(const typename Runtime::Instance& instance) : runtime_{instance} {}

  Executor* copy_into(void* storage) const override { return new (storage) ExecutorOn(*this); }
  bool runtime_alive() const override { return runtime_.runtime_alive(); }
  void at_runtime_end(std::function<void()> work) const override { runtime_.at_runtime_end(work); }

  const char* name() const override { return runtime_.name(); }
  bool is_host() const override { return Runtime::is_host; }
  int gpu_index() const override { return runtime_.gpu_index(); }
  bool reaches(Place place) const override { return runtime_.reaches(place); }
  const Memory& memory() const override { return runtime_.memory(); }
  const Memory& staging_memory() const override { return runtime_.staging_memory(); }
  bool release_waits() const override { return Runtime::release_waits; }

  void launch(const CopyLaunch& job) const override;
  void launch(const ParticleSearch& job) const override;
  void launch(const Bucketing& job) const override;
  void launch(const Backfill& job) const override;
  void launch(const LoadSum& job) const override;
  void launch(const Relocation& job) const override;
  void launch(const SortKeys& job) const override;
  void launch(const RadixPass& job) const override;
  void launch(const ListBins& job) const override;

  void upload(std::byte* to, const std::byte* from_host, std::size_t bytes) const override;
  void download(std::byte* to_host, const std::byte* from, std::size_t bytes) const override;
  void fence() const override { runtime_.fence(); }

  void enter_region(Label label) const override { runtime_.enter_region(label); }
  void leave_region() const override { runtime_.leave_region(); }

 private:
  int host_threads() const override;
  void run_shares(Label label, int shares, const std::function<void(int)>& work) const override;

  template <class Kernel>
  void for_each(Label label, std::int64_t threads, Kernel kernel) const;
  template <class Kernel>
  void scan(Label label, Kernel kernel) const;
  template <class Queue>
  void checked(Label label, const Queue& queue) const;

  Runtime runtime_;
};

}  // namespace haloark::detail
