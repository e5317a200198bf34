// Each of 27 ranks sends all its ids away: to the next rank, or to any of the 26 others.
#include <string>

#include "cases.hpp"
#include "census.hpp"

namespace bench {

inline constexpr int scatter_ranks = 27;

KOKKOS_INLINE_FUNCTION int destination_of(std::int64_t id, int size, int peers) {
  return static_cast<int>((id / size + 1 + scramble(id) % peers) % scatter_ranks);
}

struct Address {
  Kokkos::View<std::int64_t*> id;
  Kokkos::View<int*> destinations;
  int rank;
  int size;
  int peers;

  KOKKOS_INLINE_FUNCTION void operator()(int i) const {
    id(i) = rank * size + i;
    destinations(i) = destination_of(id(i), size, peers);
  }
};

struct HasArrived {
  Kokkos::View<std::int64_t*> id;
  int rank;
  int size;
  int peers;

  KOKKOS_INLINE_FUNCTION bool operator()(int i) const {
    return destination_of(id(i), size, peers) == rank;
  }
};

class Scatter final : public Workload {
 public:
  Scatter(const Setup& setup, int peers)
      : comm_(setup.comm),
        size_(setup.scale * 200'000),
        peers_(peers),
        id_("id", size_ + size_ / 5),
        destinations_("destinations", size_),
        migration_(exec_, comm_) {
    contenders = {{"haloark", [this] { migrate(); }}};
  }

  bool repeats() const override { return false; }
  Clock clock() const override { return ProcessorTime::clock(); }

  void reset() override { prepare(); }

  void prepare() override {
    Kokkos::parallel_for("bench::address", size_,
                         Address{id_, destinations_, rank_in(comm_), size_, peers_});
    Kokkos::fence();
    count_ = size_;
  }

  bool is_right() override {
    return passes_census(comm_, id_, count_, size_ * scatter_ranks,
                         HasArrived{id_, rank_in(comm_), size_, peers_});
  }

 private:
  void migrate() {
    count_ = static_cast<int>(migration_.run(count_, destinations_, id_).count);
    exec_.fence();
  }

  ProcessorTime processor_time_;
  Exec exec_;
  MPI_Comm comm_;
  int size_;  // on each rank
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
