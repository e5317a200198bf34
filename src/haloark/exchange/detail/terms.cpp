#include "haloark/exchange/detail/terms.hpp"

#include <vector>

namespace haloark::detail {

// NOLINTNEXTLINE(misc-no-recursion): once for each axis too many
void record_terms(Recording& recording, const StridedArray& to, std::span<const TermArray> terms,
                  const TermRule& rule) {
  // One thread combines all the terms of a word, so their copies need one shape.
  Traversal traversal(to, terms.front().array,
                      rule.to_list != nullptr || rule.from_list != nullptr);
  for (const TermArray& term : terms.subspan(1)) traversal.admit(term.array);
  if (!traversal.fits()) {
    const int axis = shortest_axis(to);
    for (std::int64_t index = 0; index < to.extents[axis]; ++index) {
      StridedArray slab = to;
      slab.narrow(axis, index, 1);
      std::vector<TermArray> slabs(terms.begin(), terms.end());
      for (TermArray& term : slabs) term.array.narrow(axis, index, 1);
      record_terms(recording, slab, slabs, rule);
    }
    return;
  }

  // Every holder takes the signs of the first, so that all get the same bits.
  const bool turns_signs = rule.syncs && terms.front().negated;
  std::int64_t earlier_rows = 0;
  for (std::int32_t earlier = 0; const TermArray& term : terms) {
    const bool assigns = rule.combine == Combine::assign;
    StridedCopy copy =
        traversal.copy(to, term.array, assigns && term.negated ? Combine::replace : rule.combine,
                       rule.to_list, rule.from_list);
    copy.earlier_terms = earlier++;
    copy.negated = term.negated != turns_signs;
    copy.syncs = rule.syncs;
    copy.is_holder = rule.syncs && term.archive == Recording::no_archive;
    copy.has_few_rows = rule.has_few_rows;
    if (!assigns && rule.from_list != nullptr) {
      copy.from += copy.from_lanes.start_at(-earlier_rows) - earlier_rows * copy.from_strides[0];
      earlier_rows += term.rows;
      copy.row_limit = earlier_rows;
    }
    recording.add(copy, term.archive);
  }
}

}  // namespace haloark::detail
