#include "haloark/device/detail/any_view.hpp"

#include "haloark/core/detail/fail.hpp"
#include "haloark/device/detail/buffer.hpp"

namespace haloark::detail {

std::string view_name(const std::string& label) {
  return label.empty() ? "an unlabelled View" : "View \"" + label + '"';
}

void ViewHandle::check_room(const StridedArray& array, std::uint64_t rows) const {
  if (rows <= static_cast<std::uint64_t>(array.extents[0])) return;
  if (!can_grow() && array.is_slice()) {
    fail(name(), " has room for ", array.extents[0], " elements but needs ", rows,
         "; say how its owner grows, with haloark::growing, or make that large enough beforehand");
  }
  if (!can_grow()) {
    fail(name(), " has room for ", array.extents[0], " elements but needs ", rows,
         "; only a non-const variable that holds a whole, managed, unstrided View can grow: pass "
         "the View that a subview was cut from, or allocate enough beforehand");
  }
  if (array.row_bytes() == 0) {
    fail(name(), " is ", shape_text(array.extents, array.rank), " and cannot grow to ", rows,
         " elements: its other extents must be given");
  }
  if (rows > max_buffer_bytes / array.row_bytes()) {
    fail(name(), " cannot grow from ", array.extents[0], " to ", rows,
         " elements: the size overflows");
  }
}

void refuse_stale(const std::string& label) {
  fail(view_name(label),
       " is a DualView that has been modified on the host: call sync_device() first");
}

void refuse_unreachable(const std::string& label, Place place, const Executor& executor) {
  fail(view_name(label), " is in ", place == Place::host ? "host" : "device",
       " memory, which the execution space ", executor.name(), " cannot reach");
}

void refuse_rank(const std::string& label, int rank) {
  fail(view_name(label), " has rank ", rank, ", and this call takes at most ", max_view_rank);
}

void ViewHandle::refuse(const Executor& executor, Place place) const {
  if (executor.reaches(place)) fail(name(), " has const elements and cannot be written");
  refuse_unreachable(label(), place, executor);
}

}  // namespace haloark::detail
