// Serializes particles, all of them or a sorted random tenth, and deserializes them elsewhere.
#include <algorithm>
#include <cstring>
#include <numeric>
#include <random>

#include "cases.hpp"
#include "particles.hpp"
#include "peers/peers.hpp"

namespace bench {

/// One View's kernel: copies element `indices[i]` of `from`, or element i without a list.
template <class T>
struct CopyElements {
  T* to;
  const T* from;
  const int* indices;

  KOKKOS_INLINE_FUNCTION void operator()(int i) const {
    to[i] = from[indices != nullptr ? indices[i] : i];
  }
};

class Pack final : public Workload {
 public:
  Pack(int total, int chosen)
      : count_(chosen),
        gathers_(chosen < total),
        source_(total),
        target_(chosen),
        indices_("indices", chosen),
        buffer_("buffer", Particles::bytes_each * chosen) {
    std::vector<int> all(total);
    std::iota(all.begin(), all.end(), 0);
    const auto mirror = Kokkos::create_mirror_view(indices_);
    std::sample(all.begin(), all.end(), mirror.data(), chosen, std::mt19937(total));
    Kokkos::deep_copy(indices_, mirror);

    contenders = {{"floor", [this] { on_host ? plain() : device_copies(); }},
                  {"haloark", [this] { with_archive(); }},
                  {"unfused", [this] { unfused(); }}};
    add_peer_packers(contenders, {source_, target_, gathers_ ? indices_.data() : nullptr, count_});
  }

  void reset() override {
    const Particles source = source_;
    const Particles target = target_;
    Kokkos::parallel_for(
        "bench::source", source.id.extent(0), KOKKOS_LAMBDA(int i) { source.set(i, i); });
    Kokkos::parallel_for("bench::target", count_, KOKKOS_LAMBDA(int i) { target.set(i, -1); });
    Kokkos::deep_copy(buffer_, 0);
    Kokkos::fence();
  }

  bool is_right() override {
    const Particles target = target_;
    const auto indices = indices_;
    int wrong = 0;
    Kokkos::parallel_reduce(
        "bench::check", count_,
        KOKKOS_LAMBDA(int i, int& sum) { sum += target.holds(i, indices(i)) ? 0 : 1; }, wrong);
    return wrong == 0;
  }

 private:
  /// Calls `visit(source, packed, target)` with the pointers of each attribute.
  template <class Visit>
  void for_each_attribute(const Visit& visit) const {
    char* bytes = buffer_.data();
    const auto next = [&]<class T>(const Kokkos::View<T*>& from, const Kokkos::View<T*>& to) {
      visit(from.data(), reinterpret_cast<T*>(bytes), to.data());
      bytes += sizeof(T) * count_;
    };
    next(source_.x, target_.x);
    next(source_.p, target_.p);
    next(source_.q, target_.q);
    next(source_.id, target_.id);
  }

  void plain() const {
    const int* const indices = indices_.data();
    const int count = count_;
    for_each_attribute([&]<class T>(const T* __restrict from, T* __restrict packed, T* /*to*/) {
      if (gathers_) {
        constexpr int ahead = 48;
        int i = 0;
        for (; i + ahead < count; ++i) {
          __builtin_prefetch(from + indices[i + ahead]);
          packed[i] = from[indices[i]];
        }
        for (; i < count; ++i) packed[i] = from[indices[i]];
      } else {
        std::memcpy(packed, from, sizeof(T) * count);
      }
    });
    for_each_attribute([&]<class T>(const T* /*from*/, const T* packed, T* to) {
      std::memcpy(to, packed, sizeof(T) * count);
    });
  }

  void device_copies() const {
    if (gathers_) {
      launch_each(false);
    } else {
      for_each_attribute(
          [&](auto* from, auto* packed, auto* /*to*/) { copy_on_device(packed, from); });
      for_each_attribute(
          [&](auto* /*from*/, auto* packed, auto* to) { copy_on_device(to, packed); });
    }
    exec_.fence();
  }

  template <class T>
  void copy_on_device(T* to, T* from) const {
    const std::size_t bytes = sizeof(T) * count_;
    Kokkos::deep_copy(exec_, Kokkos::View<char*>(reinterpret_cast<char*>(to), bytes),
                      Kokkos::View<char*>(reinterpret_cast<char*>(from), bytes));
  }

  void unfused() const { launch_each(true); }

  void launch_each(bool fence_each) const {
    const auto launch = [&]<class T>(T* to, const T* from, const int* indices) {
      Kokkos::parallel_for("bench::copy", count_, CopyElements<T>{to, from, indices});
      if (fence_each) Kokkos::fence();
    };
    const int* const indices = gathers_ ? indices_.data() : nullptr;
    for_each_attribute(
        [&](auto* from, auto* packed, auto* /*to*/) { launch(packed, from, indices); });
    for_each_attribute(
        [&](auto* /*from*/, auto* packed, auto* to) { launch(to, packed, nullptr); });
  }

  void with_archive() {
    archive_.clear();
    if (gathers_) {
      archive_.serialize(exec_, {source_.x, source_.p, source_.q, source_.id}, indices_, count_);
    } else {
      archive_.serialize(exec_, {source_.x, source_.p, source_.q, source_.id}, count_);
    }
    archive_.deserialize(exec_, {target_.x, target_.p, target_.q, target_.id}, count_);
    exec_.fence();
  }

  Exec exec_;
  int count_;
  bool gathers_;
  Particles source_;
  Particles target_;
  Kokkos::View<int*> indices_;
  Kokkos::View<char*> buffer_;
  haloark::Archive<> archive_;
};

void add_pack_cases(std::vector<Case>& cases) {
  const auto add = [&](const char* name, int total, int chosen) {
    cases.push_back({name, 1, [=](MPI_Comm) { return std::make_unique<Pack>(total, chosen); }});
  };
  add("pack_1e2", 100, 100);
  add("pack_1e4", 10'000, 10'000);
  add("pack_1e6", 1'000'000, 1'000'000);
  add("pack_1e7", 10'000'000, 10'000'000);
  add("pack_gather10", 1'000'000, 100'000);
}

}  // namespace bench
