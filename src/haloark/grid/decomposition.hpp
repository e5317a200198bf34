#pragma once

#include <mpi.h>

#include <concepts>
#include <cstdint>
#include <memory>
#include <utility>

#include "haloark/comm/communicator.hpp"
#include "haloark/core/box.hpp"
#include "haloark/plan/partition.hpp"

namespace haloark {
namespace detail {

struct EveryAxis {
  bool periodic;
};

/// A Decomposition of any dimension.
class Layout {
 public:
  /// Collective.
  Layout(MPI_Comm parent, const Grid& grid, const Index3& rank_grid);

  const Communicator& comm() const { return comm_; }
  const Partition& partition() const { return partition_; }
  const Grid& grid() const { return partition_.grid(); }
  const Box3& owned() const { return owned_; }

 private:
  Communicator comm_;
  Partition partition_;
  Box3 owned_;
};

}  // namespace detail

/// Every axis wraps around.
inline constexpr detail::EveryAxis periodic{true};
/// Every axis ends in walls.
inline constexpr detail::EveryAxis bounded{false};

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

/// Which rank owns which cells of a grid. It is immutable and cheap to copy.
template <int Dim>
class Decomposition {
  static_assert(Dim >= 1 && Dim <= 3, "haloark: a grid has 1 to 3 dimensions");

 public:
  /// Collective. One block a rank, as even as the numbers allow; a block is empty where an axis has
  /// more ranks than cells. Ranks are numbered last axis fastest. A 0 in `rank_grid` leaves the
  /// number of ranks along that axis to haloark. An Error is thrown on every rank.
  static Decomposition uniform(MPI_Comm comm, const Index<Dim>& cells,
                               const Periodicity<Dim>& periodicity,
                               const Index<Dim>& rank_grid = {}) {
    constexpr std::int64_t one = 1;
    const detail::Grid grid{Dim, detail::resized<3>(cells, one),
                            detail::resized<3>(periodicity.axes)};
    return Decomposition(
        std::make_shared<const detail::Layout>(comm, grid, detail::resized<3>(rank_grid, one)));
  }

  /// The size of the whole grid.
  Index<Dim> cells() const { return detail::resized<Dim>(layout_->grid().cells); }
  bool is_periodic(int axis) const { return layout_->grid().periodic[axis]; }

  /// This rank's cells, as global indices.
  Box<Dim> owned() const { return detail::resized<Dim>(layout_->owned()); }

  /// For haloark's own use.
  const std::shared_ptr<const detail::Layout>& layout() const { return layout_; }

 private:
  explicit Decomposition(std::shared_ptr<const detail::Layout> layout)
      : layout_(std::move(layout)) {}

  std::shared_ptr<const detail::Layout> layout_;
};

}  // namespace haloark
