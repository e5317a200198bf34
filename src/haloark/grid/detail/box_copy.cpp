#include "haloark/grid/box_copy.hpp"

#include "haloark/core/detail/fail.hpp"
#include "haloark/grid/detail/copy_exchanger.hpp"
#include "haloark/plan/detail/listed_partition.hpp"
#include "haloark/plan/detail/regions.hpp"

namespace haloark::detail {
namespace {

void check_periods(const Grid& grid, const Box3& bounds) {
  const Box3 periods = images_within(grid, {-bounds.lo, bounds.hi - grid.cells});
  double count = 1;
  for (int axis = 0; axis < 3; ++axis) count *= static_cast<double>(periods.extent(axis));
  if (count <= max_periodic_images) return;
  fail("the wanted boxes span ", grid.text(bounds), ", which is more than ", max_periodic_images,
       " periodic images of the ", shape_text(grid.cells, grid.dimensions), " grid");
}

}  // namespace

BasicBoxCopy::BasicBoxCopy(const Execution& exec, const DecompositionHandle& from,
                           const std::vector<Box3>& wanted, const BoxCopyOptions& options)
    : from_(from), wanted_(wanted) {
  const Communicator& comm = from->comm();
  check_usable(comm.handle());
  comm.agree({}, 0, "whether to copy to boxes or to a decomposition");
  const auto boxes =
      std::make_shared<const ListedPartition>(from->grid(), gather_blocks(comm, wanted));
  check_periods(from->grid(), boxes->bounds());
  exchanger_ = copy_exchanger(exec, from, boxes, boxes->bounds(), {from->grid(), wanted, Widths{}},
                              options.transport);
}

BasicBoxCopy::BasicBoxCopy(const Execution& exec, const DecompositionHandle& from,
                           const DecompositionHandle& to, const BoxCopyOptions& options)
    : from_(from), wanted_(to->blocks()) {
  check_same_grid(*from, *to, "copy");
  exchanger_ = copy_exchanger(exec, from, to->shared_partition(), {{}, to->grid().cells},
                              block_set_of(*to, from->comm()), options.transport);
}

Pending<> BasicBoxCopy::start_copy(const Fields& owned, const Fields& wanted) {
  exchanger_->start({Label::box_copy}, owned.list(), wanted.list());
  return Pending<>(exchanger_.shared());
}

Pending<> BasicBoxCopy::start_add(const Fields& owned, const Fields& wanted) {
  exchanger_->start({Label::box_copy, Combine::add}, owned.list(), wanted.list());
  return Pending<>(exchanger_.shared());
}

Pending<> BasicBoxCopy::start_add_back(const Fields& wanted, const Fields& owned) {
  exchanger_->start({Label::box_copy, Combine::add, Flow::back}, wanted.list(), owned.list());
  return Pending<>(exchanger_.shared());
}

const TransportChoice& BasicBoxCopy::transport() const { return exchanger_->transport(); }

std::vector<Box3> BasicBoxCopy::without_owner(int box, const Centring& centring) const {
  const Topology topology(from_->partition());
  if (box == 0 && wanted_.empty()) return {};
  if (box < 0 || box >= std::ssize(wanted_))
    fail("there is no wanted box ", box, " on rank ", from_->comm().rank(), ", which has ",
         wanted_.size());
  const Regions regions(topology, 0, wanted_[box], {}, centring);
  std::vector<Box3> boxes = regions.uncovered();
  for (const Wall<3>& wall : regions.walls()) boxes.push_back(wall.box);
  for (Box3& one : boxes) one = shifted(one, regions.ghosted().lo);
  return boxes;
}

}  // namespace haloark::detail
