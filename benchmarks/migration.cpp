// Two ranks halve the periodic box [0, 2) x [0, 1)^2. Before each migration, untimed, some
// particles move by 1 along x.
#include <utility>

#include "cases.hpp"
#include "migration_floor.hpp"
#include "particles.hpp"
#include "peers/peers.hpp"
#include "swap.hpp"

namespace bench {

/// Copies element `from_rows[k]` to `to_rows[k]`. Without a list it takes element k, and beyond
/// `holes` entries of `to_rows` it appends.
template <class T>
struct CopyRows {
  T* to;
  const int* to_rows;
  const T* from;
  const int* from_rows;
  int holes = 0;
  int count = 0;

  KOKKOS_INLINE_FUNCTION void operator()(int k) const {
    int row = k;
    if (to_rows != nullptr) row = k < holes ? to_rows[k] : count + k - holes;
    to[row] = from[from_rows != nullptr ? from_rows[k] : k];
  }
};

/// Wraps positions, and lists the particles from `first` on that leave, or that stay.
struct ListParticles {
  using value_type = int;

  Kokkos::View<Vec3*> x;
  int* rows;
  int first;
  int rank;
  bool leavers;

  KOKKOS_INLINE_FUNCTION void operator()(int k, int& found, bool final) const {
    const Vec3 old = x(first + k);
    const Vec3 at{wrapped(old[0], 2), wrapped(old[1], 1), wrapped(old[2], 1)};
    if (final && (at[0] != old[0] || at[1] != old[1] || at[2] != old[2])) x(first + k) = at;
    if ((static_cast<int>(at[0]) != rank) != leavers) return;
    if (final) rows[found] = first + k;
    ++found;
  }
};

class Migrate final : public Workload {
 public:
  Migrate(const Setup& setup, int size, unsigned percent)
      : rank_(rank_in(setup.comm)),
        size_(size),
        percent_(percent),
        particles_(size + size / 5),
        peers_(peer_migrations(setup)) {
    if (setup.wants("haloark")) {
      migration_ = std::make_unique<haloark::Migration<3>>(
          exec_, haloark::Decomposition<3>::uniform(setup.comm, {2, 1, 1}, haloark::periodic),
          haloark::Domain<3>{{0, 0, 0}, {2, 1, 1}});
    }
    if (on_host && setup.wants("floor")) {
      plain_ = std::make_unique<PlainMigration>(setup.comm, rank_, most_travellers());
    }
    if (setup.wants("unfused")) {
      swap_ =
          std::make_unique<Swap>(setup.comm, 1 - rank_, Particles::bytes_each * most_travellers());
      holes_ = Kokkos::View<int*>("holes", most_travellers());
      fillers_ = Kokkos::View<int*>("fillers", most_travellers());
    }
    const Contender ours{"haloark", [this] { with_migration(); }};
    const Contender separate{"unfused", [this] { unfused(); }};
    contenders = on_host ? std::vector{Contender{"floor", [this] { plain(); }}, ours, separate}
                         : std::vector{separate, ours};
    for (const auto& peer : peers_) {
      contenders.push_back({peer->name(), [this, &peer] {
                              peer->migrate();
                              peer_that_ran_ = peer.get();
                            }});
    }
  }

  bool repeats() const override { return false; }
  bool has_effect() const override { return percent_ > 0; }

  void reset() override {
    const Particles particles = particles_;
    const int rank = rank_;
    count_ = size_;
    round_ = 0;
    peer_that_ran_ = nullptr;
    Kokkos::parallel_for(
        "bench::start", count_, KOKKOS_LAMBDA(int i) { particles.set(i, 2 * i + rank, rank); });
    prepare();
    for (const auto& peer : peers_) peer->copy_from(particles_, count_);
  }

  /// Pushes the particles that were last migrated. All others still await their migration.
  void prepare() override {
    const Particles particles = particles_;
    const std::uint64_t round = ++round_;
    const unsigned percent = percent_;
    if (peer_that_ran_ != nullptr)
      return std::exchange(peer_that_ran_, nullptr)->push(round, percent);
    Kokkos::parallel_for(
        "bench::push", count_, KOKKOS_LAMBDA(int i) {
          if (is_chosen(particles.id(i), round, percent)) particles.x(i)[0] += 1;
        });
    Kokkos::fence();
  }

  /// The hashes of the intact particles here add up to those of the ids that should be.
  bool is_right() override {
    if (peer_that_ran_ != nullptr) count_ = peer_that_ran_->copy_to(particles_);
    const Particles particles = particles_;
    const int rank = rank_;
    std::uint64_t sum = 0;
    Kokkos::parallel_reduce(
        "bench::check", count_,
        KOKKOS_LAMBDA(int i, std::uint64_t& hashes) {
          hashes += scramble(particles.id(i) + (particles.holds(i, particles.id(i), rank) ? 1 : 2));
        },
        sum);
    for (std::int64_t id = 0; id < 2 * std::int64_t{size_}; ++id) {
      if ((id % 2 == rank) != is_chosen(id, 1, percent_)) sum -= scramble(id + 1);
    }
    return sum == 0;
  }

 private:
  std::size_t most_travellers() const { return std::size_t{1} * size_ * percent_ / 80 + 100; }

  void with_migration() {
    count_ = static_cast<int>(
        migration_->run(count_, particles_.x, particles_.p, particles_.q, particles_.id).count);
    exec_.fence();
  }

  void plain() {
    using Triple = PlainMigration::Triple;
    count_ = static_cast<int>(plain_->run(
        {reinterpret_cast<Triple*>(particles_.x.data()),
         reinterpret_cast<Triple*>(particles_.p.data()), particles_.q.data(), particles_.id.data()},
        count_));
  }

  /// Launches `kernel_for(array, column)` on `count` particles for each attribute, with a fence.
  template <class KernelFor>
  void for_each_attribute(int count, char* columns, const KernelFor& kernel_for) const {
    const auto next = [&]<class T>(const Kokkos::View<T*>& view) {
      Kokkos::parallel_for("bench::copy", count,
                           kernel_for(view.data(), reinterpret_cast<T*>(columns)));
      Kokkos::fence();
      columns += sizeof(T) * count;
    };
    next(particles_.x);
    next(particles_.p);
    next(particles_.q);
    next(particles_.id);
  }

  int list(const Kokkos::View<int*>& rows, int first, bool leavers) const {
    int found = 0;
    Kokkos::parallel_scan("bench::list", count_ - first,
                          ListParticles{particles_.x, rows.data(), first, rank_, leavers}, found);
    Kokkos::fence();
    return found;
  }

  void unfused() {
    const int* const holes = holes_.data();
    const int sent = list(holes_, 0, true);
    for_each_attribute(sent, swap_->out.data(), [&]<class T>(T* array, T* column) {
      return CopyRows<T>{column, nullptr, array, holes};
    });
    const auto arrived =
        static_cast<int>(swap_->run(Particles::bytes_each * sent) / Particles::bytes_each);
    for_each_attribute(arrived, swap_->in.data(), [&]<class T>(T* array, T* column) {
      return CopyRows<T>{array, holes, column, nullptr, sent, count_};
    });
    if (arrived < sent) {
      const int moves = list(fillers_, count_ - sent + arrived, false);
      for_each_attribute(moves, swap_->in.data(), [&]<class T>(T* array, T* /*column*/) {
        return CopyRows<T>{array, holes + arrived, array, fillers_.data(), moves};
      });
    }
    count_ += arrived - sent;
  }

  Exec exec_;
  int rank_;
  int size_;
  unsigned percent_;
  int count_ = 0;
  std::uint64_t round_ = 0;
  Particles particles_;
  std::unique_ptr<haloark::Migration<3>> migration_;
  std::unique_ptr<PlainMigration> plain_;
  std::unique_ptr<Swap> swap_;
  Kokkos::View<int*> holes_;
  Kokkos::View<int*> fillers_;
  std::vector<std::unique_ptr<PeerMigration>> peers_;
  PeerMigration* peer_that_ran_ = nullptr;
};

void add_migration_cases(std::vector<Case>& cases) {
  const auto add = [&](const char* name, int size, unsigned percent) {
    cases.push_back({name, 2, [=](const Setup& setup) {
                       return std::make_unique<Migrate>(setup, setup.scale * size, percent);
                     }});
  };
  add("mig_1e6_00", 1'000'000, 0);
  add("mig_1e6_01", 1'000'000, 1);
  add("mig_1e6_10", 1'000'000, 10);
  add("mig_1e6_50", 1'000'000, 50);
  add("mig_1e4_10", 10'000, 10);
  add("mig_1e7_10", 10'000'000, 10);
}

}  // namespace bench
