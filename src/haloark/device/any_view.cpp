#include "haloark/device/any_view.hpp"

#include "haloark/core/fail.hpp"
#include "haloark/device/transfer.hpp"

namespace haloark::detail {

std::string ViewHandle::name() const {
  const std::string text = label();
  return text.empty() ? "an unlabelled View" : "View \"" + text + '"';
}

void ViewHandle::check_room(const Descriptor& array, std::uint64_t rows) const {
  if (rows <= static_cast<std::uint64_t>(array.extents[0])) return;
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

void ViewHandle::refuse_growth(const Growth& growth, const std::exception& cause) const {
  fail(name(), " cannot grow to ", growth.rows, " elements: ", cause.what());
}

void ViewHandle::copy_rows(const Device& device, const Descriptor& to, const Descriptor& from,
                           std::int64_t count) {
  transfer(device, Label::grow, copy_piece(rows(to, 0, count), rows(from, 0, count)));
  device.fence();  // the old storage is about to be freed
}

void ViewHandle::refuse_stale() const {
  fail(name(), " is a DualView that has been modified on the host: call sync_device() first");
}

void ViewHandle::refuse(const Device& device, const Descriptor& array) const {
  if (device.reaches(array.place)) fail(name(), " has const elements and cannot be written");
  fail(name(), " is in ", array.place == Place::host ? "host" : "device",
       " memory, which the execution space ", device.name(), " cannot reach");
}

}  // namespace haloark::detail
