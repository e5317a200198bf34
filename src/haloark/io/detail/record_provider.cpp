#include <algorithm>
#include <map>
#include <numeric>
#include <set>

#include "haloark/comm/detail/collectives.hpp"
#include "haloark/comm/detail/sums.hpp"
#include "haloark/core/detail/checksum.hpp"
#include "haloark/core/detail/fail.hpp"
#include "haloark/io/detail/data_provider.hpp"
#include "haloark/io/detail/format.hpp"
#include "haloark/io/detail/numbers.hpp"
#include "haloark/io/detail/tile_stager.hpp"
#include "haloark/plan/detail/listed_partition.hpp"

namespace haloark::detail {
namespace {

/// Hashes a record's name, kind and decomposition, which must match on all ranks.
std::uint64_t signature_of(const LocalRecord& local, std::uint64_t seed) {
  const Entry& entry = local.entry;
  return fingerprint(checksum(entry.name, seed), entry.species.size(), entry.kind, entry.per_rank,
                     entry.axes(), entry.centring, entry.walls,
                     local.decomposition != nullptr ? local.decomposition->signature() : 0);
}

/// Collective. The decomposition, with the ranks numbered as in `comm`.
StoredGrid stored(const DecompositionImpl& decomposition, const Communicator& comm) {
  if (reduced(comm, decomposition.comm().rank() == comm.rank() ? 0 : 1, MPI_MAX) == 0)
    return StoredGrid::of(decomposition.shared_partition());
  // Open MPI takes quadratic time to translate every rank.
  const std::vector<int> translated =
      gather_everywhere(comm, std::vector{decomposition.comm().rank()});
  if (std::set(translated.begin(), translated.end()).size() != translated.size()) {
    fail("the ranks give decompositions on different communicators");
  }
  std::vector<Block> blocks;
  for (int rank = 0; rank < comm.size(); ++rank) {
    for (int number = 0; const Box3& box : decomposition.blocks_of(translated[rank])) {
      blocks.push_back({rank, number++, box});
    }
  }
  return StoredGrid::of(std::make_shared<ListedPartition>(decomposition.grid(), std::move(blocks)));
}

/// The caller's records, ready for any format, in the order in which rank 0 gave them.
class RecordProvider final : public DataProvider {
 public:
  /// Collective. Throws on all ranks unless the records are sound and the same on all.
  RecordProvider(const Execution& exec, const Communicator& comm, std::span<const Record> records);

  std::span<const std::byte> fetch(std::size_t record, const Tile& tile, std::int64_t component,
                                   std::byte* into) override {
    return stager_.pack(locals_[record], tile, component, into);
  }

  void fetch_all(std::span<const RecordTile> tiles, ArchiveCore& pinned) override {
    for (const auto& [record, tile] : tiles) stager_.expect(locals_[record], tile);
    for (const auto& [record, tile] : tiles)
      stager_.queue(locals_[record], tile, all_components, pinned);
    stager_.finish();
  }

 private:
  void agree_on_order();
  void complete_field_types();
  void number_rows();
  void agree_on_values();
  void list_records();
  std::uint64_t checksum_of(const LocalRecord& local);

  const Communicator& comm_;
  TileStager stager_;
  std::vector<LocalRecord> locals_;
};

RecordProvider::RecordProvider(const Execution& exec, const Communicator& comm,
                               std::span<const Record> records)
    : comm_(comm), stager_(exec.executor()) {
  comm.run_collectively([&] { locals_ = local_records(exec, comm, records, Direction::pack); });
  agree_on_order();
  std::vector<InferredGhosts> ghosts(locals_.size());
  std::ranges::transform(locals_, ghosts.begin(), ghosts_of);
  agree_on_ghosts(comm, ghosts);
  complete_field_types();
  number_rows();
  agree_on_values();
  list_records();
}

void RecordProvider::agree_on_order() {
  const auto name_of = [&](std::int64_t local) -> const auto& { return locals_[local].entry.name; };
  std::vector<std::int64_t> by_name(locals_.size());
  std::iota(by_name.begin(), by_name.end(), 0);
  std::ranges::sort(by_name, {}, name_of);
  std::uint64_t print = 0;
  for (const std::int64_t local : by_name) print = signature_of(locals_[local], print);
  const auto twin = std::ranges::adjacent_find(by_name, {}, name_of);
  std::optional<std::string> failure;
  if (twin != by_name.end()) failure = concat("two records are named \"", name_of(*twin), '"');
  comm_.agree(failure, print, "the names, kinds or decompositions of the records to save");
  for (const std::int64_t local : by_name) {
    const Entry& entry = locals_[local].entry;
    print = checksum_of_metadata(entry.metadata, print);
    if (entry.constant.empty()) continue;
    Wide number = 0;  // its bytes may have padding
    read_numbers(entry.element, entry.constant.data(), 0, {&number, 1});
    print = fingerprint(print, static_cast<double>(number));
  }
  comm_.agree({}, print, "the domains, units, times or constants of the records to save", Met::yes);

  std::vector<std::int64_t> places = by_name;
  if (comm_.rank() != 0) std::ranges::fill(places, 0);
  reduce(comm_, places, MPI_MAX);
  std::vector<LocalRecord> ordered(locals_.size());
  for (std::size_t i = 0; i < places.size(); ++i) {
    ordered[places[i]] = std::move(locals_[by_name[i]]);
  }
  locals_ = std::move(ordered);
}

/// A rank that holds none of a field learns its type from the others.
void RecordProvider::complete_field_types() {
  constexpr std::size_t codes_each = 1 + max_component_indices;
  std::vector<std::int64_t> codes;
  for (const LocalRecord& local : locals_) {
    const ElementType& type = local.entry.element;
    codes.push_back(std::int64_t{type.components} << 16 | type.scalar_bytes << 8 |
                    static_cast<int>(type.number));
    std::ranges::copy(local.entry.component_shape, std::back_inserter(codes));
    codes.resize(round_up(codes.size(), codes_each));
  }
  reduce(comm_, codes, MPI_MAX);
  comm_.run_collectively([&] {
    for (std::size_t i = 0; i < locals_.size(); ++i) {
      const std::span<const std::int64_t> own =
          std::span(codes).subspan(i * codes_each, codes_each);
      Entry& entry = locals_[i].entry;
      const ElementType common{static_cast<Number>(own[0] & 255),
                               static_cast<std::uint8_t>(own[0] >> 8),
                               static_cast<std::uint32_t>(own[0] >> 16)};
      const std::vector shape(own.begin() + 1, std::find(own.begin() + 1, own.end(), 0));
      if (entry.element.components > 0 && entry.element != common) {
        fail("the ranks disagree about the type of \"", entry.name, "\": it is ", type_name(common),
             " and ", type_name(entry.element));
      }
      if (entry.element.components > 0 && entry.component_shape != shape)
        fail("the ranks disagree about the component indices of \"", entry.name, '"');
      // A level may have no block at all.
      entry.element = common.components > 0 ? common : ElementType{Number::opaque, 1, 1};
      entry.component_shape = shape;
    }
  });
}

/// Numbers the rows of ranged records through the ranks, in order.
void RecordProvider::number_rows() {
  std::vector<std::int64_t> counts(locals_.size());
  std::ranges::transform(locals_, counts.begin(), [](const LocalRecord& local) {
    return local.entry.is_ranged() ? local.entry.box().size() : 0;
  });
  const Sums sums = sums_over_ranks(comm_, counts);
  for (std::size_t i = 0; i < counts.size(); ++i) {
    LocalRecord& local = locals_[i];
    if (local.is_field()) continue;
    local.hold_rows(range_box(sums.before[i], local.entry.box().size()), local.rows());
    if (local.entry.is_ranged()) local.entry.shape = {sums.total[i]};
  }
}

std::uint64_t RecordProvider::checksum_of(const LocalRecord& local) {
  const Entry& entry = local.entry;
  if (!entry.is_value() || entry.per_rank) return 0;
  std::uint64_t sum = fingerprint(0, entry.box().size());
  const std::vector<bool>& significant = local.significant;
  const bool has_padding =
      std::find(significant.begin(), significant.end(), false) != significant.end();
  std::vector<std::byte> cleared;
  for_each_slab({entry.box()}, max_element_bytes / entry.element.bytes(), [&](const Tile& tile) {
    std::span<const std::byte> bytes = stager_.pack(local, tile, all_components, nullptr);
    if (has_padding) {
      const std::size_t first = tile.box.lo[0] * entry.element.bytes();
      cleared.assign(bytes.begin(), bytes.end());
      for (std::size_t i = 0; i < cleared.size(); ++i) {
        if (!significant[(first + i) % significant.size()]) cleared[i] = {};
      }
      bytes = cleared;
    }
    sum = checksum(bytes, sum);
  });
  return sum;
}

void RecordProvider::agree_on_values() {
  if (comm_.size() == 1) return;
  std::vector<std::int64_t> bounds;  // each sum and its negative, for the greatest and the least
  comm_.run_collectively([&] {
    for (const LocalRecord& local : locals_) {
      const auto sum = static_cast<std::int64_t>(checksum_of(local) >> 1U);
      bounds.insert(bounds.end(), {sum, -sum});
    }
  });
  reduce(comm_, bounds, MPI_MAX);
  signature = checksum(std::as_bytes(std::span(bounds)));
  for (std::size_t i = 0; i < locals_.size(); ++i) {
    if (bounds[2 * i] == -bounds[2 * i + 1]) continue;
    fail("the ranks disagree about \"", locals_[i].entry.name, "\", which must be the same on all",
         locals_[i].object ? ", its Views' labels too" : "", "; for one a rank use ",
         locals_[i].value().value->archive() != nullptr ? "rank_archive" : "rank_value");
  }
}

void RecordProvider::list_records() {
  catalogue.writers = comm_.size();
  std::map<std::uint64_t, int> grids;
  for (LocalRecord& local : locals_) {
    Entry& entry = local.entry;
    if (local.decomposition != nullptr) {
      const auto [known, is_new] =
          grids.emplace(local.decomposition->signature(), static_cast<int>(grids.size()));
      if (is_new) catalogue.grids.push_back(stored(*local.decomposition, comm_));
      entry.grid = known->second;
    }
    catalogue.entries.push_back(entry);
    std::vector<Part>& own = parts.emplace_back();
    if (entry.is_value() && !entry.per_rank && comm_.rank() != 0) continue;
    for (const Patch& patch : local.patches) {
      if (patch.box.empty()) continue;
      own.push_back(
          {comm_.rank(), {patch.box, local.is_field() ? patch.layout().order : last_fastest}});
    }
  }
}

}  // namespace

void save_with(const Execution& exec, const Communicator& comm, const Records& records,
               const std::function<void(DataProvider&)>& write) {
  const Region region(exec.executor(), Label::save);
  RecordProvider provider(exec, comm, records.list());
  write(provider);
}

}  // namespace haloark::detail
