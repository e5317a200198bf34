#include "haloark/device/attribute.hpp"

#include "haloark/core/detail/fail.hpp"

namespace haloark::detail {

void check_own_variables(std::span<const Attribute> attributes) {
  constexpr std::size_t most_in_a_loop = 32;  // which keeps a long list from taking quadratic time
  for (std::size_t i = 1; i < attributes.size(); ++i) {
    for (std::size_t k = i > most_in_a_loop ? i - most_in_a_loop : 0; k < i; ++k) {
      if (attributes[i].variable().is_reused_in(attributes[k].variable()))
        fail("the list's Views number ", k + 1, " and ", i + 1, why_a_variable_is_reused);
    }
  }
}

}  // namespace haloark::detail
