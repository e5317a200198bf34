// rdbench's Gray-Scott model: two substances react and diffuse on a periodic square.
#include <mpi.h>

#include <Kokkos_Core.hpp>
#include <cinttypes>
#include <cstdio>
#include <utility>

#include <haloark/formats.hpp>

#include "gray_scott/options.hpp"
#include "gray_scott/output.hpp"
#include "gray_scott/report.hpp"
#include "program.hpp"

namespace gray_scott {

using Exec = Kokkos::DefaultExecutionSpace;
/// Indexed by y and then x, with one layer of ghosts.
using Plane = Kokkos::View<double**, Kokkos::LayoutRight>;

KOKKOS_INLINE_FUNCTION double laplacian(const Plane& a, int y, int x) {
  return a(y, x - 1) + a(y, x + 1) + a(y - 1, x) + a(y + 1, x) - 4 * a(y, x);
}

class Reactor {
 public:
  explicit Reactor(const Options& options)
      : options_(options),
        grid_(haloark::Decomposition<2>::uniform(
            MPI_COMM_WORLD, {options.cells_x(), options.cells_y()}, haloark::periodic,
            {options.tiles_x, options.tiles_y})),
        halo_(exec_, grid_, /*ghosts=*/1, {.stencil = haloark::Stencil::faces}) {
    for (Plane* const plane : {&u_, &v_, &next_u_, &next_v_}) {
      *plane = alpine::allocate<Plane>("concentrations", options.tile_y + 2, options.tile_x + 2);
    }
  }

  /// A small square of v in the middle of u.
  void seed() const {
    const haloark::Index<2> middle = grid_.cells() / std::int64_t{2} - halo_.ghosted().lo;
    const haloark::Box<2> square{middle - haloark::Index<2>{3, 3},
                                 middle + haloark::Index<2>{3, 3}};
    const Plane u = u_;
    const Plane v = v_;
    Kokkos::parallel_for(
        "gray_scott::seed", owned_cells(), KOKKOS_LAMBDA(int y, int x) {
          u(y, x) = 1;
          v(y, x) = square.contains({x, y}) ? 0.7 : 0;
        });
  }

  void advance() {
    halo_.fill(as_field(u_), as_field(v_));
    const Model m = options_.model;
    const Plane u = u_;
    const Plane v = v_;
    const Plane next_u = next_u_;
    const Plane next_v = next_v_;
    Kokkos::parallel_for(
        "gray_scott::react", owned_cells(), KOKKOS_LAMBDA(int y, int x) {
          const double w = u(y, x) * v(y, x) * v(y, x);
          next_u(y, x) =
              u(y, x) + m.dt * (m.diffusion_u * laplacian(u, y, x) + (-w + m.feed * (1 - u(y, x))));
          next_v(y, x) = v(y, x) + m.dt * (m.diffusion_v * laplacian(v, y, x) +
                                           (w - (m.feed + m.kill) * v(y, x)));
        });
    exec_.fence();
    std::swap(u_, next_u_);
    std::swap(v_, next_v_);
  }

  /// Gives the number of files.
  int write(std::int64_t index) const {
    const haloark::Raw format{.layout = options_.layout == "log" ? haloark::RawLayout::log
                                                                 : haloark::RawLayout::canonical,
                              .collective = options_.collective,
                              .sync = !options_.no_sync};
    int files = 0;
    for (const auto& [name, plane] : {std::pair("u", u_), std::pair("v", v_)}) {
      if (!options_.writes(name)) continue;
      haloark::save(exec_, MPI_COMM_WORLD, options_.file_name(name, index), format,
                    haloark::field(name, grid_, as_field(plane)));
      ++files;
    }
    return files;
  }

 private:
  using Cells =
      Kokkos::MDRangePolicy<Exec, Kokkos::Rank<2, Kokkos::Iterate::Right, Kokkos::Iterate::Right>,
                            Kokkos::IndexType<int>>;

  static haloark::Field as_field(const Plane& plane) {
    return {plane, {.axes = {haloark::Axis::y, haloark::Axis::x}}};
  }

  Cells owned_cells() const {
    const Cells::point_type first{{1, 1}};
    const Cells::point_type end{{options_.tile_y + 1, options_.tile_x + 1}};
    // A host runs whole rows several times faster than Kokkos' default tiles.
    return {exec_, first, end,
            alpine::on_host ? Cells::tile_type{{1, options_.tile_x}} : Cells::tile_type{}};
  }

  Options options_;
  Exec exec_;
  haloark::Decomposition<2> grid_;
  haloark::Halo<2> halo_;
  Plane u_;
  Plane v_;
  Plane next_u_;
  Plane next_v_;
};

void simulate(const Options& options) {
  Report report;
  Reactor reactor(options);
  prepare_output(options);  // only now, so that a run that cannot start deletes nothing
  reactor.seed();
  for (std::int64_t step = 0; step <= options.steps; ++step) {
    if (step > 0) report.computing.time([&] { reactor.advance(); });
    if (step == 0 ? !options.init_output : options.interval == 0 || step % options.interval != 0)
      continue;
    const std::int64_t index = report.io.count;
    if (options.verbose && alpine::is_first_rank()) {
      std::fprintf(stderr, "Step: %" PRId64 ", Checkpoint: %" PRId64 "\n", step, index);
    }
    report.io.time([&] { report.files += reactor.write(index); });
  }
  if (alpine::is_first_rank()) report.print(options);
}

}  // namespace gray_scott

int main(int argc, char** argv) {
  return alpine::run_program("haloark-gray-scott", argc, argv, gray_scott::parse_options,
                             gray_scott::simulate);
}
