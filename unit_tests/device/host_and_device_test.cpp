// A host searches in one pass, and buckets by its threads' shares. A device marks, scans and
// buckets by tiles. Both must give the same bits in the same order.
#include "haloark/particles/balance.hpp"
#include "haloark/particles/ghost_particles.hpp"
#include "support/block_field.hpp"
#include "support/cells.hpp"
#include "support/platform.hpp"
#include "support/property.hpp"
#include "support/simulated_host.hpp"
#include "support/swarm.hpp"

namespace {

using namespace support;
using haloark::Boundary;

/// The same particles on both sides. Their weights round differently in every order of adding.
struct Twins {
  static constexpr std::size_t room = 60'000;

  Twins(std::int64_t size, double spread) : count(size), x(room), weight(room) {
    for (std::int64_t i = 0; i < size; ++i) {
      const std::int64_t number = i * ranks() + rank();
      x[i] = (scattered(number) - Vec3::filled(0.5)) * spread + Vec3::filled(0.5);
      weight[i] = 1 / (0.01 + fraction(number, 3));
    }
    device_x.assign(x);
    device_weight.assign(weight);
  }

  bool agree() const {
    return device_x.first(count) == std::vector(x.data(), x.data() + count) &&
           device_weight.first(count) == std::vector(weight.data(), weight.data() + count);
  }

  std::size_t count;
  std::vector<Vec3> x;
  std::vector<double> weight;
  HostArray<Vec3> host_x{&x};
  HostArray<double> host_weight{&weight};
  Array<Vec3> device_x{"x", {room}};
  Array<double> device_weight{"weight", {room}};
};

TEST(HostAndDevice, MigrateMakeGhostsAndBalanceAlike) {
  check_property(4, [] {
    Grid cells = draw_grid(3, 8);
    cells.cells += Index3::filled(4);
    const auto grid =
        draw_flag() ? uneven_grid() : decomposition_of<3>(cells, draw_blocks(cells, ranks()));
    haloark::Domain<3> domain = unit_cube;
    domain.lower_boundary =
        domain.upper_boundary = {Boundary::periodic, Boundary::periodic, Boundary::absorbing};
    Twins twins(rank() == 0 ? 7000 : 500, draw_from<double>({1.1, 2}));

    bool same = balance(exec(), grid, domain, twins.count, twins.device_x).blocks() ==
                balance(simulated_host(), grid, domain, twins.count, twins.host_x).blocks();

    const std::size_t count = haloark::Migration(exec(), grid, domain)
                                  .run(twins.count, twins.device_x, twins.device_weight)
                                  .count;
    twins.count = haloark::Migration(simulated_host(), grid, domain)
                      .run(twins.count, twins.host_x, twins.host_weight)
                      .count;
    same &= count == twins.count && twins.agree();

    haloark::GhostParticles on_device(exec(), grid, domain, 0.2);
    haloark::GhostParticles on_threads(simulated_host(), grid, domain, 0.2);
    twins.count += on_device.create(count, twins.device_x, twins.device_weight).ghosts;
    same &= count + on_threads.create(count, twins.host_x, twins.host_weight).ghosts == twins.count;
    on_device.accumulate(twins.device_weight);
    on_threads.accumulate(twins.host_weight);
    return on_all_ranks(same && twins.agree());
  });
}

}  // namespace
