// Serializes particles, all of them or a sorted random tenth, and deserializes them elsewhere.
#include <algorithm>
#include <cstring>
#include <memory>
#include <numeric>
#include <random>

#include "cases.hpp"
#include "device_copies.hpp"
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
  /// With `marked`, a View of one `char` a particle goes first, and misaligns the others.
  Pack(const Setup& setup, int total, int chosen, bool marked)
      : count_(chosen),
        gathers_(chosen < total),
        source_(total),
        target_(chosen),
        source_marks_("marks", marked ? chosen : 0),
        target_marks_("marks", marked ? chosen : 0),
        indices_("indices", chosen) {
    std::vector<int> all(total);
    std::iota(all.begin(), all.end(), 0);
    const auto mirror = Kokkos::create_mirror_view(indices_);
    std::sample(all.begin(), all.end(), mirror.data(), chosen, std::mt19937(total));
    Kokkos::deep_copy(indices_, mirror);

    const std::size_t bytes = Particles::bytes_each * chosen + source_marks_.size();
    if (setup.wants("floor") || setup.wants("unfused"))
      buffer_ = Kokkos::View<char*>("buffer", bytes);
    if (setup.wants("floor") && !on_host && !gathers_)
      copies_ = std::make_unique<DeviceCopies>(buffer_);
    contenders = {{"floor", [this] { on_host ? plain() : plain_on_device(); }},
                  {"haloark", [this] { with_archive(); }},
                  {"unfused", [this] { unfused(); }}};
    if (marked) return;
    add_peer_packers(contenders, setup,
                     {source_, target_, gathers_ ? indices_.data() : nullptr, count_});
  }

  void reset() override {
    const Particles source = source_;
    const Particles target = target_;
    Kokkos::parallel_for(
        "bench::source", source.id.extent(0), KOKKOS_LAMBDA(int i) { source.set(i, i); });
    Kokkos::parallel_for("bench::target", count_, KOKKOS_LAMBDA(int i) { target.set(i, -1); });
    number_bytes(source_marks_);
    Kokkos::deep_copy(target_marks_, 0);
    Kokkos::deep_copy(buffer_, 0);
    copies_ran_ = false;
    Kokkos::fence();
  }

  bool is_right() override {
    if (copies_ran_) return copies_->is_right();
    const Particles target = target_;
    const auto indices = indices_;
    int wrong = 0;
    Kokkos::parallel_reduce(
        "bench::check", count_,
        KOKKOS_LAMBDA(int i, int& sum) { sum += target.holds(i, indices(i)) ? 0 : 1; }, wrong);
    return wrong == 0 && are_numbered(target_marks_);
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
    // Hand-written code is free to put these last, and keep the others aligned.
    if (source_marks_.size() > 0) next(source_marks_, target_marks_);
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

  void plain_on_device() {
    gathers_ ? launch_each(false) : copies_->run(exec_);
    copies_ran_ = !gathers_;
    exec_.fence();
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
    if (source_marks_.size() > 0) {
      archive_.serialize(exec_, {source_marks_, source_.x, source_.p, source_.q, source_.id},
                         count_);
      archive_.deserialize(exec_, {target_marks_, target_.x, target_.p, target_.q, target_.id},
                           count_);
      return exec_.fence();
    }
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
  Kokkos::View<char*> source_marks_;
  Kokkos::View<char*> target_marks_;
  Kokkos::View<int*> indices_;
  Kokkos::View<char*> buffer_;
  std::unique_ptr<DeviceCopies> copies_;
  bool copies_ran_ = false;
  haloark::Archive<> archive_;
};

void add_pack_cases(std::vector<Case>& cases) {
  const auto add = [&](const char* name, int total, int chosen, bool marked = false) {
    cases.push_back({name, 1, [=](const Setup& setup) {
                       return std::make_unique<Pack>(setup, total, chosen, marked);
                     }});
  };
  add("pack_1e2", 100, 100);
  add("pack_1e4", 10'000, 10'000);
  add("pack_1e6", 1'000'000, 1'000'000);
  add("pack_1e7", 10'000'000, 10'000'000);
  add("pack_odd", 1'000'001, 1'000'001, true);
  add("pack_gather10", 1'000'000, 100'000);
}

}  // namespace bench
