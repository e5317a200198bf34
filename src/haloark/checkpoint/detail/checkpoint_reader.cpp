#include <algorithm>
#include <numeric>

#include "haloark/checkpoint/checkpoint.hpp"
#include "haloark/checkpoint/detail/format.hpp"
#include "haloark/core/detail/box_tree.hpp"
#include "haloark/core/detail/checksum.hpp"
#include "haloark/io/detail/corrupt_file.hpp"
#include "haloark/io/detail/file.hpp"
#include "haloark/io/detail/file_reader.hpp"

namespace haloark {
namespace detail {
namespace {

class CheckpointReader final : public FileReader {
 public:
  CheckpointReader(const Communicator& comm, const std::filesystem::path& path) : FileReader(path) {
    FileHeader header;
    Directory directory;
    // Only rank 0 reads the directory, to spare the file system. All check the header.
    read_collectively(comm, [&] {
      if (path.empty()) fail("the path is empty, as it is when Series::latest finds no checkpoint");
      file_ = File(path, File::Mode::read, path);
      header = decode_header(file_.start(sizeof header), file_.size(), path);
      directory.pieces.resize(header.pieces);
      directory.json.resize(header.json_bytes);
      if (comm.rank() != 0) return;
      file_.read(header.directory_offset, std::as_writable_bytes(std::span(directory.pieces)));
      file_.read(header.json_offset(), std::as_writable_bytes(std::span(directory.json)));
    });
    comm.agree({}, header.header_checksum, concat("what is in ", path));
    comm.broadcast(std::as_writable_bytes(std::span(directory.pieces)), 0);
    comm.broadcast(std::as_writable_bytes(std::span(directory.json)), 0);
    read_collectively(comm, [&] {
      listing() = decode_directory(header, directory, path);
      pieces_ = std::move(directory.pieces);
      std::ranges::sort(pieces_, {}, [](const StoredPiece& piece) {
        return std::pair(piece.record, piece.offset);
      });
    });
  }

  bool converts() const override { return false; }
  bool reads_any_box() const override { return false; }

  void read(std::size_t record, std::span<const Box3> wanted, const TileSink& sink) override {
    const BoxTree<3> tree(wanted.size(), [&](std::size_t i) { return wanted[i]; });
    for (const StoredPiece& piece : pieces_of(record)) {
      bool is_wanted = false;
      tree.for_each_meeting(piece.box, [&](std::size_t /*box*/) { is_wanted = true; });
      if (is_wanted) read(piece, sink);
    }
  }

  WriterRanges ranges(std::size_t record) const override {
    WriterRanges ranges{std::vector<std::int64_t>(catalogue().writers + 1)};
    for (const StoredPiece& piece : pieces_of(record)) {
      ranges.starts[piece.writer + 1] += piece.box.size();
    }
    std::partial_sum(ranges.starts.begin(), ranges.starts.end(), ranges.starts.begin());
    if (const StoredGrid* const grid = catalogue().grid_of(entry(record))) {
      ranges.boxes.resize(catalogue().writers);
      for (const Block& block : grid->blocks) {
        Box3& box = ranges.boxes[block.rank];
        if (!block.box.empty()) box = box.empty() ? block.box : hull(box, block.box);
      }
    }
    return ranges;
  }

  /// Reads one rank's share of all the pieces.
  void verify(int rank, int ranks) {
    std::int64_t largest = TileSink::cached_bytes;
    for (const Entry& stored : catalogue().entries) {
      largest = std::max(largest, stored.element.bytes());
    }
    std::vector<std::byte> scratch(largest);
    const TileSink discarder{[&](const Tile& /*tile*/) { return scratch.data(); },
                             [](const Tile& /*tile*/) {}};
    for (std::size_t i = rank; i < pieces_.size(); i += ranks) read(pieces_[i], discarder);
  }

 private:
  std::span<const StoredPiece> pieces_of(std::size_t record) const {
    return std::ranges::equal_range(pieces_, record, {}, &StoredPiece::record);
  }

  void read(const StoredPiece& piece, const TileSink& sink) const {
    const Entry& stored = entry(piece.record);
    const std::uint64_t end = piece.offset + piece.bytes;
    std::uint64_t offset = piece.offset;
    RunningChecksum sum;
    for_each_slab(piece.tile(), sink.tile_bytes / stored.element.bytes(), [&](const Tile& tile) {
      const std::span bytes(sink.place(tile), tile.box.size() * stored.element.bytes());
      file_.read(offset, bytes);
      sum.add(bytes);
      offset += bytes.size();
      require_sound(offset < end || sum.value() == piece.checksum, path(), "the piece of \"",
                    stored.name, "\" at byte ", piece.offset, " fails its checksum");
      sink.take(tile);
    });
  }

  File file_;
  std::vector<StoredPiece> pieces_;  // by record
};

}  // namespace

std::shared_ptr<FileReader> open_file(const Communicator& comm, const std::filesystem::path& path,
                                      const Checkpoint& /*format*/,
                                      std::span<const Record> /*wanted*/) {
  return std::make_shared<CheckpointReader>(comm, path);
}

}  // namespace detail

void verify(MPI_Comm comm, const std::filesystem::path& path) {
  const detail::Communicator ranks(comm);
  detail::CheckpointReader reader(ranks, path);
  detail::read_collectively(ranks, [&] { reader.verify(ranks.rank(), ranks.size()); });
}

}  // namespace haloark
