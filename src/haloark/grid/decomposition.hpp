#pragma once

#include <mpi.h>

#include <concepts>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "haloark/core/boundary.hpp"
#include "haloark/core/box.hpp"
#include "haloark/grid/detail/decomposition_impl.hpp"

namespace haloark {

/// Which axes wrap around: `haloark::periodic`, `haloark::bounded`, or `{true, true, false}`.
template <int Dim>
struct Periodicity {
  Periodicity(detail::EveryAxis every) : axes(Vector<bool, Dim>::filled(every.periodic)) {}
  Periodicity(const Vector<bool, Dim>& each) : axes(each) {}
  template <std::same_as<bool>... Flags>
    requires(sizeof...(Flags) == Dim)
  Periodicity(Flags... each) : axes{each...} {}

  Vector<bool, Dim> axes;
};

/// The settings of Decomposition::from_boxes.
struct DecompositionOptions {
  /// Lets cells belong to no block, as on a refined level.
  bool gaps = false;
};

/// Which rank owns which cells of a grid. It is immutable and cheap to copy.
template <int Dim>
class Decomposition {
  static_assert(Dim >= 1 && Dim <= 3, "haloark: a grid has 1 to 3 dimensions");

 public:
  /// One block a rank, as even as the numbers allow: the first blocks along an axis take the
  /// remainder, and a block is empty where an axis has more ranks than cells. Ranks are numbered
  /// last axis fastest. A 0 in `rank_grid` leaves the number of ranks along that axis to haloark.
  /// \collective
  static Decomposition uniform(MPI_Comm comm, const Index<Dim>& cells,
                               const Periodicity<Dim>& periodicity,
                               const Index<Dim>& rank_grid = {}) {
    return Decomposition(
        detail::DecompositionImpl::uniform(comm, grid_of(cells, periodicity), padded(rank_grid)));
  }

  /// The same, with the rank grid and the periodicity of a communicator from MPI_Cart_create.
  /// \collective
  static Decomposition cartesian(MPI_Comm comm, const Index<Dim>& cells) {
    return Decomposition(detail::DecompositionImpl::cartesian(comm, Dim, padded(cells)));
  }

  /// For a code that has cut its grid along a communicator from MPI_Cart_create, in any way: each
  /// rank gives the extents of its block. By default the periodicity is the communicator's.
  /// \collective
  static Decomposition from_extents(MPI_Comm comm, const Index<Dim>& extents) {
    return Decomposition(
        detail::DecompositionImpl::from_extents(comm, Dim, padded(extents), std::nullopt));
  }
  static Decomposition from_extents(MPI_Comm comm, const Index<Dim>& extents,
                                    const Periodicity<Dim>& periodicity) {
    return Decomposition(detail::DecompositionImpl::from_extents(
        comm, Dim, padded(extents), detail::resized<3>(periodicity.axes)));
  }

  /// Each rank gives its own blocks: none, one or several. Together they must cover the grid, whose
  /// first cell is 0, exactly once, or with `gaps` at most once. \collective
  static Decomposition from_boxes(MPI_Comm comm, const Index<Dim>& cells,
                                  const Periodicity<Dim>& periodicity,
                                  const std::vector<Box<Dim>>& boxes,
                                  const DecompositionOptions& options = {}) {
    return Decomposition(detail::DecompositionImpl::from_boxes(
        comm, grid_of(cells, periodicity), detail::resized<3>(boxes), options.gaps));
  }

  /// The same blocks on the same ranks, with `ratio` times as many cells along each axis.
  /// \collective
  Decomposition refined(const Index<Dim>& ratio) const {
    return Decomposition(impl()->scaled(padded(ratio), detail::Scaling::refine));
  }
  Decomposition refined(std::integral auto ratio) const {
    return refined(Index<Dim>::filled(ratio));
  }

  /// The reverse. The grid and every block must consist of whole coarse cells. \collective
  Decomposition coarsened(const Index<Dim>& ratio) const {
    return Decomposition(impl()->scaled(padded(ratio), detail::Scaling::coarsen));
  }
  Decomposition coarsened(std::integral auto ratio) const {
    return coarsened(Index<Dim>::filled(ratio));
  }

  /// The size of the whole grid.
  Index<Dim> cells() const { return detail::resized<Dim>(impl()->grid().cells); }
  /// Whether that axis wraps around.
  bool is_periodic(int axis) const { return impl()->grid().periodic[axis]; }

  /// Whether some cells belong to no block.
  bool has_gaps() const { return impl()->partition().has_gaps(); }

  /// This rank's cells, as global indices; empty if it has none. With several blocks, name one.
  Box<Dim> owned() const { return detail::resized<Dim>(impl()->only_block()); }
  Box<Dim> owned(int block) const { return detail::resized<Dim>(impl()->block(block)); }

  /// This rank's blocks, in the order in which they were given, or any other rank's.
  std::vector<Box<Dim>> blocks() const { return detail::resized<Dim>(impl()->blocks()); }
  std::vector<Box<Dim>> blocks_of(int rank) const {
    return detail::resized<Dim>(impl()->blocks_of(rank));
  }

  // For haloark's own use.
  explicit Decomposition(detail::DecompositionHandle decomposition)
      : decomposition_(std::move(decomposition)) {}
  const detail::DecompositionHandle& impl() const { return decomposition_; }

 private:
  static detail::Index3 padded(const Index<Dim>& counts) {
    return detail::resized<3>(counts, std::int64_t{1});
  }
  static detail::Grid grid_of(const Index<Dim>& cells, const Periodicity<Dim>& periodicity) {
    return {Dim, padded(cells), detail::resized<3>(periodicity.axes)};
  }

  detail::DecompositionHandle decomposition_;
};

}  // namespace haloark
