#pragma once

#include <cstdint>
#include <memory>
#include <type_traits>
#include <vector>

#include "haloark/device/execution.hpp"
#include "haloark/grid/basic_halo.hpp"
#include "haloark/grid/decomposition.hpp"
#include "haloark/grid/detail/halo_grids.hpp"
#include "haloark/plan/connection.hpp"
#include "haloark/plan/detail/grid_pattern.hpp"

namespace haloark {

/// How many ghost layers lie below and above the owned cells, along each axis. A number converts to
/// that many on every side.
template <int Dim>
struct Ghosts {
  Ghosts(std::int64_t width) : lower(Index<Dim>::filled(width)), upper(lower) {}
  Ghosts(const Index<Dim>& below, const Index<Dim>& above) : lower(below), upper(above) {}

  Index<Dim> lower;
  Index<Dim> upper;
};

/// Owned cells that came in from beyond a wall in a shift.
template <int Dim>
struct EmptyBox {
  int block = 0;
  Box<Dim> cells;  ///< as global indices
  /// For each field of the call, its points that came in, as indices into a plain View.
  std::vector<Box<Dim>> points;
};

/// The settings of a Halo.
struct HaloOptions {
  Stencil stencil = Stencil::full;
  TransportOptions transport{};
  /// Sides that are joined to each other, such as a `pole`.
  std::vector<Connection> connections{};
  /// Walls whose ghosts a fill mirrors, and an accumulate folds back, wherever no connection is.
  std::vector<Mirror> mirrors{};
  /// Fills and accumulates leave out the nodes, edges and faces in a block's own sides, so that
  /// each holder keeps its value until a `sync`. Otherwise those that it does not own count as
  /// ghosts.
  bool keep_shared = false;
};

namespace detail {

template <int Dim>
Widths widths_of(const Ghosts<Dim>& ghosts) {
  return {resized<3>(ghosts.lower), resized<3>(ghosts.upper)};
}

}  // namespace detail

/// Exchanges the ghost cells of a grid's fields. Make it once and use it in every step. `fill` and
/// `accumulate` are those of detail::BasicHalo.
template <int Dim>
class Halo : public detail::BasicHalo {
 public:
  /// \collective
  Halo(const Execution& exec, const Decomposition<Dim>& grid,
       const std::type_identity_t<Ghosts<Dim>>& ghosts, const HaloOptions& options = {})
      : Halo(exec, std::vector{grid}, ghosts, options) {}

  /// For several grids on one communicator. This rank's blocks are numbered through them in turn.
  /// \collective
  Halo(const Execution& exec, const std::vector<Decomposition<Dim>>& grids,
       const std::type_identity_t<Ghosts<Dim>>& ghosts, const HaloOptions& options = {})
      : Halo(std::make_shared<const detail::HaloGrids>(handles_of(grids), detail::widths_of(ghosts),
                                                       options),
             exec, detail::widths_of(ghosts), options) {}

  /// Gives all the blocks that hold a node, an edge or a face the same bits, in one round of
  /// messages. Ghosts are left alone. \exchanges
  template <class... List>
    requires detail::FieldList<List...>
  void sync(Reduction reduction, const List&... fields) {
    start_sync(reduction, fields...).finish();
  }
  /// Until it is finished, the points in the blocks' sides must be left alone. \exchanges
  template <class... List>
    requires detail::FieldList<List...>
  [[nodiscard]] Pending<> start_sync(Reduction reduction, const List&... fields) {
    return detail::begin_sync(exchanger(), reduction, Fields{fields...});
  }

  /// Fills the ghosts along one axis, carrying the ghosts of all earlier axes, those beyond walls
  /// too. Going through the axes in order fills edges and corners, whatever the stencil. \exchanges
  template <class... List>
    requires detail::FieldList<List...>
  void fill_axis(int axis, const List&... fields) {
    start_fill_axis(axis, fields...).finish();
  }
  template <class... List>
    requires detail::FieldList<List...>
  [[nodiscard]] Pending<> start_fill_axis(int axis, const List&... fields) {
    grids_->check_fill_axis(axis);
    return begin_fill(axis, Fields{fields...});
  }

  /// Moves the fields' values by whole cells, so that point i gets the value of point i - `cells`.
  /// A window that advances by n cells shifts by -n. The ghosts end as after a fill. A periodic
  /// axis wraps around; along any other, the points that come in are set to zero. It is collective,
  /// and ordered like a fill. An Error is thrown on every rank, and nothing has moved.
  template <class... List>
    requires detail::FieldList<List...>
  std::vector<EmptyBox<Dim>> shift(int axis, std::int64_t cells, const List&... fields) {
    return shift_all(axis, cells, Fields{fields...});
  }

  /// This rank's blocks, in all the grids.
  int block_count() const { return grids_->block_count(); }
  /// The number of the grid that has a block.
  int grid_of(int block) const { return grids_->grid_of(block); }

  /// A block's points and ghosts, as global indices. A plain View has this box's extents, and its
  /// element 0 is the point `lo`. The calls below give indices into that View.
  Box<Dim> ghosted(int block = 0, const Centring& centring = {}) const {
    return detail::resized<Dim>(regions(block, centring).ghosted());
  }

  /// The points that a block owns; each point has one owner. With gaps or sides that share points,
  /// it throws for any centring but the cell's.
  Box<Dim> owned(int block = 0, const Centring& centring = {}) const {
    return detail::resized<Dim>(regions(block, centring).owned());
  }

  /// The same on any grids, as disjoint boxes.
  std::vector<Box<Dim>> owned_boxes(int block = 0, const Centring& centring = {}) const {
    return detail::resized<Dim>(regions(block, centring).owned_boxes());
  }

  /// The owned points whose stencil reaches no ghost. They can be worked on during a fill.
  Box<Dim> interior(int block = 0, const Centring& centring = {}) const {
    return detail::resized<Dim>(regions(block, centring).interior());
  }

  /// The other owned points, as disjoint boxes.
  std::vector<Box<Dim>> rim(int block = 0, const Centring& centring = {}) const {
    return detail::resized<Dim>(regions(block, centring).rim());
  }

  /// The ghosts beyond walls that are neither joined nor mirrors, as disjoint boxes by rising axis.
  /// Each spans all the ghosts of the earlier axes, so boundary conditions applied in this order
  /// give right corners.
  std::vector<Wall<Dim>> walls(int block = 0, const Centring& centring = {}) const {
    std::vector<Wall<Dim>> found;
    for (const auto& [axis, side, box] : regions(block, centring).walls()) {
      found.push_back({axis, side, detail::resized<Dim>(box)});
    }
    return found;
  }

  /// The other ghosts that have no owner, as disjoint boxes: those over a gap, or beyond another
  /// grid's wall. A fill leaves them alone, and an accumulate adds them to nothing.
  std::vector<Box<Dim>> uncovered(int block = 0, const Centring& centring = {}) const {
    return detail::resized<Dim>(regions(block, centring).uncovered());
  }

  // For haloark's own use.
  const detail::DecompositionHandle& impl() const {
    if (grids_->decompositions().size() > 1)
      throw Error("a record is on one grid, and this Halo has several: pass each Decomposition");
    return decomposition_;
  }
  const detail::Widths& widths() const { return widths_; }

 private:
  Halo(const std::shared_ptr<const detail::HaloGrids>& grids, const Execution& exec,
       const detail::Widths& widths, const HaloOptions& options)
      : BasicHalo(detail::HaloGrids::exchanger(exec, grids, options)),
        grids_(grids),
        decomposition_(grids->decompositions().front()),
        widths_(widths) {}

  static std::vector<detail::DecompositionHandle> handles_of(
      const std::vector<Decomposition<Dim>>& grids) {
    std::vector<detail::DecompositionHandle> handles;
    handles.reserve(grids.size());
    for (const Decomposition<Dim>& grid : grids) handles.push_back(grid.impl());
    return handles;
  }

  detail::Regions regions(int block, const Centring& centring) const {
    return grids_->regions(block, centring);
  }

  std::vector<EmptyBox<Dim>> shift_all(int axis, std::int64_t cells, const Fields& fields) {
    grids_->check_shift();
    shift_fields(axis, cells, fields);
    const detail::Grid& grid = impl()->grid();
    std::vector<EmptyBox<Dim>> found;
    for (int block = 0; block < std::ssize(impl()->blocks()); ++block) {
      const detail::Box3 box = detail::left_empty(grid, impl()->block(block), {}, axis, cells);
      if (box.empty()) continue;
      found.push_back({block, detail::resized<Dim>(box), {}});
      for (const Field& field : fields.list()) {
        const Centring& centring = field.options().centring;
        const detail::Box3 points = detail::left_empty(
            grid, grid.owned_points(impl()->block(block), centring), centring, axis, cells);
        found.back().points.push_back(
            detail::resized<Dim>(detail::shifted(points, -regions(block, centring).ghosted().lo)));
      }
    }
    return found;
  }

  detail::Handle<const detail::HaloGrids> grids_;
  // A Record points to these two.
  detail::DecompositionHandle decomposition_;
  detail::Widths widths_;
};

}  // namespace haloark
