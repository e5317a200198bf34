#pragma once

#include <new>

#include "haloark/device/detail/executor.hpp"

namespace haloark::detail {

/// An Executor, written once on a Runtime's three ways to launch: `for_each` over a range,
/// `for_each` over an MDRange, and `scan`. The launching members are defined in the headers named
/// `*_launches.hpp`, which only one file includes, so that users' files compile no kernel of ours.
template <class Runtime>
class ExecutorOn final : public Executor {
 public:
  explicit ExecutorOn(const typename Runtime::Instance& instance) : runtime_{instance} {}

  Executor* copy_into(void* storage) const override { return new (storage) ExecutorOn(*this); }
  bool runtime_alive() const override { return runtime_.runtime_alive(); }

  const char* name() const override { return runtime_.name(); }
  bool is_host() const override { return Runtime::is_host; }
  int gpu_index() const override { return runtime_.gpu_index(); }
  bool reaches(Place place) const override { return runtime_.reaches(place); }
  const Memory& memory() const override { return runtime_.memory(); }
  const Memory& staging_memory() const override { return runtime_.staging_memory(); }
  bool release_waits() const override { return Runtime::release_waits; }

  void copy(Label label, std::span<const StridedCopy> copies, const StridedCopy* resident,
            const IndexCheck& check) const override;
  int search(const ParticleSearch& job) const override;
  void wrap(const ParticleSearch& job, std::int64_t count) const override;

  void upload(std::byte* to, const std::byte* from_host, std::size_t bytes) const override;
  void download(std::byte* to_host, const std::byte* from, std::size_t bytes) const override;
  void fence() const override { runtime_.fence(); }

  void enter_region(Label label) const override { runtime_.enter_region(label); }
  void leave_region() const override { runtime_.leave_region(); }

 private:
  int host_shares(std::int64_t worthwhile) const;
  template <class Kernel>
  void for_each(Label label, std::int64_t threads, Kernel kernel) const;
  template <class Finder>
  void scan(const ParticleSearch& job) const;
  template <class Queue>
  void checked(Label label, const Queue& queue) const;

  Runtime runtime_;
};

}  // namespace haloark::detail
