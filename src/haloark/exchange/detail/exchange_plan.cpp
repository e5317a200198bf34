#include "haloark/exchange/detail/exchange_plan.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <utility>

namespace haloark::detail {
namespace {

// Each rank packs in the order of its own memory, and its header tells the receiver which that is.
int number_of(const DenseLayout& layout) {
  return (layout.planar ? 2 : 0) + (layout.order == first_fastest ? 1 : 0);
}
DenseLayout layout_numbered(int number) {
  return {number % 2 == 1 ? first_fastest : last_fastest, number >= 2};
}

int message_of(std::span<const Message> messages, const CommPattern::Part& part) {
  return static_cast<int>(std::ranges::lower_bound(messages, part.peer, {}, &Message::rank) -
                          messages.begin());
}

bool needs_no_message(const CommPattern::Sum& sum) {
  return std::ranges::all_of(sum.terms, [](const CommPattern::Term& term) {
    return term.received == CommPattern::Term::own;
  });
}

bool has_few_rows(const Patch& patch) {
  return patch.origin[0] + patch.array.extents[0] <= UINT32_MAX;
}

}  // namespace

ExchangePlan::ExchangePlan(FieldSet fields, std::vector<const CommPattern*> patterns)
    : fields_(std::move(fields)),
      patterns_(std::move(patterns)),
      widest_first_(patterns_.size()),
      header_{fields_.signature(), number_of(fields_.layout())},
      sends_(messages(&CommPattern::sends)),
      receives_(messages(&CommPattern::receives)) {
  std::iota(widest_first_.begin(), widest_first_.end(), 0);
  std::ranges::stable_sort(widest_first_, std::greater{}, [&](std::size_t item) {
    return word_dividing(fields_.items()[item].element.bytes());
  });
  const TurnedFields turned(fields_.items());
  for (std::size_t item = 0; item < patterns_.size(); ++item) {
    const std::vector<Route>& routes = patterns_[item]->routes;
    turned.check_signs(routes, item);
    routes_.emplace_back();
    for (const Route& route : routes)
      routes_.back().push_back({turned.field_at(route, item), route.turn()});
    runs_.push_back(routes.size() > 1 ? turned.runs(item) : std::vector<Components>());
  }
}

/// By the sender's item and then by the receiver's, which differ across a turn.
std::vector<ExchangePlan::FieldPart> ExchangePlan::in_message_order(Direction direction) const {
  const bool packs = direction == Direction::pack;
  const auto parts_of = [&](std::size_t item) -> const auto& {
    return packs ? patterns_[item]->sends : patterns_[item]->receives;
  };
  std::vector<FieldPart> parts;
  std::vector<std::size_t> places(patterns_.size());
  for (std::size_t place = 0; const std::size_t item : widest_first_) {
    places[item] = place++;
    for (std::size_t number = 0; number < parts_of(item).size(); ++number)
      parts.push_back({item, number});
  }
  const auto key = [&](const FieldPart& part) {
    const std::size_t other = item_at(part.item, parts_of(part.item)[part.number].route);
    return packs ? std::pair(places[part.item], other) : std::pair(places[other], part.item);
  };
  if (!std::ranges::is_sorted(parts, {}, key)) std::ranges::stable_sort(parts, {}, key);
  return parts;
}

void ExchangePlan::take_tables_of(ExchangePlan& old) {
  for (Recording ExchangePlan::* const recording :
       {&ExchangePlan::pack_, &ExchangePlan::own_, &ExchangePlan::unpack_}) {
    this->*recording = std::move(old.*recording);
    (this->*recording).begin(Direction::pack, {});
  }
}

std::vector<Message> ExchangePlan::messages(
    std::vector<CommPattern::Part> CommPattern::* parts) const {
  std::map<int, std::size_t> bytes_by_rank;
  for (std::size_t item = 0; item < patterns_.size(); ++item) {
    for (const CommPattern::Part& part : patterns_[item]->*parts)
      bytes_by_rank[part.peer] += part.selection.size() * fields_.items()[item].cell_bytes();
    if (!fields_.op().answers_every_peer()) continue;
    for (const auto* const either : {&patterns_[item]->sends, &patterns_[item]->receives}) {
      for (const CommPattern::Part& part : *either) bytes_by_rank.try_emplace(part.peer);
    }
  }
  std::vector<Message> list;
  list.reserve(bytes_by_rank.size());
  for (const auto& [rank, bytes] : bytes_by_rank) list.push_back({rank, bytes});
  return list;
}

void ExchangePlan::pack(const Executor& executor, std::span<ArchiveCore> outgoing) {
  if (!pack_.is_complete()) record_pack(executor, outgoing);
  pack_.replay(executor, Label::pack, outgoing);
}

void ExchangePlan::record_pack(const Executor& executor, std::span<const ArchiveCore> outgoing) {
  const std::span<ArchiveCore> archives = pack_.begin(Direction::pack, outgoing);
  const DenseLayout layout = layout_numbered(header_.layout);
  for (const auto& [item, number] : in_message_order(Direction::pack)) {
    const CommPattern::Part& part = patterns_[item]->sends[number];
    const Patch& patch = fields_.source(item, part.block);
    const TermArray from{patch.select(part.selection), message_of(sends_, part)};
    record_terms(pack_, archives[from.archive].advance(Direction::pack, from.array, layout),
                 {&from, 1},
                 {.from_list = part.selection.list(), .has_few_rows = has_few_rows(patch)});
  }
  pack_.end(executor);
}

void ExchangePlan::record_own_copies(const Executor& executor) {
  if (own_.is_complete()) return;
  own_.begin(Direction::unpack, {});
  std::size_t copies = 0;
  for (const CommPattern* const pattern : patterns_) copies += pattern->copies.size();
  own_.reserve(copies);
  for (std::size_t item = 0; item < patterns_.size(); ++item) {
    for (const CommPattern::Sum& sum : patterns_[item]->sums) {
      if (needs_no_message(sum)) record_sum(own_, item, sum, {});
    }
    if (!assigns()) continue;
    for (const auto& [from, to] : patterns_[item]->copies) {
      const StridedArray source =
          fields_.source(item_at(item, to.route), from.block).select(from.selection);
      record_assignment(
          own_, item, to,
          {to.route == 0 ? source : turned_back(source, routes_[item][to.route].turn)},
          {.from_list = from.selection.list()});
    }
  }
  record_clearing(executor);
  own_.end(executor);
}

void ExchangePlan::record_clearing(const Executor& executor) {
  if (std::ranges::all_of(patterns_, [](const CommPattern* one) { return one->cleared.empty(); }))
    return;
  std::int64_t widest = 0;
  for (const FieldSet::Item& item : fields_.items())
    widest = std::max(widest, item.element.bytes());
  zero_ = buffer_holding(executor, std::vector<std::byte>(widest));
  for (std::size_t item = 0; item < patterns_.size(); ++item) {
    for (const CommPattern::Part& part : patterns_[item]->cleared) {
      const StridedArray points = fields_.target(item, part.block).select(part.selection);
      const TermArray zeros{repeated(points, zero_.data())};
      record_terms(own_, points, {&zeros, 1}, {});
    }
  }
}

void ExchangePlan::copy_own(const Executor& executor) {
  own_.replay(executor, assigns() ? Label::copy : Label::add);
}

void ExchangePlan::unpack(const Executor& executor, std::span<ArchiveCore> incoming,
                          std::span<const int> layouts) {
  if (!unpack_.is_complete() || !std::ranges::equal(layouts, incoming_layouts_)) {
    incoming_layouts_.assign(layouts.begin(), layouts.end());
    record_unpack(executor, incoming);
  }
  unpack_.replay(executor, assigns() ? Label::unpack : Label::add, incoming);
}

void ExchangePlan::record_unpack(const Executor& executor, std::span<const ArchiveCore> incoming) {
  const std::span<ArchiveCore> archives = unpack_.begin(Direction::unpack, incoming);
  // A sum may take from several parts, and from part of one.
  std::vector<std::vector<StridedArray>> received(patterns_.size());
  for (const auto& [item, number] : in_message_order(Direction::unpack)) {
    const CommPattern::Part& part = patterns_[item]->receives[number];
    const int message = message_of(receives_, part);
    const Patch& patch = fields_.target(item, part.block);
    const Turn& turn = routes_[item][part.route].turn;
    StridedArray array = patch.select(part.selection);
    if (part.route != 0) array = turned_back(array, {turn.inverse().axes});
    array = archives[message].advance(Direction::unpack, array,
                                      layout_numbered(incoming_layouts_[message]));
    if (part.route != 0) array = turned_back(array, turn);
    if (assigns()) {
      record_assignment(unpack_, item, part, {array, message},
                        {.has_few_rows = has_few_rows(patch)});
    } else {
      received[item].resize(patterns_[item]->receives.size());
      received[item][number] = array;
    }
  }
  for (std::size_t item = 0; item < patterns_.size(); ++item) {
    for (const CommPattern::Sum& sum : patterns_[item]->sums) {
      if (!needs_no_message(sum)) record_sum(unpack_, item, sum, received[item]);
    }
  }
  unpack_.end(executor);
}

void ExchangePlan::record_assignment(Recording& recording, std::size_t item,
                                     const CommPattern::Part& to, const TermArray& from,
                                     TermRule rule) {
  const StridedArray target = fields_.target(item, to.block).select(to.selection);
  rule.to_list = to.selection.list();
  if (to.route == 0) return record_terms(recording, target, {&from, 1}, rule);
  terms_ = {from};
  term_routes_ = {to.route};
  record_turned(recording, item, target, rule);
}

void ExchangePlan::record_sum(Recording& recording, std::size_t item, const CommPattern::Sum& sum,
                              std::span<const StridedArray> received) {
  terms_.clear();
  term_routes_.clear();
  for (const auto& [number, part, corner] : sum.terms) {
    TermArray& term = terms_.emplace_back();
    if (number == CommPattern::Term::own) {
      term.array = fields_.source(item_at(item, part.route), part.block).select(part.selection);
      if (part.route != 0) term.array = turned_back(term.array, routes_[item][part.route].turn);
    } else {
      term = {received[number], message_of(receives_, patterns_[item]->receives[number])};
    }
    if (sum.sources) {
      term.rows = part.selection.size();
    } else {
      term.array = sum.target.selection.of(term.array, corner);
    }
    term_routes_.push_back(part.route);
  }
  record_turned(recording, item,
                fields_.target(item, sum.target.block).select(sum.target.selection),
                {fields_.op().combine, fields_.op().syncs(), sum.target.selection.list(),
                 sum.sources ? &*sum.sources : nullptr});
}

void ExchangePlan::record_turned(Recording& recording, std::size_t item, const StridedArray& to,
                                 const TermRule& rule) {
  if (runs_[item].empty() || std::ranges::max(term_routes_) == 0)
    return record_terms(recording, to, terms_, rule);
  const TurnedFields turned(fields_.items());
  for (const Components& run : runs_[item]) {
    std::vector<TermArray> terms = terms_;
    for (std::size_t i = 0; i < terms.size(); ++i) {
      const auto [first, negated] =
          turned.scalar_at(patterns_[item]->routes[term_routes_[i]], item, run.first);
      terms[i].array = with_scalars(terms[i].array, {first, run.count});
      terms[i].negated = negated;
    }
    record_terms(recording, with_scalars(to, run), terms, rule);
  }
}

}  // namespace haloark::detail
