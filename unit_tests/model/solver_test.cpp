// Draws sequences of a solver's calls, some of them misused, and holds each outcome against a
// serial model: the same values, or an error with nothing changed.
#include <algorithm>
#include <array>
#include <cmath>
#include <optional>

#include "haloark/checkpoint/series.hpp"
#include "haloark/grid/box_copy.hpp"
#include "haloark/grid/redistribution.hpp"
#include "haloark/particles/balance.hpp"
#include "haloark/particles/ghost_particles.hpp"
#include "haloark/particles/sort.hpp"
#include "support/cells.hpp"
#include "support/files.hpp"
#include "support/property.hpp"
#include "support/save_modes.hpp"

namespace {

using namespace support;
using Vec2 = haloark::Vector<double, 2>;
using Grid2 = haloark::Decomposition<2>;

constexpr std::int64_t side = 8;
constexpr std::int64_t particle_count = 30;
constexpr double cutoff = 0.1875;

/// The whole state, as one process would hold it. A cell holds `offset` plus the number of the cell
/// that is `shift` before it.
struct Model {
  std::int64_t offset = 0;
  haloark::Index<2> shift{};
  haloark::Domain<2> domain{{0, 0}, {1, 1}};
  std::vector<Vec2> positions;  // by id

  void wrap() {
    for (Vec2& position : positions) {
      for (int axis = 0; axis < 2; ++axis)
        position[axis] -= std::floor(position[axis] - domain.lo[axis]);
    }
  }

  haloark::Index<2> cell_of(std::int64_t id) const {
    const Vec2 scaled = side * (positions[id] - domain.lo);
    return {static_cast<std::int64_t>(scaled[0]), static_cast<std::int64_t>(scaled[1])};
  }

  /// The ids, once for each periodic image, that lie within `margin` of these cells.
  std::vector<std::int64_t> ids_near(const haloark::Box<2>& cells, double margin) const {
    std::vector<std::int64_t> ids;
    for (std::int64_t id = 0; id < particle_count && !cells.empty(); ++id) {
      for (const auto& image : indices_in(haloark::Box<2>{{-1, -1}, {2, 2}})) {
        bool near = true;
        for (int axis = 0; axis < 2; ++axis) {
          const double x = positions[id][axis] - domain.lo[axis] + static_cast<double>(image[axis]);
          near &= x >= static_cast<double>(cells.lo[axis]) / side - margin &&
                  x < static_cast<double>(cells.hi[axis]) / side + margin;
        }
        if (near) ids.push_back(id);
      }
    }
    return ids;
  }
};

class Solver {
 public:
  explicit Solver(const haloark::Ghosts<2>& widths) : widths_(widths) {
    for (std::int64_t id = 0; id < particle_count; ++id)
      model_.positions.push_back({fraction(id, 0), fraction(id, 1)});
    count_ = rank() == 0 ? particle_count : 0;
    x_ = array_of("x", model_.positions);
    id_ = array_of("id", counting<std::int64_t>(particle_count));
    migrate();
  }

  /// Whether the call did as the model does.
  bool call(std::int64_t kind, bool misused) {
    using Call = bool (Solver::*)(bool);
    constexpr std::array<Call, kinds> calls{
        &Solver::push,        &Solver::create_ghosts, &Solver::fill_ghosts,  &Solver::fill_halo,
        &Solver::rebalance,   &Solver::swap_views,    &Solver::save_file,    &Solver::load_file,
        &Solver::save_step,   &Solver::resume_series, &Solver::sort,         &Solver::shift_field,
        &Solver::move_window, &Solver::push_cells,    &Solver::copy_to_boxes};
    ++step_;
    const bool right = (this->*calls[kind])(misused);
    return right && has_field() && has_particles();
  }
  static constexpr std::size_t kinds = 15;

 private:
  static bool refused(const std::function<void()>& work) { return is_refused(work, {}); }

  std::vector<std::int64_t> filled_field() const {
    std::vector<std::int64_t> values;
    for (const auto& index : indices_in(halo_.ghosted()))
      values.push_back(model_.offset + cell_number(grid_, index - model_.shift));
    return values;
  }

  Array<std::int64_t> unfilled_field() const {
    std::vector<std::int64_t> values = filled_field();
    for (std::size_t i = 0; const auto& index : indices_in(halo_.ghosted()))
      values[i++] *= grid_.owned().contains(index) ? 1 : -1;
    return Array<std::int64_t>("u", extents_of(halo_.ghosted())).assign(values);
  }

  bool has_field() const {
    const auto expected = filled_field();
    const auto values = u_.values();
    for (std::size_t i = 0; const auto& index : indices_in(halo_.ghosted())) {
      if (grid_.owned().contains(index) && values[i] != expected[i]) return false;
      ++i;
    }
    return true;
  }

  bool has_particles() const {
    std::vector<std::int64_t> ids = id_.first(count_);
    for (std::size_t i = 0; const Vec2& position : x_.first(count_)) {
      if (position != model_.positions.at(ids[i++])) return false;
    }
    std::ranges::sort(ids);
    return ids == model_.ids_near(grid_.owned(), 0);
  }

  void migrate() {
    count_ = migration_.run(count_, x_, id_).count;
    ghost_count_.reset();
  }

  bool push(bool misused) {
    if (misused) {
      ghost_count_.reset();
      const std::size_t count = is_last_rank() ? x_.extent(0) + 1 : count_;
      return refused([&] { static_cast<void>(migration_.run(count, x_, id_)); });
    }
    const auto kick = [&](std::int64_t id, int axis) {
      return 2 * fraction(id, static_cast<int>(2 * step_) + axis) - 1;
    };
    std::vector<Vec2> own = x_.first(count_);
    const std::vector<std::int64_t> ids = id_.first(count_);
    for (int axis = 0; axis < 2; ++axis) {
      for (std::size_t i = 0; i < count_; ++i) own[i][axis] += kick(ids[i], axis);
      for (std::int64_t id = 0; Vec2 & position : model_.positions)
        position[axis] += kick(id++, axis);
    }
    model_.wrap();
    x_.assign(own);
    migrate();
    return true;
  }

  /// A second species, which is stored by cell, takes the same jump within a reach.
  bool push_cells(bool misused) {
    std::vector<Vec2> own = x_.first(count_);
    std::vector<haloark::Index<2>> cells;
    for (const std::int64_t id : id_.first(count_))
      cells.push_back(model_.cell_of(id) + haloark::Index<2>{3, -2});
    auto cell = array_of("cell", cells);
    auto twin = array_of("twin", id_.first(count_));
    if (!misused) {
      for (Vec2& position : own) position += Vec2{3, -2} / side;
      x_.assign(own);
    }
    haloark::Migration near(exec(), grid_, model_.domain, {.reach = 3});
    const std::vector<haloark::Species> both{
        {count_, {x_, id_}}, {count_, {haloark::as_cell(cell), misused ? id_ : twin}}};
    ghost_count_.reset();
    if (misused) return refused([&] { static_cast<void>(near.run(both)); });
    const auto results = near.run(both);
    count_ = results[0].count;
    for (Vec2& position : model_.positions) position += Vec2{3, -2} / side;
    model_.wrap();
    cells.clear();
    for (const std::int64_t id : id_.first(count_)) cells.push_back(model_.cell_of(id));
    return twin.first(results[1].count) == id_.first(count_) && cell.first(count_) == cells;
  }

  bool sort(bool misused) {
    const haloark::SortOrder order =
        misused ? by_tile(grid_, model_.domain, {0, 1}) : by_cell(grid_, model_.domain);
    const auto sort = [&] { haloark::sort(exec(), order, count_, {x_, id_}); };
    if (misused) return refused(sort);
    sort();
    ghost_count_.reset();
    return std::ranges::is_sorted(id_.first(count_), {}, [&](std::int64_t id) {
      return cell_number(grid_, model_.cell_of(id));
    });
  }

  bool shift_field(bool misused) {
    const auto axis = static_cast<int>(step_ % 2);
    if (misused) return refused([&] { halo_.shift(is_last_rank() ? 2 : axis, 1, u_); });
    model_.shift[axis] += step_ - 12;
    return halo_.shift(axis, step_ - 12, u_).empty() && u_.values() == filled_field();
  }

  bool move_window(bool misused) {
    if (misused) return refused([&] { migration_.set_domain({{0, 0}, {1, -1.0 * rank()}}); });
    model_.domain.lo[0] += 0.3125;
    model_.domain.hi[0] += 0.3125;
    model_.wrap();
    follow(model_.domain);
    return true;
  }

  void follow(const haloark::Domain<2>& domain) {
    migration_.set_domain(domain);
    ghosts_.set_domain(domain);
    migrate();
  }

  bool has_ghosts_in(const Array<std::int64_t>& ids, std::size_t ghosts) const {
    std::vector<std::int64_t> held = ids.first(count_ + ghosts);
    std::ranges::sort(held);
    return held == model_.ids_near(grid_.owned(), cutoff);
  }

  bool create_ghosts(bool misused) {
    ghost_count_.reset();
    if (misused) return refused([&] { static_cast<void>(ghosts_.create(count_, id_, x_)); });
    ghost_count_ = ghosts_.create(count_, x_, id_).ghosts;
    return has_ghosts_in(id_, *ghost_count_);
  }

  /// It is misused whenever there are no ghosts.
  bool fill_ghosts(bool /*misused*/) {
    if (!ghost_count_) return refused([&] { ghosts_.fill(id_); });
    const auto labels = Array<std::int64_t>("labels", {id_.extent(0)}).assign(id_.first(count_));
    ghosts_.fill(labels);
    return has_ghosts_in(labels, *ghost_count_);
  }

  bool fill_halo(bool misused) {
    if (misused) return refused([&] { halo_.accumulate(u_, u_); });
    halo_.fill(u_);
    return u_.values() == filled_field();
  }

  /// The ghosted box is a wanted one, and no cell is shared.
  bool copy_to_boxes(bool misused) {
    haloark::BoxCopy copy(exec(), grid_, {halo_.ghosted()});
    if (misused)
      return refused([&] { halo_.sync(haloark::Reduction::mean, u_); }) &&
             refused([&] { copy.copy(placed(u_), u_); });
    const Array<std::int64_t> wanted("wanted", extents_of(halo_.ghosted()));
    halo_.sync(haloark::Reduction::sum, u_);
    copy.copy(placed(u_), wanted);
    return wanted.values() == filled_field();
  }

  bool rebalance(bool misused) {
    if (misused)
      return refused([&] { redistribute(exec(), grid_, grid_, placed(u_), placed(u_)); });
    const Grid2 even = balance(exec(), grid_, model_.domain, {{count_, {x_}, 50}}, placed(u_),
                               {.cut_multiple = 1 + step_ % 2});
    halo_ = haloark::Halo(exec(), even, widths_);
    const Array<std::int64_t> moved("moved", extents_of(halo_.ghosted()));
    redistribute(exec(), grid_, even, placed(u_), placed(moved));
    u_ = moved;
    grid_ = even;
    migration_ = haloark::Migration(exec(), grid_, model_.domain);
    ghosts_ = haloark::GhostParticles(exec(), grid_, model_.domain, cutoff);
    migrate();
    return true;
  }

  haloark::Field placed(const AnyArray& field) const {
    return {field, {.first_owned = {widths_.lower[0], widths_.lower[1], 0}}};
  }

  bool swap_views(bool /*misused*/) {
    model_.offset = 1000 * step_;
    Array<std::int64_t> next = unfilled_field();
    std::swap(u_, next);
    return true;
  }

  bool save_file(bool misused) {
    if (misused && widths_.lower != widths_.upper) {
      return refused([&] { save(exec(), MPI_COMM_WORLD, file_, haloark::field("u", grid_, u_)); });
    }
    const haloark::Checkpoint format{.parts = static_cast<int>(draw(1, 3)),
                                     .compress = draw_flag() && has_blosc};
    save(exec(), MPI_COMM_WORLD, file_, format, records_);
    in_file_ = model_;
    return true;
  }

  bool load_file(bool misused) {
    if (haloark::recover(MPI_COMM_WORLD, file_) != in_file_.has_value()) return false;
    if (!in_file_) return refused([&] { restore(file_, model_); });
    if (misused) {
      return refused([&] {
        load(exec(), MPI_COMM_WORLD, file_, records_[0], haloark::field("absent", halo_, u_));
      });
    }
    restore(file_, *in_file_);
    return true;
  }

  bool save_step(bool misused) {
    if (misused) return refused([&] { series_.save(exec(), step_, records_[0], records_[0]); });
    series_.save(exec(), step_, records_);
    in_series_ = model_;
    return true;
  }

  bool resume_series(bool /*misused*/) {
    series_ =
        haloark::Series(MPI_COMM_WORLD, folder_ / "series", haloark::SeriesOptions{.keep = 1});
    const haloark::Latest latest = series_.latest();
    if (latest && in_series_) restore(latest.path, *in_series_);
    return static_cast<bool>(latest) == in_series_.has_value();
  }

  void restore(const Path& path, const Model& saved) {
    load(exec(), MPI_COMM_WORLD, path, records_);
    const haloark::Domain<2> loaded = model_.domain;
    model_ = saved;
    follow(loaded);
  }

  const Folder folder_;
  const Path file_ = folder_ / "state.hark";
  Model model_;
  std::optional<Model> in_file_;
  std::optional<Model> in_series_;
  std::int64_t step_ = 0;

  haloark::Ghosts<2> widths_;
  Grid2 grid_ = Grid2::uniform(MPI_COMM_WORLD, {side, side}, haloark::periodic);
  haloark::Halo<2> halo_{exec(), grid_, widths_};
  haloark::Migration<2> migration_{exec(), grid_, model_.domain};
  haloark::GhostParticles<2> ghosts_{exec(), grid_, model_.domain, cutoff};
  haloark::Series series_{MPI_COMM_WORLD, folder_ / "series"};

  Array<std::int64_t> u_ = unfilled_field();
  Array<Vec2> x_{"x", {0}};
  Array<std::int64_t> id_{"id", {0}};
  std::size_t count_ = 0;
  std::optional<std::size_t> ghost_count_;
  const std::vector<haloark::Record> records_{
      haloark::field("u", halo_, u_), haloark::particles("p", count_, {{"x", x_}, {"id", id_}}),
      haloark::value("domain", model_.domain)};
};

TEST(Model, EverySequenceOfCallsGivesItsValuesOrAnError) {
  if (ranks() > 4) GTEST_SKIP() << "is for 1 to 4 ranks";
  check_property(8, [] {
    Solver solver(draw_flag() ? haloark::Ghosts<2>(1) : haloark::Ghosts<2>({0, 1}, {2, 1}));
    for (int step = 0; step < 32; ++step) {
      const std::int64_t kind = draw(0, Solver::kinds - 1);
      if (!on_all_ranks(solver.call(kind, draw(0, 3) == 3))) return false;
    }
    return true;
  });
}

}  // namespace
