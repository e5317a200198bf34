#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "haloark/archive/detail/recording.hpp"
#include "haloark/comm/detail/backend.hpp"
#include "haloark/exchange/detail/field_set.hpp"
#include "haloark/exchange/detail/terms.hpp"
#include "haloark/exchange/detail/turned_fields.hpp"
#include "haloark/plan/detail/comm_pattern.hpp"

namespace haloark::detail {

/// CommPatterns applied to a FieldSet. It knows the sizes of the messages, and records three
/// launches when each is first needed: the pack, the rank's own copies, and the unpack.
class ExchangePlan {
 public:
  /// `patterns` has one for each item, and they must outlive the plan. Throws if a turn needs a
  /// field that the set lacks.
  ExchangePlan(FieldSet fields, std::vector<const CommPattern*> patterns);

  /// Takes over the device memory of a plan that no kernel uses any more.
  void take_tables_of(ExchangePlan& old);

  const FieldSet& fields() const { return fields_; }
  const MessageHeader& header() const { return header_; }
  std::span<const Message> sends() const { return sends_; }
  std::span<const Message> receives() const { return receives_; }

  void pack(const Executor& executor, std::span<ArchiveCore> outgoing);

  /// The copies that need no message run while the messages travel. Recording them may fail, so it
  /// is a step of its own.
  void record_own_copies(const Executor& executor);
  void copy_own(const Executor& executor);

  /// `layouts` has the number of the layout in which each peer packed.
  void unpack(const Executor& executor, std::span<ArchiveCore> incoming,
              std::span<const int> layouts);

 private:
  /// One field's part of a message.
  struct FieldPart {
    std::size_t item;
    std::size_t number;  // in its pattern's list
  };

  std::size_t item_at(std::size_t item, int route) const { return routes_[item][route].item; }
  std::vector<FieldPart> in_message_order(Direction direction) const;
  std::vector<Message> messages(std::vector<CommPattern::Part> CommPattern::* parts) const;
  void record_pack(const Executor& executor, std::span<const ArchiveCore> outgoing);
  void record_clearing(const Executor& executor);
  void record_unpack(const Executor& executor, std::span<const ArchiveCore> incoming);
  void record_sum(Recording& recording, std::size_t item, const CommPattern::Sum& sum,
                  std::span<const StridedArray> received);
  /// Records the moves of `terms_`, each of which has come by its route in `term_routes_`.
  void record_turned(Recording& recording, std::size_t item, const StridedArray& to,
                     const TermRule& rule);
  void record_assignment(Recording& recording, std::size_t item, const CommPattern::Part& to,
                         const TermArray& from, TermRule rule);
  bool assigns() const { return fields_.op().combine == Combine::assign; }

  FieldSet fields_;
  std::vector<const CommPattern*> patterns_;
  std::vector<std::size_t> widest_first_;  // the items' order in a message, which needs no padding
  /// What a route does to an item.
  struct Turned {
    std::size_t item;
    Turn turn;
  };
  std::vector<std::vector<Turned>> routes_;
  std::vector<std::vector<Components>> runs_;
  std::vector<TermArray> terms_;  // kept for their memory
  std::vector<int> term_routes_;
  MessageHeader header_;
  std::vector<Message> sends_;
  std::vector<Message> receives_;

  Buffer zero_;  // an element of any of the fields, if a pattern clears some
  Recording pack_;
  Recording own_;
  Recording unpack_;
  std::vector<int> incoming_layouts_;  // for which the unpack was recorded
};

}  // namespace haloark::detail
