#include <algorithm>
#include <array>

#include "haloark/checkpoint/checkpoint.hpp"
#include "haloark/checkpoint/conduit.hpp"
#include "haloark/checkpoint/format.hpp"
#include "haloark/comm/records.hpp"
#include "haloark/core/checksum.hpp"
#include "haloark/core/fail.hpp"
#include "haloark/io/atomic_file.hpp"

namespace haloark {
namespace detail {
namespace {

/// Small enough to stay in cache between packing, summing and writing.
constexpr std::int64_t piece_bytes = 4 << 20;

std::vector<Entry> entries_of(std::span<const Share> shares) {
  std::vector<Entry> entries;
  for (const Share& share : shares) entries.push_back(share.entry);
  return entries;
}

/// A rank that holds none of a field learns its type from the others.
void complete_field_types(const Communicator& comm, std::span<Share> shares) {
  comm.agree({}, fingerprint(0, shares.size()), "how many records to save");
  std::vector<std::array<std::uint32_t, 3>> types;
  for (const Share& share : shares) {
    const ElementType& type = share.entry.element;
    types.push_back({static_cast<std::uint32_t>(type.number), type.scalar_bytes, type.components});
  }
  check_mpi(MPI_Allreduce(MPI_IN_PLACE, types.data(), static_cast<int>(3 * types.size()),
                          MPI_UINT32_T, MPI_MAX, comm.handle()),
            "MPI_Allreduce");
  for (std::size_t i = 0; Share & share : shares) {
    const auto [number, scalar_bytes, components] = types[i++];
    if (share.entry.element.components > 0) continue;
    share.entry.element = {static_cast<Number>(number), static_cast<std::uint8_t>(scalar_bytes),
                           components};
  }
}

void agree_on_contents(const Communicator& comm, const std::filesystem::path& path,
                       std::span<const Share> shares) {
  comm.agree({}, checksum(std::as_bytes(std::span(path.native()))), "the path to save to");
  comm.agree({}, encode({1, entries_of(shares), {}}).header.directory_checksum,
             "the names, types or shapes of the records to save");
  for (const Share& share : shares) {
    // Opaque types and long double have padding, which differs between equal values.
    const ElementType& type = share.entry.element;
    const bool padded =
        share.entry.kind != Kind::text && (type.number == Number::opaque || type.scalar_bytes > 8);
    if (share.value == nullptr || padded) continue;
    comm.agree({}, checksum(share.value->bytes()),
               concat("the value \"", share.entry.name, "\", which must be the same on all"));
  }
}

struct Sums {
  std::int64_t before = 0;  // over the lower ranks
  std::int64_t total = 0;
};

Sums sums_of(const Communicator& comm, std::int64_t own) {
  Sums sums;
  check_mpi(MPI_Scan(&own, &sums.before, 1, MPI_INT64_T, MPI_SUM, comm.handle()), "MPI_Scan");
  check_mpi(MPI_Allreduce(&own, &sums.total, 1, MPI_INT64_T, MPI_SUM, comm.handle()),
            "MPI_Allreduce");
  sums.before -= own;
  return sums;
}

/// Particles are numbered through the ranks in order.
void number_particles(const Communicator& comm, std::span<Share> shares) {
  for (Share& share : shares) {
    if (share.species == nullptr) continue;
    const Sums sums = sums_of(comm, share.species->count());
    share.entry.shape = {sums.total};
    share.set_particles(sums.before, share.species->count());
  }
}

/// Cuts a part into boxes of about `piece_bytes`, keeping the fastest axes whole. A field is stored
/// as it lies in memory.
void cut(const Share& share, const Share::Part& part, StoredPiece piece,
         std::vector<StoredPiece>& pieces) {
  if (part.box.empty()) return;
  piece.first_fastest = part.patch.order().first_fastest ? 1 : 0;
  std::int64_t room = std::max<std::int64_t>(piece_bytes / share.entry.element.bytes(), 1);
  Index3 tile{};
  Box3 tiles;
  for (int step = 0; step < 3; ++step) {
    const int axis = piece.first_fastest != 0 ? step : 2 - step;
    tile[axis] = std::min(room, part.box.extent(axis));
    tiles.hi[axis] = (part.box.extent(axis) + tile[axis] - 1) / tile[axis];
    room /= tile[axis];
  }
  for_each_index(tiles, [&](const Index3& position) {
    piece.box = intersection(shifted({{}, tile}, part.box.lo + position * tile), part.box);
    piece.bytes = piece.box.size() * share.entry.element.bytes();
    pieces.push_back(piece);
  });
}

/// Each rank's pieces make one contiguous extent, after those of the lower ranks.
std::vector<StoredPiece> plan_pieces(const Communicator& comm, std::span<const Share> shares) {
  std::vector<StoredPiece> pieces;
  StoredPiece common;
  common.writer = comm.rank();
  for (const Share& share : shares) {
    for (const Share::Part& part : share.parts) cut(share, part, common, pieces);
    ++common.record;
  }
  std::int64_t bytes = 0;
  for (const StoredPiece& piece : pieces) bytes += static_cast<std::int64_t>(piece.bytes);
  std::uint64_t offset = sizeof(FileHeader) + sums_of(comm, bytes).before;
  for (StoredPiece& piece : pieces) {
    piece.offset = offset;
    offset += piece.bytes;
  }
  return pieces;
}

void write_pieces(const Device& device, const File& file, std::span<const Share> shares,
                  std::span<StoredPiece> pieces) {
  Conduit conduit(device);
  for (StoredPiece& piece : pieces) {
    const Share& share = shares[piece.record];
    const std::span<const std::byte> bytes =
        share.value != nullptr ? share.value->bytes().subspan(
                                     piece.box.lo[0] * share.entry.element.bytes(), piece.bytes)
                               : conduit.pack(share, piece);
    piece.checksum = checksum(bytes);
    file.write(piece.offset, bytes);
  }
}

}  // namespace
}  // namespace detail

void save(const Execution& exec, MPI_Comm comm, const std::filesystem::path& path,
          std::span<const Record> records) {
  using namespace detail;
  const Device& device = exec.device();
  const Communicator ranks(comm);
  const Region region(device, Label::save);

  std::vector<Share> shares;
  ranks.together([&] { shares = shares_of(device, ranks, records, Purpose::save); });
  complete_field_types(ranks, shares);
  agree_on_contents(ranks, path, shares);
  number_particles(ranks, shares);
  std::vector<StoredPiece> pieces = plan_pieces(ranks, shares);

  AtomicFile output(ranks, path);
  ranks.together([&] { write_pieces(device, output.file(), shares, pieces); });
  const Directory directory{ranks.size(), entries_of(shares), gather_on_first(ranks, pieces)};
  ranks.together([&] {
    if (ranks.rank() != 0) return;
    const auto [header, bytes] = encode(directory);
    output.file().write(header.directory_offset, std::as_bytes(std::span(bytes)));
    output.file().write(0, std::as_bytes(std::span(&header, 1)));
  });
  output.commit();
}

}  // namespace haloark
