// What every particle call checks of its Views, and how they grow.
#pragma once

#include <span>
#include <vector>

#include "haloark/core/detail/overlap.hpp"
#include "haloark/device/attribute.hpp"

namespace haloark::detail {

/// Throws unless kernels can use the first `count` particles of every View.
void check_particles(const Executor& executor, std::size_t count,
                     std::span<const Attribute> attributes, bool for_writing);

/// Sets `distinct` to the Views, without the variables that come again for another role.
void list_distinct(std::span<const Attribute> attributes, std::vector<Attribute>& distinct);

/// Grows the Views that have fewer than `needed` rows, with some to spare, keeping `kept`. If one
/// cannot grow, it throws and none does. True if any has grown.
bool grow_particles(const Executor& executor, std::span<const Attribute> attributes,
                    std::int64_t kept, std::int64_t needed);

/// Throws if, among the first `count`, one particle's element in a View is another's in another.
/// Gives the first View that shares elements with another all the same, or the number of Views.
std::size_t check_rows_apart(std::span<const Attribute> attributes, std::int64_t count,
                             Spans& spans);

}  // namespace haloark::detail
