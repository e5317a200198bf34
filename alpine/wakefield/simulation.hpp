#pragma once

#include <mpi.h>

#include <filesystem>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include <haloark/formats.hpp>

#include "clock.hpp"
#include "diagnostics.hpp"
#include "grids.hpp"
#include "wakefield/exchange.hpp"
#include "wakefield/units.hpp"

namespace alpine::wakefield {

/// What is measured at one step. Row n of a history is step n.
struct Row {
  static constexpr const char* header = "step,time,particles,field_energy,gauss_error\n";
  static constexpr const char* headline_name = "field energy";

  double time = 0;
  double particles = 0;
  double field_energy = 0;
  double gauss_error = 0;

  double headline() const { return field_energy; }
  std::string line(std::int64_t step) const {
    return diagnostics_line(step, time, particles, {field_energy, gauss_error});
  }
};

}  // namespace alpine::wakefield

template <>
struct haloark::ElementTraits<alpine::wakefield::Row> {
  using scalar_type = double;
  static constexpr int components = 4;
};

namespace alpine::wakefield {

/// What a restart must know before it can allocate anything.
inline std::vector<haloark::Record> problem_records(Parameters& parameters, std::int64_t& step) {
  return {haloark::value("nx", parameters.nx), haloark::value("ny", parameters.ny),
          haloark::value("amplitude", parameters.amplitude), haloark::value("step", step)};
}

/// Everything that a new decomposition replaces.
struct Solver {
  Solver(const Parameters& parameters, const Grid& grid)
      : exchange{grid}, mesh(parameters, exchange.halo), fields(mesh) {}

  Exchange exchange;
  Mesh mesh;
  Fields fields;
};

/// Electromagnetic particle-in-cell in a window that moves at the speed of light. Every call is
/// collective.
class Simulation {
 public:
  /// From `options.restart`, if there is one.
  Simulation(const Options& options, Clock& clock)
      : parameters_(options.parameters),
        balance_threshold_(options.balance_threshold),
        clock_(clock) {
    options.restart.empty() ? create() : load(options.restart);
    solver_->exchange.fill({solver_->fields.E, solver_->fields.B});
    clock_.end("start");
  }

  /// The last step that was taken; -1 before the first.
  std::int64_t step() const { return step_; }
  const std::vector<Row>& history() const { return history_; }
  const haloark::TransportChoice& transport() const { return solver_->exchange.halo.transport(); }
  int rebalances() const { return rebalances_; }
  double imbalance() const {
    return haloark::imbalance(MPI_COMM_WORLD, static_cast<double>(electrons_.count));
  }

  void save(haloark::Series& series) { series.save(Exec(), step_, records()); }

  void write_openpmd(const std::filesystem::path& pattern) {
    auto& [exchange, mesh, fields] = *solver_;
    exchange.fill(fields.electrons);
    const CentredFields middle = centred(mesh, fields);
    const auto positions = positions_of(mesh, electrons_, window().lo[0]);
    haloark::save(
        Exec(), MPI_COMM_WORLD, pattern, haloark::OpenPmd{.iteration = step_, .dt = mesh.dt},
        described(haloark::field("E", exchange.halo, middle.E)).with_unit(si::electric),
        described(haloark::field("B", exchange.halo, middle.B)).with_unit(si::magnetic),
        described(haloark::field("rho", exchange.halo, middle.rho)).with_unit(si::charge_density),
        with_momentum(
            haloark::particles("electrons", electrons_.count,
                               {{"position", positions}, {"momentum", electrons_.momentum}}))
            .with_constant("mass", 1.0)
            .with_unit("mass", si::mass)
            .with_constant("charge", -1.0)
            .with_unit("charge", si::charge)
            .with_constant("weighting", mesh.dx * mesh.dy / electrons_per_cell)
            .with_unit("weighting", si::weighting));
    clock_.end("openpmd");
  }

  const Row& advance() try {
    if (++step_ > 0) {
      take_step();
      move_electrons();
    }
    if (balance_threshold_ > 0) {
      if (imbalance() > balance_threshold_) rebalance();
      clock_.end("balance");
    }
    auto& [exchange, mesh, fields] = *solver_;
    deposit_charge(mesh, fields, electrons_);
    exchange.accumulate(fields.electrons);
    return history_.emplace_back(Row{
        static_cast<double>(step_) * mesh.dt, sum_over_ranks(static_cast<double>(electrons_.count)),
        field_energy(mesh, fields), gauss_error(mesh, fields, parameters_.nx)});
  } catch (const haloark::Error& error) {
    throw std::runtime_error(error.what());  // only neighbours may share it, so main aborts
  }

 private:
  static constexpr int steps_between_sorts = 20;

  Grid uniform_grid() const {
    return Grid::uniform(MPI_COMM_WORLD, {parameters_.nx, parameters_.ny}, {false, true});
  }

  void create() {
    solver_ = std::make_unique<Solver>(parameters_, uniform_grid());
    const Laser laser{parameters_.amplitude};
    launch_pulse(solver_->mesh, laser, solver_->fields);
    together([&] { add_plasma(solver_->mesh, solver_->exchange.grid.owned(), laser, electrons_); });
  }

  void load(const std::filesystem::path& path) {
    const haloark::Reader checkpoint(MPI_COMM_WORLD, path);
    solver_ =
        std::make_unique<Solver>(parameters_, grid_to_restart_on(checkpoint, "E", uniform_grid()));
    checkpoint.load(Exec(), records());
    solver_->exchange.migrate_far(electrons_);
  }

  void take_step() {
    auto& [exchange, mesh, fields] = *solver_;
    push(mesh, fields, electrons_);
    clock_.end_and_meet("push");
    exchange.accumulate(fields.flux);
    clock_.end("accumulate");
    const auto update = [this](const auto& equation, const VectorField& field) {
      equation(solver_->mesh, solver_->fields);
      clock_.end_and_meet("solve");
      solver_->exchange.fill(field);
      clock_.end("fill");
    };
    update(faraday, fields.B);
    update(ampere, fields.E);
    update(faraday, fields.B);
  }

  void move_electrons() {
    auto& [exchange, mesh, fields] = *solver_;
    if (cells_travelled(step_) > cells_travelled(step_ - 1)) {
      fall_back(electrons_);
      for (const auto& empty : exchange.advance_window(fields))
        add_plasma(mesh, empty.cells, Laser{0}, electrons_);
    }
    clock_.end_and_meet("shift");
    exchange.migrate(electrons_);
    clock_.end("migrate");
    if (step_ % steps_between_sorts == 0) exchange.sort(electrons_);
    clock_.end("sort");
  }

  void rebalance() {
    const Grid balanced = solver_->exchange.balanced(electrons_);
    if (has_blocks(solver_->exchange.grid, balanced.blocks()))
      return;  // whole cells allow nothing better

    auto next = std::make_unique<Solver>(parameters_, balanced);
    next->exchange.take_over(solver_->exchange.grid, solver_->fields, next->fields);
    next->exchange.fill({next->fields.E, next->fields.B});
    next->exchange.migrate_far(electrons_);
    solver_ = std::move(next);
    ++rebalances_;
  }

  haloark::Domain<2> window() const {
    const auto& [exchange, mesh, fields] = *solver_;
    const auto tail = static_cast<double>(cells_travelled(step_));
    const haloark::Index<2> cells = exchange.grid.cells();
    return {{tail * mesh.dx, 0},
            {(tail + static_cast<double>(cells[0])) * mesh.dx,
             static_cast<double>(cells[1]) * mesh.dy}};
  }

  haloark::Record described(const haloark::Record& record) const {
    return record.with_domain(window(), si::length)
        .with_time(static_cast<double>(step_) * solver_->mesh.dt, si::time);
  }

  haloark::Record with_momentum(const haloark::Record& species) const {
    return described(species).with_unit(
        "momentum", {si::electron_mass * si::light_speed, {1, 1, -1}, -solver_->mesh.dt / 2});
  }

  std::vector<haloark::Record> records() {
    auto& [exchange, mesh, fields] = *solver_;
    std::vector<haloark::Record> list = problem_records(parameters_, step_);
    list.push_back(haloark::value("diagnostics", history_));
    list.push_back(described(haloark::field("E", exchange.halo, fields.E)).with_unit(si::electric));
    list.push_back(described(haloark::field("B", exchange.halo, fields.B)).with_unit(si::magnetic));
    list.push_back(with_momentum(haloark::particles("electrons", electrons_.count,
                                                    {{"cell", electrons_.cell},
                                                     {"fraction", electrons_.fraction},
                                                     {"momentum", electrons_.momentum}})));
    return list;
  }

  Parameters parameters_;
  double balance_threshold_;
  Clock& clock_;
  std::unique_ptr<Solver> solver_;
  Electrons electrons_;
  std::int64_t step_ = -1;
  int rebalances_ = 0;
  std::vector<Row> history_;
};

}  // namespace alpine::wakefield
