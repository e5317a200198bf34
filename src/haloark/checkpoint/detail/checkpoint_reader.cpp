#include "haloark/checkpoint/detail/checkpoint_reader.hpp"

#include <algorithm>

#include "haloark/checkpoint/checkpoint.hpp"
#include "haloark/checkpoint/detail/codec.hpp"
#include "haloark/checkpoint/detail/format1_reader.hpp"
#include "haloark/checkpoint/detail/format2_reader.hpp"
#include "haloark/core/detail/box_tree.hpp"
#include "haloark/core/detail/checksum.hpp"
#include "haloark/io/detail/corrupt_file.hpp"
#include "haloark/plan/detail/tiling.hpp"
#include "haloark/plan/detail/topology.hpp"

namespace haloark {
namespace detail {

std::shared_ptr<CheckpointReader> CheckpointReader::open(const Communicator& comm,
                                                         const std::filesystem::path& path) {
  File file;
  AnyHeader header;
  read_collectively(comm, [&] {
    file = open_index(path);
    header = decode_header(file.start(header_bytes), file.name());
  });
  comm.agree({}, header.checksum, concat("what is in ", path));

  // Only rank 0 reads what all need, to spare the file system.
  std::string shared;
  read_collectively(comm, [&] {
    if (comm.rank() != 0) return;
    shared = header.version == 1 ? Format1Reader::read_directory(file, header)
                                 : Format2Reader::read_json(file, header);
  });
  comm.broadcast(shared, 0);
  std::shared_ptr<CheckpointReader> reader;
  read_collectively(comm, [&] {
    if (header.version == 1) {
      reader = std::make_shared<Format1Reader>(path, std::move(file), header, shared);
    } else {
      reader = std::make_shared<Format2Reader>(path, std::move(file), header, shared);
    }
  });
  return reader;
}

// Beside a gap, the layers beyond a wall may be missing.
void CheckpointReader::check_stored(std::size_t record, std::span<const Box3> wanted) {
  const Entry& stored = entry(record);
  std::vector<Box3> needed;
  std::vector<Tiling> tilings;
  for (const Box3& box : wanted) {
    const Box3 part = stored.has_gaps ? intersection(box, stored.within_walls()) : box;
    if (!part.empty()) tilings.emplace_back(needed.emplace_back(part));
  }
  const BoxTree<3> tree(needed.size(), [&](std::size_t i) { return needed[i]; });
  for_each_piece(record, needed, [&](const StoredPiece& piece, const File& /*file*/) {
    tree.for_each_meeting(
        piece.box, [&](std::size_t i) { tilings[i].add(intersection(needed[i], piece.box)); });
  });
  for (std::size_t i = 0; i < needed.size(); ++i) {
    if (!tilings[i].is_exact()) refuse_box(record, needed[i]);
  }
}

void CheckpointReader::refuse_box(std::size_t record, const Box3& box) {
  const Entry& stored = entry(record);
  std::vector missing{box};
  if (stored.has_gaps) {
    for_each_piece(record, {&box, 1}, [&](const StoredPiece& piece, const File& /*file*/) {
      subtract(missing, piece.box);
    });
  }
  require_sound(stored.has_gaps && !missing.empty(), path(), "the pieces of \"", stored.name,
                "\" overlap or leave a gap");
  refuse_gap(record, box, missing.front());
}

void CheckpointReader::read(std::size_t record, std::span<const Box3> wanted,
                            const TileSink& sink) {
  for_each_piece(record, wanted, [&](const StoredPiece& piece, const File& file) {
    read_piece(piece, file, sink);
  });
}

void CheckpointReader::verify_piece(const StoredPiece& piece, const File& file) {
  discarded_.resize(std::max(TileSink::cached_bytes, entry(piece.record).element.bytes()));
  read_piece(
      piece, file,
      {[&](const Tile& /*tile*/) { return discarded_.data(); }, [](const Tile& /*tile*/) {}});
  on_progress(piece.box.size() * entry(piece.record).element.bytes());
}

void CheckpointReader::read_piece(const StoredPiece& piece, const File& file,
                                  const TileSink& sink) {
  const Entry& stored = entry(piece.record);
  const auto require = [&](bool holds, const char* fault) {
    require_sound(holds, file.name(), "the piece of \"", stored.name, "\" at byte ", piece.offset,
                  fault);
  };
  const std::uint64_t dense = piece.box.size() * stored.element.bytes();
  const bool is_plain = piece.codec == Codec::plain;
  if (!is_plain) {
    compressed_.resize(piece.bytes);
    file.read(piece.offset, compressed_);
    require(checksum(compressed_) == piece.checksum, " fails its checksum");
    require(decompress(compressed_, dense, expanded_), " does not expand to the size of its box");
  }
  std::uint64_t done = 0;
  RunningChecksum sum;
  for_each_slab(piece.tile(), sink.tile_bytes / stored.element.bytes(), [&](const Tile& tile) {
    std::vector<std::span<std::byte>> rows;
    if (sink.rows) rows = sink.rows(tile);
    const bool is_placed = rows.empty();
    if (is_placed) rows.emplace_back(sink.place(tile), tile.box.size() * stored.element.bytes());
    if (is_plain) file.read(piece.offset + done, rows);
    for (const std::span<std::byte> row : rows) {
      is_plain ? sum.add(row) : void(std::copy_n(&expanded_[done], row.size(), row.begin()));
      done += row.size();
    }
    require(!is_plain || done < dense || sum.value() == piece.checksum, " fails its checksum");
    if (is_placed) sink.take(tile);
  });
}

std::shared_ptr<FileReader> open_file(const Communicator& comm, const std::filesystem::path& path,
                                      const Checkpoint& format,
                                      std::span<const Record> /*wanted*/) {
  std::shared_ptr<CheckpointReader> reader = CheckpointReader::open(comm, path);
  if (format.narrow) reader->allow_narrowing();
  return reader;
}

}  // namespace detail

void verify(MPI_Comm comm, const std::filesystem::path& path) {
  const detail::Communicator ranks(comm);
  detail::CheckpointReader::open(ranks, path)->verify(ranks);
}

}  // namespace haloark
