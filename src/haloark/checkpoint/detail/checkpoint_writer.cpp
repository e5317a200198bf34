#include "haloark/checkpoint/detail/checkpoint_writer.hpp"

#include "haloark/checkpoint/detail/catalogue_json.hpp"
#include "haloark/comm/detail/collectives.hpp"
#include "haloark/comm/detail/sums.hpp"
#include "haloark/core/detail/checksum.hpp"
#include "haloark/core/detail/fail.hpp"

namespace haloark::detail {

CheckpointWriter::CheckpointWriter(const Communicator& comm, const std::filesystem::path& path,
                                   const Checkpoint& format, const DataProvider& provider)
    : comm_(comm), writers_(provider.catalogue.writers), output_(comm, path, format.hints) {
  comm.run_collectively([&] { plan(format, provider); });
  // Each rank's pieces make one contiguous extent, after those of the lower ranks.
  const Sums sums =
      sums_over_ranks(comm, {static_cast<std::int64_t>(bytes()), std::ssize(directory_.pieces)});
  if (static_cast<std::uint64_t>(sums.total[1]) > max_pieces) {
    fail("cannot save ", sums.total[1], " pieces; the limit is ", max_pieces);
  }
  std::uint64_t offset = sizeof(FileHeader) + sums.before[0];
  if (output_.is_shared_by_nfs())
    comm.run_collectively([&] { output_.declare_own(offset, bytes()); });
  for (StoredPiece& piece : directory_.pieces) {
    piece.offset = offset;
    offset += piece.bytes;
  }
}

void CheckpointWriter::plan(const Checkpoint& format, const DataProvider& provider) {
  if (format.piece_bytes < 1 || format.piece_bytes > max_piece_bytes) {
    fail("piece_bytes must be from 1 to ", max_piece_bytes, ", not ", format.piece_bytes);
  }
  if (static_cast<std::uint64_t>(writers_) > max_writers) {
    fail("cannot save for ", writers_, " ranks; the limit is ", max_writers);
  }
  if (comm_.rank() == 0) directory_.json = json_of(provider.catalogue);
  if (directory_.json.size() > max_json_bytes) {
    fail("the records' names and grids take ", directory_.json.size(), " bytes; the limit is ",
         max_json_bytes);
  }
  for (std::size_t record = 0; record < provider.parts.size(); ++record) {
    const std::int64_t element_bytes = provider.catalogue.entries[record].element.bytes();
    for (const DataProvider::Part& part : provider.parts[record]) {
      StoredPiece piece;
      piece.record = record;
      piece.writer = part.writer;
      piece.is_first_fastest = part.tile.order == first_fastest ? 1 : 0;
      piece.box = part.tile.box;
      for_each_brick(piece.tile(), format.piece_bytes / element_bytes, [&](const Tile& tile) {
        if (directory_.pieces.size() == max_pieces) {
          fail("cannot save more than ", max_pieces, " pieces; raise piece_bytes");
        }
        piece.box = tile.box;
        piece.bytes = tile.box.size() * element_bytes;
        directory_.pieces.push_back(piece);
      });
    }
  }
}

std::size_t CheckpointWriter::bytes() const {
  std::size_t sum = 0;
  for (const StoredPiece& piece : directory_.pieces) sum += piece.bytes;
  return sum;
}

void CheckpointWriter::write(StoredPiece& piece, std::span<const std::byte> bytes) const {
  piece.checksum = checksum(bytes);
  output_.file().write(piece.offset, bytes);
  output_.file().start_sync(piece.offset, piece.bytes);
}

void CheckpointWriter::write(DataProvider& provider) {
  for (StoredPiece& piece : directory_.pieces) {
    write(piece, provider.fetch(piece.record, piece.tile(), DataProvider::all_components, nullptr));
  }
}

void CheckpointWriter::copy_aside(DataProvider& provider, ArchiveCore& copy) const {
  std::vector<DataProvider::RecordTile> tiles;
  tiles.reserve(directory_.pieces.size());
  for (const StoredPiece& piece : directory_.pieces) tiles.push_back({piece.record, piece.tile()});
  provider.fetch_all(tiles, copy);
}

void CheckpointWriter::write_and_sync(ArchiveCore copy) {
  for (StoredPiece& piece : directory_.pieces) {
    write(piece, {copy.advance(Direction::unpack, piece.bytes), piece.bytes});
  }
  output_.file().sync();
}

void CheckpointWriter::commit() {
  directory_.pieces = gather_on_first(comm_, directory_.pieces);
  comm_.run_collectively([&] {
    if (comm_.rank() != 0) return;
    const FileHeader header = header_for(directory_, writers_);
    output_.declare_own(0, sizeof header);
    output_.declare_own(header.directory_offset,
                        header.json_offset() + header.json_bytes - header.directory_offset);
    const File& file = output_.file();
    file.write(header.directory_offset, std::as_bytes(std::span(directory_.pieces)));
    file.write(header.json_offset(), std::as_bytes(std::span(directory_.json)));
    file.write(0, std::as_bytes(std::span(&header, 1)));
  });
  output_.commit();
}

void write_file(const Communicator& comm, const std::filesystem::path& path,
                const Checkpoint& format, DataProvider& provider) {
  CheckpointWriter writer(comm, path, format, provider);
  comm.run_collectively([&] { writer.write(provider); });
  writer.commit();
}

}  // namespace haloark::detail
