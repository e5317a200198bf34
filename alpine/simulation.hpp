#pragma once

#include <mpi.h>

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <stdexcept>
#include <string>
#include <vector>

#include <haloark/formats.hpp>

#include "diagnostics.hpp"
#include "fields.hpp"
#include "mesh.hpp"
#include "options.hpp"
#include "particles.hpp"
#include "poisson.hpp"
#include "timings.hpp"

template <>
struct haloark::ElementTraits<alpine::Row> {
  using scalar_type = double;
  static constexpr int components = 6;
};

namespace alpine {

/// What a restart must know before it can allocate anything.
inline std::vector<haloark::Record> problem_records(Parameters& parameters, std::int64_t& step) {
  return {
      haloark::value("problem", parameters.problem),     haloark::value("grid", parameters.grid),
      haloark::value("particles", parameters.particles), haloark::value("dt", parameters.dt),
      haloark::value("alpha", parameters.alpha),         haloark::value("step", step)};
}

/// Electrostatic particle-in-cell with a leapfrog step. Every call is collective.
///
/// After step n the positions are at time n dt and the velocities half a step later.
template <class Problem>
class Simulation {
 public:
  Simulation(const Parameters& parameters, Timings& timings)
      : parameters_(parameters),
        timings_(timings),
        mesh_(parameters.grid, Problem::length),
        migration_(mesh_.exec, mesh_.grid, {{}, Vec3::filled(Problem::length)}),
        poisson_(mesh_),
        rho_(mesh_.make_field<ScalarField>("charge density")),
        phi_(mesh_.make_field<ScalarField>("potential")),
        field_(mesh_.make_field<VectorField>("electric field")) {}

  /// The last step that was taken; -1 before the first.
  std::int64_t step() const { return step_; }
  const std::vector<Row>& history() const { return history_; }
  const haloark::TransportChoice& transport() const { return mesh_.halo.transport(); }

  /// Each rank makes an even share of the ids, wherever they lie, and migrates them.
  void create_particles() {
    const std::int64_t share = (parameters_.particles + rank_count() - 1) / rank_count();
    const std::int64_t first = std::min(share * this_rank(), parameters_.particles);
    particles_.count = std::min(share, parameters_.particles - first);
    particles_.make_room(share + share / 8);

    const Problem problem{parameters_.alpha};
    const Particles made = particles_;
    Kokkos::parallel_for(
        "alpine::create", made.all(mesh_.exec), KOKKOS_LAMBDA(std::size_t p) {
          const std::int64_t id = first + static_cast<std::int64_t>(p);
          made.id(p) = id;
          made.x(p) = problem.position(id);
          made.v(p) = problem.velocity(id);
        });
    migrate();
    end("start");
  }

  void load(const std::filesystem::path& path) {
    particles_.make_room(0);
    haloark::load(mesh_.exec, MPI_COMM_WORLD, path, records());
    migrate();
    end("start");
  }

  void save(haloark::Series& series) { series.save(mesh_.exec, step_, records()); }

  /// The numbers are in normalised units, so each has its dimension and a factor of 1.
  void write_openpmd(const std::filesystem::path& pattern) {
    const double dt = parameters_.dt;
    const haloark::OpenPmd format{
        .iteration = step_,
        .time = static_cast<double>(step_) * dt,
        .dt = dt,
        .grid_spacing = Vec3::filled(mesh_.spacing),
        .units = {{"E", {.dimension = {1, 1, -3, -1}}},
                  {"phi", {.dimension = {2, 1, -3, -1}}},
                  {"rho", {.dimension = {-3, 0, 1, 1}}},
                  {"electrons/velocity", {.dimension = {1, 0, -1}, .time_offset = dt / 2}}}};
    // The standard's ids are unsigned.
    const Kokkos::View<const std::uint64_t*> ids(
        reinterpret_cast<const std::uint64_t*>(particles_.id.data()), particles_.count);
    haloark::save(
        mesh_.exec, MPI_COMM_WORLD, pattern, format, haloark::field("E", mesh_.grid, field_),
        haloark::field("phi", mesh_.grid, phi_), haloark::field("rho", mesh_.grid, rho_),
        haloark::particles("electrons", particles_.count,
                           {{"position", particles_.x}, {"velocity", particles_.v}, {"id", ids}}));
    end("openpmd");
  }

  const Row& advance() {
    const double dt = parameters_.dt;
    const double charge = Problem::total_charge / static_cast<double>(parameters_.particles);

    if (++step_ > 0) {
      drift(mesh_.exec, particles_, dt);
      end("push");
      migrate();
      end("migrate");
    }
    deposit(mesh_, particles_, charge, rho_);
    end("deposit");
    const double mean_rho = solve_for_field();

    const double squares = kick(mesh_, particles_, field_, step_ > 0 ? dt / 2 : 0, dt / 2);
    end("gather");

    history_.push_back(
        {.time = static_cast<double>(step_) * dt,
         .particles = sum_over_ranks(static_cast<double>(particles_.count)),
         .charge = mean_rho * mesh_.cell_count() * mesh_.cell_volume(),
         .field_energy = field_energy(mesh_, field_),
         .kinetic_energy = -charge * sum_over_ranks(squares) / 2,
         .mode_amplitude = mode_amplitude(mesh_, field_, Problem::mode_axis, Problem::wavenumber)});
    return history_.back();
  }

  /// Waits for the device, so that `phase` is charged with its own kernels.
  void end(const std::string& phase) {
    mesh_.exec.fence();
    timings_.end(phase);
  }

 private:
  /// Gives the mean density.
  double solve_for_field() try {
    mesh_.halo.accumulate(rho_);
    end("accumulate");
    const double mean_rho = mean(mesh_, rho_);
    poisson_.solve(rho_, mean_rho, phi_);
    take_gradient(mesh_, phi_, field_);
    end("solve");
    mesh_.halo.fill(field_);
    end("fill");
    return mean_rho;
  } catch (const haloark::Error& error) {
    throw std::runtime_error(error.what());  // only neighbours share a halo's error, so main aborts
  }

  void migrate() {
    particles_.count =
        migration_.run(particles_.count, particles_.x, particles_.v, particles_.id).count;
  }

  /// The potential is the solver's next guess, so an exact restart needs it too.
  std::vector<haloark::Record> records() {
    std::vector<haloark::Record> list = problem_records(parameters_, step_);
    list.push_back(haloark::value("diagnostics", history_));
    list.push_back(haloark::field("potential", mesh_.grid, phi_));
    list.push_back(haloark::particles(
        "electrons", particles_.count,
        {{"position", particles_.x}, {"velocity", particles_.v}, {"id", particles_.id}}));
    return list;
  }

  Parameters parameters_;
  Timings& timings_;
  Mesh mesh_;
  haloark::Migration<3> migration_;
  Poisson poisson_;
  ScalarField rho_;
  ScalarField phi_;
  VectorField field_;
  Particles particles_;
  std::int64_t step_ = -1;
  std::vector<Row> history_;
};

}  // namespace alpine
