#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "haloark/device/label.hpp"
#include "haloark/device/piece.hpp"
#include "haloark/grid/patch.hpp"

namespace haloark::detail {

/// What a call does with its fields. One that does not assign takes the way back to the owners.
struct Errand {
  Label label = Label::fill;
  Combine combine = Combine::assign;
  std::optional<int> axis{};

  friend bool operator==(const Errand&, const Errand&) = default;
};

/// One call, with its fields located. Equal cargoes need the same launches.
class Cargo {
 public:
  struct Item {
    Centring centring;
    ElementType element{};
    std::int64_t components = 0;  // 0 on a rank that holds none of the field

    std::int64_t cell_bytes() const { return element.bytes() * components; }
    friend bool operator==(const Item&, const Item&) = default;
  };

  /// For an exchange within `fields`. Both forms throw if a field does not suit the errand or
  /// frame.
  void load(const Device& device, const Errand& errand, const Frame& frame,
            std::span<const Field> fields);
  void load(const Device& device, const Errand& errand, const Frame& from,
            std::span<const Field> sources, const Frame& to, std::span<const Field> targets);

  /// Throws if two of the fields, as they were loaded, share an element that the errand would get
  /// wrong. It sorts the blocks, so it is for a new schedule only.
  void check_apart(const Frame& from, std::span<const Field> sources, const Frame* to,
                   std::span<const Field> targets) const;

  /// The ghosts that a redistribution has inferred: of each source, and then of each target.
  std::span<const Index3> inferred() const { return inferred_; }

  const Errand& errand() const { return errand_; }
  std::span<const Item> items() const { return items_; }
  const Patch& source(std::size_t item, int block) const { return patch(sources_, item, block); }
  const Patch& target(std::size_t item, int block) const {
    return patch(errand_.label == Label::redistribute ? targets_ : sources_, item, block);
  }

  /// Equal on two ranks if their errands and their fields' types and centrings are.
  std::uint64_t signature() const;
  /// The order in which this rank packs best.
  CellOrder order() const;

  friend bool operator==(const Cargo&, const Cargo&) = default;

 private:
  const Patch& patch(const std::vector<Patch>& patches, std::size_t item, int block) const {
    return patches[item * (patches.size() / items_.size()) + block];
  }
  void start(const Errand& errand);

  Errand errand_;
  std::vector<Item> items_;
  std::vector<Patch> sources_;  // by field, then by block
  std::vector<Patch> targets_;
  std::vector<Index3> inferred_;
};

}  // namespace haloark::detail
