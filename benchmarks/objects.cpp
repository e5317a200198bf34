// Writes 1,000 small structs and four Views of a million doubles, and reads them into others.
#include "objects.hpp"

#include <memory>

#include "cases.hpp"
#include "particles.hpp"
#include "peers/peers.hpp"

namespace bench {

class Objects final : public Workload {
 public:
  explicit Objects(const Setup& setup) {
    for (int i = 0; i < 1000; ++i)
      source_.probes.push_back({"probe " + std::to_string(i), i, fraction(i, 0)});
    contenders = {{"haloark", [this] {
                     archive_.clear();
                     archive_.write(exec_, source_.probes, source_.views);
                     archive_.read(exec_, target_.probes, target_.views);
                     exec_.fence();
                   }}};
    std::vector<Contender> peers;
    add_peer_serializers(peers, setup, source_.on_host(), target_.on_host());
    for (const Contender& peer : peers) {
      contenders.push_back({peer.name, [this, run = peer.run] {
                              for (int k = 0; k < 4; ++k)
                                Kokkos::deep_copy(source_.mirrors[k], source_.views[k]);
                              run();
                              for (int k = 0; k < 4; ++k)
                                Kokkos::deep_copy(target_.views[k], target_.mirrors[k]);
                            }});
    }
  }

  void reset() override {
    target_.probes.clear();
    for (int k = 0; k < 4; ++k) {
      const View view = source_.views[k];
      Kokkos::parallel_for(
          "bench::source", elements, KOKKOS_LAMBDA(int i) { view(i) = fraction(i, k); });
      Kokkos::deep_copy(target_.views[k], -1);
    }
  }

  bool is_right() override {
    bool right = target_.probes == source_.probes;
    for (int k = 0; k < 4; ++k) {
      const View view = target_.views[k];
      int wrong = 0;
      Kokkos::parallel_reduce(
          "bench::check", elements,
          KOKKOS_LAMBDA(int i, int& sum) { sum += view(i) == fraction(i, k) ? 0 : 1; }, wrong);
      right &= wrong == 0;
    }
    return right;
  }

 private:
  using View = Kokkos::View<double*>;
  static constexpr int elements = 1'000'000;

  struct State {
    State() {
      for (int k = 0; k < 4; ++k) {
        views[k] = View("view", elements);
        mirrors[k] = Kokkos::create_mirror_view(views[k]);
      }
    }

    HostObjects on_host() {
      HostObjects objects{&probes, {}};
      for (int k = 0; k < 4; ++k) objects.arrays[k] = {mirrors[k].data(), mirrors[k].size()};
      return objects;
    }

    std::vector<Probe> probes;
    std::array<View, 4> views;
    std::array<decltype(Kokkos::create_mirror_view(View())), 4>
        mirrors;  // on a host, the Views themselves
  };

  Exec exec_;
  State source_;
  State target_;
  haloark::Archive<> archive_;
};

void add_objects_case(std::vector<Case>& cases) {
  cases.push_back(
      {"objects", 1, [](const Setup& setup) { return std::make_unique<Objects>(setup); }});
}

}  // namespace bench
