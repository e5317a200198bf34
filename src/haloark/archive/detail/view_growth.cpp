#include "haloark/archive/detail/view_growth.hpp"

#include <exception>

#include "haloark/archive/detail/copy_batch.hpp"
#include "haloark/core/detail/fail.hpp"

namespace haloark::detail {

namespace {

template <class Work>
auto naming_the_view(const ViewHandle& view, const Growth& growth, const Work& work) {
  try {
    return work();
  } catch (const std::exception& cause) {
    fail(view.name(), " cannot grow to ", growth.rows, " elements: ", cause.what());
  }
}

[[noreturn]] void refuse_unset(const ViewHandle& view) {
  fail("the function given to `growing` has left ", view.name(), " with ",
       view.describe().extents[0], " elements; it must set the variable of every slice anew");
}

void grow_through_owner(const Executor& executor, const ViewHandle& view, const Growth& growth) {
  executor.fence();  // the caller's function may copy on any instance, and frees the old storage
  naming_the_view(view, growth, [&] { (*view.grow_owner())(growth.rows); });
  if (view.describe().extents[0] < growth.rows) refuse_unset(view);
}

}  // namespace

void grow(const Executor& executor, const ViewHandle& view, const Growth& growth) {
  if (view.grow_owner() != nullptr) return grow_through_owner(executor, view, growth);
  if (!view.can_grow()) refuse_unset(view);
  const AnyView larger = naming_the_view(view, growth, [&] { return view.allocate(growth); });
  launch(executor, Label::grow,
         strided_copy(rows(larger->describe(), 0, growth.keep),
                      rows(view.describe(), 0, growth.keep)));
  executor.fence();  // the old storage is about to be freed
  view.assign(*larger);
}

void check_room(const ViewHandle& view, std::uint64_t rows, bool beside_an_owner) {
  const StridedArray array = view.describe();
  if (!beside_an_owner || !array.is_slice() || view.can_grow() || view.variable() == nullptr)
    view.check_room(array, rows);
}

void grow_owners(const Executor& executor, std::span<const Attribute> attributes,
                 std::int64_t least, std::int64_t rows) {
  for (const Attribute& attribute : attributes) {
    if (has_owner(attribute) && attribute.view().describe().extents[0] < least)
      grow_through_owner(executor, attribute.view(), {.rows = rows});
  }
}

}  // namespace haloark::detail
