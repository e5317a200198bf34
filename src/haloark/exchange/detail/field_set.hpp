#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "haloark/archive/detail/strided_copy.hpp"
#include "haloark/device/detail/label.hpp"
#include "haloark/exchange/detail/patch.hpp"

namespace haloark::detail {

enum class Flow : std::uint8_t {
  forward,  // from the owners
  back,     // to the owners
  shared    // among all who hold a point
};

/// What a call does with its fields.
struct ExchangeOp {
  Label label = Label::fill;
  Combine combine = Combine::assign;
  Flow flow = Flow::forward;
  std::optional<int> axis{};
  /// Makes it a shift along `axis`, by this many cells.
  std::optional<std::int64_t> shift{};
  /// Only so many of an IndexHalo's layers take part.
  std::optional<int> layers{};

  bool syncs() const { return flow == Flow::shared && combine != Combine::assign; }
  /// A BoxCopy's messages often go one way. Without an empty reply, two ranks that make opposite
  /// calls would both only send, or both only wait.
  bool answers_every_peer() const { return label == Label::box_copy; }

  friend bool operator==(const ExchangeOp&, const ExchangeOp&) = default;
};

/// One call, with its fields located. Equal sets need the same launches.
class FieldSet {
 public:
  struct Item {
    Centring centring;
    ElementType element{};
    Index<4> shape{};  // zeros on a rank that holds none of the field
    // A bit for each scalar, counted from the first that takes part.
    std::array<std::uint64_t, 3> along{};
    std::array<std::uint64_t, 6> odd{};  // at each mirror

    std::int64_t components() const { return Box<4>{{}, shape}.size(); }
    std::int64_t cell_bytes() const { return element.bytes() * components(); }
    friend bool operator==(const Item&, const Item&) = default;
  };

  /// The first form is for an exchange within `fields`. Both throw if a field does not suit the
  /// operation or the blocks.
  void locate(const Executor& executor, const ExchangeOp& op, const BlockSet& set,
              std::span<const Field> fields);
  void locate(const Executor& executor, const ExchangeOp& op, const BlockSet& from,
              std::span<const Field> sources, const BlockSet& to, std::span<const Field> targets);

  /// Throws if two of the located fields share an element that the operation would get wrong. It
  /// sorts the blocks, so it is for a new plan only.
  void check_apart(std::span<const Field> sources, std::span<const Field> targets) const;

  /// The ghosts that a redistribution has inferred: of each source, and then of each target.
  std::span<const Index3> inferred() const { return inferred_; }

  const ExchangeOp& op() const { return op_; }
  std::span<const Item> items() const { return items_; }
  const Patch& source(std::size_t item, int block) const { return patch(sources_, item, block); }
  const Patch& target(std::size_t item, int block) const {
    return patch(in_place_ ? sources_ : targets_, item, block);
  }

  /// Hashes the operation, the fields' types and centrings, and any ghosts that all ranks infer.
  std::uint64_t signature() const;
  /// The layout in which this rank packs fastest.
  DenseLayout layout() const;

  friend bool operator==(const FieldSet&, const FieldSet&) = default;

 private:
  const Patch& patch(const std::vector<Patch>& patches, std::size_t item, int block) const {
    return patches[item * (patches.size() / items_.size()) + block];
  }
  // These number the patches through the sources and then the targets.
  const Patch& patch_at(std::size_t number) const {
    return number < sources_.size() ? sources_[number] : targets_[number - sources_.size()];
  }
  std::pair<const Field*, std::size_t> field_and_block(std::size_t number,
                                                       std::span<const Field> sources,
                                                       std::span<const Field> targets) const;

  void clear(const ExchangeOp& op, bool in_place);
  void check_elements(const Field& field, const Item& item) const;
  /// For messages.
  const char* verb() const;
  const char* fault_of_overlap(std::size_t i, std::size_t k, bool same_points,
                               bool has_ghost_view) const;

  ExchangeOp op_;
  bool in_place_ = true;  // the sources are the targets
  std::vector<Item> items_;
  std::vector<Patch> sources_;  // by field, then by block
  std::vector<Patch> targets_;
  std::vector<Index3> inferred_;
  std::uint64_t common_ghosts_ = 0;  // a hash of those that every rank has inferred
};

}  // namespace haloark::detail
