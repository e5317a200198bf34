#include "haloark/plan/detail/comm_pattern.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <utility>

namespace haloark::detail {
namespace {

/// Visits each target with its term, in the order in which they are added: the rank's own first,
/// and then by rising peer.
template <class Visit>
void for_each_contribution(const CommPattern& pattern, const Visit& visit) {
  for (const auto& [from, to] : pattern.copies)
    visit(to, CommPattern::Term{.part = {from.block, from.selection, from.peer, to.route}});
  for (int i = 0; const CommPattern::Part& part : pattern.receives)
    visit(part, CommPattern::Term{i++, part});
}

std::vector<Contribution> contributions_of(const CommPattern& pattern) {
  std::vector<Contribution> all;
  all.reserve(pattern.copies.size() + pattern.receives.size());
  for_each_contribution(pattern,
                        [&](const CommPattern::Part& target, const CommPattern::Term& term) {
                          all.push_back({target.block, target.selection.box(), term});
                          all.back().term.corner = all.back().box.lo;
                        });
  return all;
}

/// Cuts one block's regions in turn. Their contributions lie on one stack, so a cut allocates
/// nothing.
struct BoxCutter {
  /// Along which some contribution from `first` on ends. Cutting the first axes first keeps a host
  /// View's rows long.
  std::optional<std::int64_t> plane_through(const Box3& region, std::size_t first,
                                            int& axis) const {
    for (; axis < 3; ++axis) {
      for (const Contribution* one : std::span(stack).subspan(first)) {
        for (const std::int64_t plane : {one->box.lo[axis], one->box.hi[axis]}) {
          if (plane > region.lo[axis] && plane < region.hi[axis]) return plane;
        }
      }
    }
    return std::nullopt;
  }

  /// The contributions from `first` on reach into the region. None ends in it along an earlier
  /// axis.
  // NOLINTNEXTLINE(misc-no-recursion): one side is cut in a loop
  void cut(Box3 region, std::size_t first, int axis) {
    while (stack.size() - first >= least_terms) {
      const std::optional<std::int64_t> plane = plane_through(region, first, axis);
      if (!plane) return add_sum(region, first);
      const std::size_t end = stack.size();
      for (std::size_t i = first; i < end; ++i) {
        if (const Contribution* const one = stack[i]; one->box.lo[axis] < *plane)
          stack.push_back(one);
      }
      Box3 lower = region;
      lower.hi[axis] = region.lo[axis] = *plane;
      cut(lower, end, axis);
      stack.resize(end);
      const auto is_below = [&](const Contribution* one) { return one->box.hi[axis] <= *plane; };
      stack.erase(
          std::remove_if(stack.begin() + static_cast<std::ptrdiff_t>(first), stack.end(), is_below),
          stack.end());
    }
  }

  void add_sum(const Box3& region, std::size_t first) {
    CommPattern::Sum& sum = sums.emplace_back(CommPattern::Sum{{stack[first]->block, region}, {}});
    sum.terms.reserve(stack.size() - first);
    for (const Contribution* one : std::span(stack).subspan(first)) sum.terms.push_back(one->term);
  }

  std::size_t least_terms;
  std::vector<const Contribution*> stack{};
  std::vector<CommPattern::Sum> sums{};
};

std::int64_t row_at(const Selection& rows, std::int64_t k) {
  return rows.list() != nullptr ? static_cast<std::int64_t>((*rows.list())[k])
                                : rows.box<1>().lo[0] + k;
}

/// The range that holds the rows of a term.
Selection rows_of(const CommPattern::Term& term) {
  const Selection& rows = term.part.selection;
  if (term.received != CommPattern::Term::own) return Selection::rows(0, rows.size());
  if (rows.list() == nullptr) return rows;
  std::int64_t end = 0;
  for (std::int64_t k = 0; k < rows.size(); ++k) end = std::max(end, row_at(rows, k) + 1);
  return Selection::rows(0, end);
}

CommPattern::ByRow sorted_by_row(CommPattern& pattern) {
  std::vector<std::pair<std::int64_t, std::int64_t>> addends;
  std::int64_t first = 0;
  for_each_contribution(
      pattern, [&](const CommPattern::Part& target, const CommPattern::Term& term) {
        const Selection& source = term.part.selection;
        const bool is_listed = term.received == CommPattern::Term::own && source.list() != nullptr;
        for (std::int64_t k = 0; k < source.size(); ++k)
          addends.emplace_back(row_at(target.selection, k),
                               first + (is_listed ? row_at(source, k) : k));
        first += rows_of(term).size();
      });
  std::ranges::sort(addends);
  std::vector<std::int64_t> rows;
  std::vector<std::int64_t> places;
  for (const auto& [row, place] : addends) {
    rows.push_back(row);
    places.push_back(place);
  }
  return {pattern.keep(std::move(rows)), pattern.keep(std::move(places))};
}

void plan_row_sum(CommPattern& pattern) {
  const auto [rows, places] = pattern.by_row ? *pattern.by_row : sorted_by_row(pattern);
  if (rows.count == 0) return;
  CommPattern::Sum sum{{0, rows}, {}, places};
  for_each_contribution(pattern,
                        [&](const CommPattern::Part& /*target*/, const CommPattern::Term& term) {
                          sum.terms.push_back({term.received, {term.part.block, rows_of(term)}});
                        });
  pattern.sums.push_back(std::move(sum));
}

}  // namespace

IndexList CommPattern::keep(std::vector<std::int64_t> rows) {
  const auto& kept =
      *lists.emplace_back(std::make_shared<const std::vector<std::int64_t>>(std::move(rows)));
  return IndexList::of(kept.data(), std::ssize(kept));
}

std::vector<CommPattern::Sum> box_sums(std::span<const Contribution> contributions,
                                       std::size_t least_terms) {
  std::map<int, std::pair<Box3, std::vector<const Contribution*>>> blocks;
  for (const Contribution& one : contributions) {
    auto& [region, within] = blocks[one.block];
    region = within.empty() ? one.box : hull(region, one.box);
    within.push_back(&one);
  }
  BoxCutter cutter{least_terms};
  for (const auto& [block, whole] : blocks) {
    cutter.stack = whole.second;
    cutter.cut(whole.first, 0, 0);
  }
  return std::move(cutter.sums);
}

CommPattern adding(CommPattern pattern) {
  for (const auto& [block, box, term] : contributions_of(pattern))
    pattern.sums.push_back({{block, box}, {term}});
  return pattern;
}

CommPattern reversed(CommPattern pattern) {
  std::swap(pattern.sends, pattern.receives);
  for (CommPattern::Copy& copy : pattern.copies) std::swap(copy.from, copy.to);
  if (pattern.by_row || !pattern.lists.empty()) {
    plan_row_sum(pattern);
  } else {
    pattern.sums = box_sums(contributions_of(pattern));
  }
  return pattern;
}

std::vector<int> peers_of(const std::vector<CommPattern::Part>& parts) {
  std::vector<int> peers;
  for (const CommPattern::Part& part : parts) {
    if (peers.empty() || peers.back() != part.peer) peers.push_back(part.peer);
  }
  return peers;
}

}  // namespace haloark::detail
