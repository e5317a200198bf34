// Reads damaged objects, on a host that needs no Kokkos. The input changes bytes of a sound write.
#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <span>

#include "fuzz/host_object.hpp"
#include "haloark/archive/basic_archive.hpp"
#include "haloark/archive/detail/copy_launches.hpp"
#include "haloark/particles/detail/search_launches.hpp"
#include "support/whole_view.hpp"

namespace {

using namespace haloark::detail;

class HeapMemory final : public Memory {
 public:
  const char* name() const override { return "Heap"; }
  Place place() const override { return Place::host; }
  Gpu gpu() const override { return Gpu::none; }
  haloark::Execution default_execution() const override;
  std::byte* allocate(int /*gpu_index*/, std::size_t bytes) const override {
    return new std::byte[bytes];
  }
  void release(int /*gpu_index*/, std::byte* data, std::size_t /*bytes*/) const noexcept override {
    delete[] data;
  }
};

constexpr HeapMemory heap{};

struct OneThread {
  using Instance = const HeapMemory*;
  static constexpr bool is_host = true;
  static constexpr bool release_waits = true;

  Instance instance;

  static bool runtime_alive() { return true; }
  static const char* name() { return "OneThread"; }
  static bool reaches(Place place) { return place == Place::host; }
  static const Memory& memory() { return heap; }
  static const Memory& staging_memory() { return heap; }
  static int gpu_index() { return 0; }
  static int threads() { return 1; }
  static void fence() {}
  static void enter_region(Label /*label*/) {}
  static void leave_region() {}

  template <class Kernel>
  static void for_each_share(Label /*label*/, int /*shares*/, const Kernel& kernel) {
    kernel(0);
  }
};

}  // namespace

template <>
struct haloark::detail::ExecutorFor<const HeapMemory*> {
  using type = ExecutorOn<OneThread>;
};

haloark::Execution HeapMemory::default_execution() const { return this; }

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using View = support::WholeView<std::int32_t, true>;
  BasicArchive archive(heap);
  archive.write(support::HostObject::sample(),
                std::vector{View("a", {1, 2, 3}), View(), View("b", {4})});

  // Each three bytes of the input are a place and its new value. A byte that is left cuts the end.
  const std::span input(data, size);
  for (std::size_t i = 0; i + 3 <= size; i += 3)
    archive.data()[(input[i] * 256U + input[i + 1]) % archive.size()] = std::byte{input[i + 2]};
  if (size % 3 == 1)
    archive.resize(archive.size() - std::min<std::size_t>(input.back(), archive.size()));

  support::HostObject object;
  std::vector<View> views;
  try {
    archive.read(object, views);
  } catch (const haloark::Error&) {
    if (archive.remaining() != archive.size()) std::abort();
    return 0;
  }

  // What is accepted can be written and read again.
  support::HostObject again;
  archive.clear();
  archive.write(object, views);
  archive.read(again, views);
  if (again != object) std::abort();
  return 0;
}
