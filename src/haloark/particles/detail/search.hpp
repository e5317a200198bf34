#pragma once

#include <cstddef>
#include <cstdint>

#include "haloark/archive/detail/selection.hpp"
#include "haloark/core/detail/hash_table.hpp"
#include "haloark/particles/detail/owners.hpp"

// A search goes through a rank's particles and lists those that need something done.
namespace haloark::detail {

/// A particle's index on its rank.
using Row = std::uint32_t;

/// What is to be done with a listed particle. Each slot gets a bucket.
struct Slot {
  static constexpr std::uint32_t wraps_and_stays = 0;
  static constexpr std::uint32_t removed = 1;
  static constexpr std::uint32_t invalid = 2;
  /// Beyond a wall; for ghosts, not in this rank's blocks.
  static constexpr std::uint32_t outside = 3;
  static constexpr std::uint32_t beyond_reach = 4;
  static constexpr std::uint32_t in_gap = 5;
  // After these two, the search is repeated with larger tables.
  static constexpr std::uint32_t beyond_bins = 6;
  static constexpr std::uint32_t new_peer = 7;
  static constexpr std::uint32_t first_peer = 8;  // or the first group of ghosts

  /// Is added to `removed` for an invalid particle that is removed.
  static constexpr std::uint32_t flag = 1U << 31U;
  /// Is that of a peer which can take no particles. Its own are not listed.
  static constexpr std::uint32_t held_back = flag - 1;
};

/// What a search for owners has done to a particle's coordinates: 0, or a sum of these.
struct Note {
  static constexpr std::uint32_t changed = 1;
  static constexpr std::uint32_t flipped = 2;  // shifted by the axis
  static constexpr std::uint32_t block = 16;   // times the number of its new one
};

/// The nodes from `first` to `end` say what is in a bin.
struct Bin {
  static constexpr int one_owner = -1;  // as `end`: all its cells belong to the rank `first`

  int first = 0;
  int end = 0;
};

/// Particles in the box get a ghost in the slot. A bin's nodes go by rising slot, after this rank's
/// own boxes.
struct GhostNode {
  static constexpr std::uint32_t own_box = 0;

  RealBox extent;
  std::uint32_t slot = own_box;
};

/// What a search has listed, by rising row. It counts even what does not fit.
struct Findings {
  Row* rows = nullptr;
  std::uint32_t* slots = nullptr;
  /// A search for owners keeps the new coordinates too, so that nothing has to read them again.
  std::byte* positions = nullptr;
  std::uint32_t* notes = nullptr;  // if they are wanted
  std::int64_t capacity = 0;
  std::int64_t count = 0;

  HALOARK_INLINE void add(std::int64_t row, std::uint32_t slot) {
    if (count < capacity) {
      rows[count] = static_cast<Row>(row);
      slots[count] = slot;
    }
    ++count;
  }

  template <class Scalar>
  HALOARK_INLINE void add(std::int64_t row, std::uint32_t slot, const Vector<Scalar, 3>& position,
                          std::uint32_t note) {
    if (count < capacity) {
      reinterpret_cast<Vector<Scalar, 3>*>(positions)[count] = position;
      if (notes != nullptr) notes[count] = note;
    }
    add(row, slot);
  }
};

/// All tables are in device memory. As arguments the axes would fill a GPU's scalar registers, and
/// spill.
struct ParticleSearch {
  enum class Kind : std::uint8_t { owners, ghosts, destinations };

  Kind kind = Kind::owners;
  bool keeps_notes = false;
  int rank = 0;
  int ranks = 1;
  std::uint32_t invalid_slot = Slot::invalid;
  std::uint32_t gap_slot = Slot::in_gap;

  std::int64_t particles = 0;
  Positions positions{};
  IndexList destinations{};  // a rank for each particle

  RealBox interior{};     // no particle in here is listed
  Box3 interior_cells{};  // the same for cells as they are stored
  const SearchAxis* axes = nullptr;
  HashTable<Bin> bins{};  // a search for owners on a uniform partition needs none
  const OwnerNode* owner_nodes = nullptr;
  const OwnerNode* all_blocks = nullptr;    // null until a particle has been beyond the bins
  const OwnerNode* within_reach = nullptr;  // a tree of those cells, if there is a reach
  const GhostNode* ghost_nodes = nullptr;

  HashTable<std::uint32_t> peer_slots{};  // by rank
  std::uint8_t* new_peers = nullptr;      // a flag for each rank, or null

  Findings findings{};
  // Only a device uses these.
  std::uint8_t* marks = nullptr;
  std::int64_t* found = nullptr;
};

}  // namespace haloark::detail
