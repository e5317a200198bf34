#pragma once

#include <new>

#include "haloark/device/device.hpp"

namespace haloark::detail {

/// The seam, written once on a Backend's three ways to launch: `for_each` over a range, `for_each`
/// over an MDRange, and `scan`. Whoever instantiates it includes device_on_launches.hpp, so that
/// users' files compile no kernel of ours.
template <class Backend>
class DeviceOn final : public Device {
 public:
  explicit DeviceOn(const typename Backend::Instance& instance) : backend_{instance} {}

  Device* copy_into(void* storage) const override { return new (storage) DeviceOn(*this); }
  bool runtime_alive() const override { return backend_.runtime_alive(); }

  const char* name() const override { return backend_.name(); }
  bool is_host() const override { return Backend::is_host; }
  int gpu_index() const override { return backend_.gpu_index(); }
  bool reaches(Place place) const override { return backend_.reaches(place); }
  const Memory& memory() const override { return backend_.memory(); }
  const Memory& staging_memory() const override { return backend_.staging_memory(); }
  bool release_waits() const override { return Backend::release_waits; }

  void transfer(const Launch& launch) const override;
  int search(const Search& job) const override;
  void wrap(const Search& job, std::int64_t count) const override;

  void upload(std::byte* to, const std::byte* from_host, std::size_t bytes) const override;
  void download(std::byte* to_host, const std::byte* from, std::size_t bytes) const override;
  void fence() const override { backend_.fence(); }

  void enter_region(Label label) const override { backend_.enter_region(label); }
  void leave_region() const override { backend_.leave_region(); }

 private:
  int host_shares(std::int64_t worthwhile) const;
  template <class Kernel>
  void for_each(Label label, std::int64_t threads, Kernel kernel) const;
  template <class Finder>
  void scan(const Search& job) const;
  template <class Queue>
  void checked(Label label, const Queue& queue) const;

  Backend backend_;
};

}  // namespace haloark::detail
