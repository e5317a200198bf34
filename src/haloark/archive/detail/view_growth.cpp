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

void grow_through_owner(const Executor& executor, const ViewHandle& view, const Growth& growth) {
  executor.fence();  // the caller's function may copy on any instance, and frees the old storage
  naming_the_view(view, growth, [&] {
    (*view.grow_owner())(growth.rows);
    if (const std::int64_t rows = view.describe().extents[0]; rows < growth.rows) {
      fail("the function given to `growing` left it with ", rows,
           "; it must set the variable of every slice anew");
    }
  });
}

}  // namespace

void grow(const Executor& executor, const ViewHandle& view, const Growth& growth) {
  if (view.grow_owner() != nullptr) return grow_through_owner(executor, view, growth);
  const AnyView larger = naming_the_view(view, growth, [&] { return view.allocate(growth); });
  launch(executor, Label::grow,
         strided_copy(rows(larger->describe(), 0, growth.keep),
                      rows(view.describe(), 0, growth.keep)));
  executor.fence();  // the old storage is about to be freed
  view.assign(*larger);
}

}  // namespace haloark::detail
