// Each of 27 ranks sends all its ids away: to the next rank, or to any of the 26 others.
#include <string>

#include "cases.hpp"
#include "census.hpp"

namespace bench {

inline constexpr int scatter_ranks = 27;
inline constexpr int scatter_size = 200'000;  // on each rank

KOKKOS_INLINE_FUNCTION int destination_of(std::int64_t id, int peers) {
  return static_cast<int>((id / scatter_size + 1 + scramble(id) % peers) % scatter_ranks);
}

struct Address {
  Kokkos::View<std::int64_t*> id;
  Kokkos::View<int*> destinations;
  int rank;
  int peers;

  KOKKOS_INLINE_FUNCTION void operator()(int i) const {
    id(i) = rank * scatter_size + i;
    destinations(i) = destination_of(id(i), peers);
  }
};

struct HasArrived {
  Kokkos::View<std::int64_t*> id;
  int rank;
  int peers;

  KOKKOS_INLINE_FUNCTION bool operator()(int i) const {
    return destination_of(id(i), peers) == rank;
  }
};

class Scatter final : public Workload {
 public:
  Scatter(const Setup& setup, int peers)
      : comm_(setup.comm),
        peers_(peers),
        id_("id", scatter_size + scatter_size / 5),
        destinations_("destinations", scatter_size),
        migration_(exec_, comm_) {
    contenders = {{"haloark", [this] { migrate(); }}};
  }

  bool repeats() const override { return false; }
  Clock clock() const override { return ProcessorTime::clock(); }

  void reset() override { prepare(); }

  void prepare() override {
    Kokkos::parallel_for("bench::address", scatter_size,
                         Address{id_, destinations_, rank_in(comm_), peers_});
    Kokkos::fence();
    count_ = scatter_size;
  }

  bool is_right() override {
    return passes_census(comm_, id_, count_, scatter_size * scatter_ranks,
                         HasArrived{id_, rank_in(comm_), peers_});
  }

 private:
  void migrate() {
    count_ = static_cast<int>(migration_.run(count_, destinations_, id_).count);
    exec_.fence();
  }

  ProcessorTime processor_time_;
  Exec exec_;
  MPI_Comm comm_;
  int peers_;
  int count_ = 0;
  Kokkos::View<std::int64_t*> id_;
  Kokkos::View<int*> destinations_;
  haloark::RankMigration migration_;
};

void add_scatter_cases(std::vector<Case>& cases) {
  for (const int peers : {1, 26}) {
    cases.push_back({"peers_" + std::to_string(peers), scatter_ranks,
                     [=](const Setup& setup) { return std::make_unique<Scatter>(setup, peers); }});
  }
}

}  // namespace bench
