#include <algorithm>
#include <map>
#include <numeric>
#include <set>

#include "haloark/comm/records.hpp"
#include "haloark/comm/sums.hpp"
#include "haloark/core/checksum.hpp"
#include "haloark/core/fail.hpp"
#include "haloark/io/conduit.hpp"
#include "haloark/io/format.hpp"
#include "haloark/io/supply.hpp"

namespace haloark::detail {
namespace {

/// Of all that must be the same on every rank, but for the type.
std::uint64_t likeness_of(const Share& share, std::uint64_t seed) {
  const Entry& entry = share.entry;
  return fingerprint(checksum(entry.name, seed), entry.species.size(), entry.kind, entry.per_rank,
                     entry.axes(), entry.centring, entry.walls,
                     share.layout != nullptr ? share.layout->signature() : 0);
}

/// Collective. The decomposition, with the ranks numbered as in `comm`.
StoredGrid stored(const Layout& layout, const Communicator& comm) {
  // Open MPI takes quadratic time to translate every rank.
  const std::vector<int> translated = gather_everywhere(comm, std::vector{layout.comm().rank()});
  if (std::set(translated.begin(), translated.end()).size() != translated.size()) {
    fail("the ranks give decompositions on different communicators");
  }
  StoredGrid grid{layout.grid(), {}};
  for (int rank = 0; rank < comm.size(); ++rank) {
    for (int number = 0; const Box3& box : layout.blocks_of(translated[rank])) {
      grid.blocks.push_back({rank, number++, box.empty() ? Box3{} : box});
    }
  }
  return grid;
}

/// The caller's records, ready for any format, in the order in which rank 0 gave them.
class RecordSupply final : public Supply {
 public:
  /// Collective. Throws on all ranks unless the records are sound and the same on all.
  RecordSupply(const Device& device, const Communicator& comm, std::span<const Record> records);

  std::span<const std::byte> fetch(std::size_t record, const Tile& tile, std::int64_t component,
                                   std::byte* into) override {
    return conduit_.pack(shares_[record], tile, component, into);
  }

 private:
  void agree_on_order();
  void complete_field_types();
  void number_rows();
  void agree_on_values();
  void list_shares();
  std::uint64_t checksum_of(const Share& share);

  const Communicator& comm_;
  Conduit conduit_;
  std::vector<Share> shares_;
};

RecordSupply::RecordSupply(const Device& device, const Communicator& comm,
                           std::span<const Record> records)
    : comm_(comm), conduit_(device) {
  comm.together([&] { shares_ = shares_of(device, comm, records, Purpose::save); });
  agree_on_order();
  std::vector<InferredGhosts> ghosts(shares_.size());
  std::ranges::transform(shares_, ghosts.begin(), ghosts_of);
  agree_on_ghosts(comm, ghosts);
  complete_field_types();
  number_rows();
  agree_on_values();
  list_shares();
}

void RecordSupply::agree_on_order() {
  const auto name_of = [&](std::int64_t share) -> const auto& { return shares_[share].entry.name; };
  std::vector<std::int64_t> by_name(shares_.size());
  std::iota(by_name.begin(), by_name.end(), 0);
  std::ranges::sort(by_name, {}, name_of);
  std::uint64_t print = 0;
  for (const std::int64_t share : by_name) print = likeness_of(shares_[share], print);
  const auto twin = std::ranges::adjacent_find(by_name, {}, name_of);
  std::optional<std::string> failure;
  if (twin != by_name.end()) failure = concat("two records are named \"", name_of(*twin), '"');
  comm_.agree(failure, print, "the names, kinds or decompositions of the records to save");

  std::vector<std::int64_t> places = by_name;
  if (comm_.rank() != 0) std::ranges::fill(places, 0);
  reduce(comm_, places, MPI_MAX);
  std::vector<Share> ordered(shares_.size());
  for (std::size_t i = 0; i < places.size(); ++i) {
    ordered[places[i]] = std::move(shares_[by_name[i]]);
  }
  shares_ = std::move(ordered);
}

/// A rank that holds none of a field learns its type from the others.
void RecordSupply::complete_field_types() {
  const auto code_of = [](const ElementType& type) {
    return std::int64_t{type.components} << 16 | type.scalar_bytes << 8 |
           static_cast<int>(type.number);
  };
  std::vector<std::int64_t> codes(shares_.size());
  std::ranges::transform(shares_, codes.begin(),
                         [&](const Share& share) { return code_of(share.entry.element); });
  reduce(comm_, codes, MPI_MAX);
  comm_.together([&] {
    for (std::size_t i = 0; i < codes.size(); ++i) {
      Entry& entry = shares_[i].entry;
      const ElementType common{static_cast<Number>(codes[i] & 255),
                               static_cast<std::uint8_t>(codes[i] >> 8),
                               static_cast<std::uint32_t>(codes[i] >> 16)};
      if (entry.element.components > 0 && entry.element != common) {
        fail("the ranks disagree about the type of \"", entry.name, "\": it is ", type_name(common),
             " and ", type_name(entry.element));
      }
      entry.element = common;
    }
  });
}

/// What each rank has its own of is numbered through the ranks in order.
void RecordSupply::number_rows() {
  std::vector<std::int64_t> counts(shares_.size());
  std::ranges::transform(shares_, counts.begin(), [](const Share& share) {
    return share.entry.is_ranged() ? share.entry.box().size() : 0;
  });
  const Sums sums = sums_over_ranks(comm_, counts);
  for (std::size_t i = 0; i < counts.size(); ++i) {
    Share& share = shares_[i];
    if (share.is_field()) continue;
    share.hold_rows(range_box(sums.before[i], share.entry.box().size()), share.rows());
    if (share.entry.is_ranged()) share.entry.shape = {sums.total[i]};
  }
}

std::uint64_t RecordSupply::checksum_of(const Share& share) {
  const Entry& entry = share.entry;
  if (!entry.is_value() || entry.per_rank) return 0;
  std::uint64_t sum = fingerprint(0, entry.box().size());
  const std::vector<bool> significant =
      share.value != nullptr ? share.value->significant() : std::vector{true};
  const bool has_padding =
      std::find(significant.begin(), significant.end(), false) != significant.end();
  std::vector<std::byte> cleared;
  for_each_slab({entry.box()}, max_element_bytes / entry.element.bytes(), [&](const Tile& tile) {
    std::span<const std::byte> bytes = conduit_.pack(share, tile, all_components, nullptr);
    if (has_padding) {
      cleared.assign(bytes.begin(), bytes.end());
      for (std::size_t i = 0; i < cleared.size(); ++i) {
        if (!significant[i % significant.size()]) cleared[i] = {};
      }
      bytes = cleared;
    }
    sum = checksum(bytes, sum);
  });
  return sum;
}

void RecordSupply::agree_on_values() {
  if (comm_.size() == 1) return;
  std::vector<std::int64_t> bounds;  // each sum and its negative, for the greatest and the least
  comm_.together([&] {
    for (const Share& share : shares_) {
      const auto sum = static_cast<std::int64_t>(checksum_of(share) >> 1U);
      bounds.insert(bounds.end(), {sum, -sum});
    }
  });
  reduce(comm_, bounds, MPI_MAX);
  for (std::size_t i = 0; i < shares_.size(); ++i) {
    if (bounds[2 * i] == -bounds[2 * i + 1]) continue;
    fail("the ranks disagree about \"", shares_[i].entry.name,
         "\", which must be the same on all; for one a rank use ",
         shares_[i].archive != nullptr ? "rank_archive" : "rank_value");
  }
}

void RecordSupply::list_shares() {
  catalogue.writers = comm_.size();
  std::map<std::uint64_t, int> grids;
  for (Share& share : shares_) {
    Entry& entry = share.entry;
    if (share.layout != nullptr) {
      const auto [known, is_new] =
          grids.emplace(share.layout->signature(), static_cast<int>(grids.size()));
      if (is_new) catalogue.grids.push_back(stored(*share.layout, comm_));
      entry.grid = known->second;
    }
    catalogue.entries.push_back(entry);
    std::vector<Part>& own = parts.emplace_back();
    if (entry.is_value() && !entry.per_rank && comm_.rank() != 0) continue;
    for (Share::Part& part : share.parts) {
      part.box = shifted(part.box, entry.walls.lower);
      part.patch.origin += entry.walls.lower;
      const bool reversed = share.is_field() && part.patch.order().first_fastest;
      if (!part.box.empty()) {
        own.push_back({comm_.rank(), {part.box, reversed ? first_fastest : last_fastest}});
      }
    }
  }
}

}  // namespace

void save_with(const Execution& exec, const Communicator& comm, const Records& records,
               const std::function<void(Supply&)>& write) {
  const Region region(exec.device(), Label::save);
  RecordSupply supply(exec.device(), comm, records.list());
  write(supply);
}

}  // namespace haloark::detail
