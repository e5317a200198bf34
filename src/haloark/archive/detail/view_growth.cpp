#include "haloark/archive/detail/view_growth.hpp"

#include <exception>

#include "haloark/archive/detail/copy_batch.hpp"
#include "haloark/core/detail/fail.hpp"

namespace haloark::detail {

void grow(const Executor& executor, const ViewHandle& view, const Growth& growth) {
  const AnyView larger = [&] {
    try {
      return view.allocate(growth);
    } catch (const std::exception& cause) {
      fail(view.name(), " cannot grow to ", growth.rows, " elements: ", cause.what());
    }
  }();
  launch(executor, Label::grow,
         strided_copy(rows(larger->describe(), 0, growth.keep),
                      rows(view.describe(), 0, growth.keep)));
  executor.fence();  // the old storage is about to be freed
  view.assign(*larger);
}

}  // namespace haloark::detail
