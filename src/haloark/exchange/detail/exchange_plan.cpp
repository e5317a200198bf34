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

/// The rank's own terms come first, so the last tells whether any was received.
bool needs_no_message(const CommPattern::Sum& sum) {
  return sum.terms.back().received == CommPattern::Term::own;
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
  for (const std::size_t item : widest_first_) {
    for (const CommPattern::Part& part : patterns_[item]->sends) {
      const int message = message_of(sends_, part);
      const Patch& patch = fields_.source(item, part.block);
      pack_.add(archives[message].append(patch.array, part.selection, layout, patch.origin),
                message);
    }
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
      own_.add(strided_copy(fields_.target(item, to.block).select(to.selection),
                            fields_.source(item, from.block).select(from.selection),
                            to.selection.list(), from.selection.list()));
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
      own_.add(strided_copy(points, repeated(points, zero_.data())));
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
  for (const std::size_t item : widest_first_) {
    std::vector<StridedArray> received;  // a sum may take from several parts, and from part of one
    for (const CommPattern::Part& part : patterns_[item]->receives) {
      const int message = message_of(receives_, part);
      const Patch& patch = fields_.target(item, part.block);
      const DenseLayout layout = layout_numbered(incoming_layouts_[message]);
      if (assigns()) {
        unpack_.add(archives[message].extract(patch.array, part.selection, layout, patch.origin),
                    message);
      } else {
        received.push_back(
            archives[message].advance(Direction::unpack, patch.select(part.selection), layout));
      }
    }
    for (const CommPattern::Sum& sum : patterns_[item]->sums) {
      if (!needs_no_message(sum)) record_sum(unpack_, item, sum, received);
    }
  }
  unpack_.end(executor);
}

void ExchangePlan::record_sum(Recording& recording, std::size_t item, const CommPattern::Sum& sum,
                              std::span<const StridedArray> received) const {
  const std::vector<CommPattern::Part>& receives = patterns_[item]->receives;
  const auto source_of = [&](const CommPattern::Term& term) {
    const Selection& selection = term.part.selection;
    if (term.received == CommPattern::Term::own)
      return fields_.source(item, term.part.block).select(selection);
    if (sum.sources) return received[term.received];
    return selection.of(received[term.received], receives[term.received].selection.box().lo);
  };
  const StridedArray to = fields_.target(item, sum.target.block).select(sum.target.selection);
  const IndexList* const to_list = sum.target.selection.list();

  // One thread adds all the terms of a word, so their copies need one shape.
  Traversal traversal(to, source_of(sum.terms.front()), to_list != nullptr);
  for (const CommPattern::Term& term : sum.terms) traversal.admit(source_of(term));
  std::int64_t source_rows = 0;
  for (std::int32_t earlier = 0; const CommPattern::Term& term : sum.terms) {
    StridedCopy copy = traversal.copy(to, source_of(term), fields_.op().combine, to_list,
                                      sum.sources ? &*sum.sources : nullptr);
    copy.earlier_terms = earlier++;
    if (sum.sources) {
      copy.from += copy.from_lanes.start_at(-source_rows) - source_rows * copy.from_strides[0];
      source_rows += term.part.selection.size();
      copy.row_limit = source_rows;
    }
    recording.add(copy, term.received == CommPattern::Term::own
                            ? Recording::no_archive
                            : message_of(receives_, receives[term.received]));
  }
}

}  // namespace haloark::detail
