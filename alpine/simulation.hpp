#pragma once

#include <mpi.h>

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <stdexcept>
#include <utility>
#include <vector>

#include <haloark/formats.hpp>

#include "clock.hpp"
#include "diagnostics.hpp"
#include "fields.hpp"
#include "grids.hpp"
#include "mesh.hpp"
#include "options.hpp"
#include "particles.hpp"
#include "poisson.hpp"
#include "problem.hpp"

namespace alpine {

/// What is measured at one step. Row n of a history is step n.
struct Row {
  static constexpr const char* header =
      "step,time,particles,charge,field_energy,kinetic_energy,mode_amplitude\n";
  static constexpr const char* headline_name = "mode amplitude";

  double time = 0;
  double particles = 0;  // a whole number, exact below 2^53
  double charge = 0;
  double field_energy = 0;
  double kinetic_energy = 0;
  double mode_amplitude = 0;

  double headline() const { return mode_amplitude; }
  std::string line(std::int64_t step) const {
    return diagnostics_line(step, time, particles,
                            {charge, field_energy, kinetic_energy, mode_amplitude});
  }
};

}  // namespace alpine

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

/// Everything that a new decomposition replaces.
struct Solver {
  Solver(const Grid& grid, double length, Clock& clock)
      : mesh(grid, length), migration(mesh.exec, grid, mesh.domain), poisson(mesh, clock) {}

  Mesh mesh;
  haloark::Migration<3> migration;
  Poisson poisson;
  ScalarField rho = mesh.make_field<ScalarField>("charge density");
  ScalarField phi = mesh.make_field<ScalarField>("potential");
  VectorField E = mesh.make_field<VectorField>("electric field");
};

/// Electrostatic particle-in-cell with a leapfrog step. Every call is collective.
///
/// After step n the positions are at time n dt and the velocities half a step later.
class Simulation {
 public:
  /// From `options.restart`, if there is one.
  Simulation(const Problem& problem, const Options& options, Clock& clock)
      : problem_(problem),
        parameters_(options.parameters),
        balance_threshold_(options.balance_threshold),
        clock_(clock) {
    options.restart.empty() ? create_particles() : load(options.restart);
    migrate();
    clock_.end("start");
  }

  /// The last step that was taken; -1 before the first.
  std::int64_t step() const { return step_; }
  const std::vector<Row>& history() const { return history_; }
  const haloark::TransportChoice& transport() const { return solver_->mesh.halo.transport(); }
  int rebalances() const { return rebalances_; }
  double imbalance() const {
    return haloark::imbalance(MPI_COMM_WORLD, static_cast<double>(particles_.count));
  }

  void save(haloark::Series& series) { series.save(exec_, step_, records()); }

  void write_openpmd(const std::filesystem::path& pattern) {
    const Grid& grid = solver_->mesh.grid;
    // The standard's ids are unsigned.
    const Kokkos::View<const std::uint64_t*> ids(
        reinterpret_cast<const std::uint64_t*>(particles_.id.data()), particles_.count);
    haloark::save(
        exec_, MPI_COMM_WORLD, pattern, haloark::OpenPmd{.iteration = step_, .dt = parameters_.dt},
        described(haloark::field("E", grid, solver_->E)).with_unit({.dimension = {1, 1, -3, -1}}),
        potential("phi"),
        described(haloark::field("rho", grid, solver_->rho))
            .with_unit({.dimension = {-3, 0, 1, 1}}),
        electrons({{"id", ids}, {"momentum", particles_.v}})
            .with_unit("momentum", {.dimension = {1, 1, -1}, .time_offset = parameters_.dt / 2})
            .with_constant("mass", 1.0)
            .with_unit("mass", {.dimension = {0, 1}})
            .with_constant("charge", -1.0)
            .with_unit("charge", {.dimension = {0, 0, 1, 1}})
            .with_constant("weighting",
                           -problem_.total_charge / static_cast<double>(parameters_.particles)));
    clock_.end("openpmd");
  }

  const Row& advance() {
    const double dt = parameters_.dt;
    const double charge = problem_.total_charge / static_cast<double>(parameters_.particles);

    if (++step_ > 0) {
      drift(exec_, particles_, dt);
      clock_.end_and_meet("push");
      migrate();
      clock_.end("migrate");
    }
    if (balance_threshold_ > 0) {
      if (imbalance() > balance_threshold_) rebalance();
      clock_.end("balance");
    }
    deposit(solver_->mesh, particles_, charge, solver_->rho);
    clock_.end_and_meet("deposit");

    Row row = solve_for_field();
    const double squares =
        kick(solver_->mesh, particles_, solver_->E, problem_.trap, step_ > 0 ? dt / 2 : 0, dt / 2);
    clock_.end_and_meet("gather");

    row.time = static_cast<double>(step_) * dt;
    row.particles = sum_over_ranks(static_cast<double>(particles_.count));
    row.kinetic_energy = -charge * sum_over_ranks(squares) / 2;
    return history_.emplace_back(row);
  }

 private:
  /// Each rank makes an even share of the ids, wherever they lie.
  void create_particles() {
    solver_ = solver_on(uniform_grid());
    const std::int64_t share = (parameters_.particles + rank_count() - 1) / rank_count();
    const std::int64_t first = std::min(share * this_rank(), parameters_.particles);
    particles_.count = std::min(share, parameters_.particles - first);
    particles_.make_room(share + share / 8);
    problem_.create(exec_, particles_, first, parameters_.alpha);
  }

  void load(const std::filesystem::path& path) {
    const haloark::Reader checkpoint(MPI_COMM_WORLD, path);
    solver_ = solver_on(grid_to_restart_on(checkpoint, "potential", uniform_grid()));
    particles_.make_room(0);
    checkpoint.load(exec_, records());
  }

  Grid uniform_grid() const {
    return Grid::uniform(MPI_COMM_WORLD, haloark::Index<3>::filled(parameters_.grid),
                         haloark::periodic);
  }

  std::unique_ptr<Solver> solver_on(const Grid& grid) {
    return std::make_unique<Solver>(grid, problem_.length, clock_);
  }

  void migrate() {
    particles_.count =
        solver_->migration.run(particles_.count, particles_.x, particles_.v, particles_.id).count;
  }

  void rebalance() {
    const Mesh& mesh = solver_->mesh;
    if (mesh.cell_count() < rank_count()) return;
    const Grid balanced =
        haloark::balance(exec_, mesh.grid, mesh.domain, particles_.count, particles_.x);
    if (has_blocks(mesh.grid, balanced.blocks())) return;  // whole cells allow nothing better

    auto next = solver_on(balanced);
    haloark::redistribute(exec_, mesh.grid, balanced, solver_->phi, next->phi);
    solver_ = std::move(next);
    migrate();
    ++rebalances_;
  }

  /// Gives the columns that come from the grid.
  Row solve_for_field() try {
    auto& [mesh, migration, poisson, rho, phi, E] = *solver_;
    mesh.halo.accumulate(rho);
    clock_.end("accumulate");
    const double mean_rho = mean(mesh, rho);
    poisson.solve(rho, mean_rho, phi);
    take_gradient(mesh, phi, E);
    clock_.end_and_meet("solve");

    // The diagnostics read no ghost, so they hide the transfer.
    auto ghosts = mesh.halo.start_fill(E);
    clock_.end("fill");
    const Row row{
        .charge = mean_rho * mesh.cell_count() * mesh.cell_volume(),
        .field_energy = field_energy(mesh, E),
        .mode_amplitude = mode_amplitude(mesh, E, problem_.mode_axis, 2 * M_PI / problem_.length)};
    clock_.end("diagnose");
    ghosts.finish();
    clock_.end("fill");
    return row;
  } catch (const haloark::Error& error) {
    throw std::runtime_error(error.what());  // only neighbours share a halo's error, so main aborts
  }

  /// The numbers are in normalised units, so each has its dimension and a factor of 1.
  haloark::Record described(const haloark::Record& record) const {
    return record.with_domain(solver_->mesh.domain)
        .with_time(static_cast<double>(step_) * parameters_.dt);
  }

  haloark::Record potential(const char* name) {
    return described(haloark::field(name, solver_->mesh.grid, solver_->phi))
        .with_unit({.dimension = {2, 1, -3, -1}});
  }

  haloark::Record electrons(std::vector<haloark::NamedAttribute> attributes) {
    attributes.insert(attributes.begin(), {{"position", particles_.x}, {"velocity", particles_.v}});
    return described(haloark::particles("electrons", particles_.count, std::move(attributes)))
        .with_unit("velocity", {.dimension = {1, 0, -1}, .time_offset = parameters_.dt / 2});
  }

  /// The potential is the solver's next guess, so an exact restart needs it too.
  std::vector<haloark::Record> records() {
    std::vector<haloark::Record> list = problem_records(parameters_, step_);
    list.push_back(haloark::value("diagnostics", history_));
    for (const haloark::Record& record :
         {potential("potential"), electrons({{"id", particles_.id}})})
      list.push_back(record);
    return list;
  }

  Problem problem_;
  Parameters parameters_;
  double balance_threshold_;
  Clock& clock_;
  Exec exec_;
  std::unique_ptr<Solver> solver_;
  Particles particles_;
  std::int64_t step_ = -1;
  int rebalances_ = 0;
  std::vector<Row> history_;
};

}  // namespace alpine
