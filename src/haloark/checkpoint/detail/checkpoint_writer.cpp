#include "haloark/checkpoint/detail/checkpoint_writer.hpp"

#include <algorithm>
#include <random>

#include "haloark/checkpoint/detail/catalogue_json.hpp"
#include "haloark/checkpoint/detail/codec.hpp"
#include "haloark/checkpoint/detail/part_files.hpp"
#include "haloark/checkpoint/detail/recovery.hpp"
#include "haloark/comm/detail/collectives.hpp"
#include "haloark/comm/detail/sums.hpp"
#include "haloark/core/detail/checksum.hpp"
#include "haloark/core/detail/fail.hpp"

namespace haloark::detail {
namespace {

namespace fs = std::filesystem;

/// One rank writes the rows of this many, since small writes to one file contend for its locks.
constexpr int ranks_sharing_rows = 256;

void check_options(const Checkpoint& format, int writers) {
  if (format.parts < Checkpoint::per_node)
    fail("`parts` must be a count, Checkpoint::per_node or Checkpoint::automatic, not ",
         format.parts);
  if (format.compress) require_codec();
  if (static_cast<std::uint64_t>(writers) > max_writers)
    fail("cannot save for ", writers, " ranks; the limit is ", max_writers);
}

/// Cuts the pieces into the runs that are compressed between two writes.
std::vector<std::span<StoredPiece>> rounds_of(std::span<StoredPiece> pieces) {
  constexpr std::uint64_t round_bytes = 8U << 20U;
  std::vector<std::span<StoredPiece>> rounds;
  while (!pieces.empty()) {
    std::size_t count = 0;
    for (std::uint64_t bytes = 0; count < pieces.size() && bytes < round_bytes;)
      bytes += pieces[count++].bytes;
    rounds.push_back(pieces.first(count));
    pieces = pieces.subspan(count);
  }
  return rounds;
}

/// Appends the piece as it is stored, and notes its offset among those bytes.
void append_compressed(StoredPiece& piece, std::span<const std::byte> elements,
                       const ElementType& type, std::vector<std::byte>& bytes) {
  piece.offset = bytes.size();
  bytes.resize(piece.offset + elements.size());
  if (const std::size_t shorter = compress(elements, type, &bytes[piece.offset])) {
    piece.codec = Codec::blosc;
    piece.bytes = shorter;
    bytes.resize(piece.offset + shorter);
  } else {
    std::ranges::copy(elements, &bytes[piece.offset]);
  }
  piece.checksum = checksum(std::span(bytes).subspan(piece.offset));
}

}  // namespace

CheckpointWriter::CheckpointWriter(const Communicator& comm, const SaveTarget& target,
                                   const Checkpoint& format, DataProvider& provider, Timing timing)
    : comm_(comm), compresses_(format.compress), catalogue_(provider.catalogue) {
  comm.agree({}, checksum(target.path.native()), "the path to save to");
  comm.agree(failure_of([&] { check_options(format, catalogue_.writers); }),
             fingerprint(0, format.parts, format.compress), "a checkpoint's `parts` or `compress`");
  // Ranks that share a part must tell each other their compressed lengths, which a thread cannot.
  group_ = std::make_unique<PartGroup>(
      comm, compresses_ && timing == Timing::background ? comm.size() : format.parts);
  plan(format, provider);
  gather_rows(sums_over_ranks(comm, plan_->counts()).before);
  thin_leftovers(comm, target.path, target.predecessor);
  create_files(target, format.hints);
}

void CheckpointWriter::plan(const Checkpoint& format, DataProvider& provider) {
  comm_.run_collectively([&] {
    const auto [first, end] = provider.writers_of(comm_);
    plan_ = std::make_unique<SavePlan>(provider, first, end, format.piece_bytes);
  });
  std::vector<std::uint64_t> hashes = plan_->count_hashes();
  reduce(comm_, hashes, MPI_SUM);
  assign_lists(catalogue_, hashes);

  comm_.run_collectively([&] {
    if (comm_.rank() != 0) return;
    json_ = json_of(catalogue_);
    if (json_.size() > max_json_bytes)
      fail("the list of records takes ", json_.size(), " bytes; the limit is ", max_json_bytes);
    // One file has the same bytes whenever it has the same contents. Parts must not pass for those
    // of another save.
    std::random_device entropy;
    fields_ = {
        .id = group_->parts() == 0 ? provider.signature : fingerprint(0, entropy(), entropy()),
        .parts = group_->parts(),
        .writers = static_cast<std::uint32_t>(catalogue_.writers),
        .json_bytes = static_cast<std::uint32_t>(json_.size()),
        .json_checksum = checksum(json_)};
  });
  comm_.broadcast(std::as_writable_bytes(std::span(&fields_, 1)), 0);
  layout_ = std::make_unique<IndexLayout>(catalogue_, fields_.json_bytes);

  // Each rank has one extent, after those of the part's lower ranks. Compressed pieces come later.
  const std::uint64_t own = plan_->table_bytes() + (compresses_ ? 0 : bytes());
  const Sums sums = sums_over_ranks(group_->comm(), {static_cast<std::int64_t>(own)});
  const std::uint64_t start =
      fields_.parts > 0 ? header_bytes : layout_->row_offset(fields_.writers);
  fields_.part = group_->own();
  fields_.file_bytes = start + sums.total[0];
  plan_->place(fields_.part, start + sums.before[0]);
}

void CheckpointWriter::gather_rows(const std::vector<std::int64_t>& before) {
  comm_.run_collectively([&] { rows_ = plan_->rows(catalogue_, *layout_, fields_.id, before); });
  rows_offset_ = layout_->row_offset(share_start(catalogue_.writers, comm_.size(), comm_.rank()));
  const auto group =
      comm_.size() > ranks_sharing_rows ? comm_.split(comm_.rank() / ranks_sharing_rows) : nullptr;
  comm_.run_collectively([&] { rows_ = gather_on_first(group ? *group : comm_, rows_); });
}

void CheckpointWriter::create_files(const SaveTarget& target, const Hints& hints) {
  const fs::path& path = target.path;
  const bool has_parts = fields_.parts > 0;
  std::string temporary;
  std::string old;
  comm_.run_collectively([&] {
    if (comm_.rank() != 0) return;
    check_replaceable(path);
    temporary = replacement_.emplace(path, tag_after(target.predecessor)).temporary();
    const fs::path& destination = replacement_->destination();
    old = FolderContents(destination).has_parts ? destination / part_name(0) : destination;
    if (has_parts) {
      replacement_->create_folder();
      folders_.emplace_back(temporary, File::Mode::folder, path);
      index_ =
          SharedFile::create(fs::path(temporary) / part_name(0), path / part_name(0), hints, old);
    }
    folders_.emplace_back(destination.parent_path(), File::Mode::folder, path);
  });
  comm_.broadcast(temporary, 0);
  comm_.broadcast(old, 0);

  const auto file_in = [&](const fs::path& whole, std::uint32_t part) {
    return has_parts ? whole / part_name(part) : whole;
  };
  const bool leads = group_->comm().rank() == 0;
  comm_.run_collectively([&] {
    if (leads)
      part_ = SharedFile::create(file_in(temporary, fields_.part), file_in(path, fields_.part),
                                 hints, old);
  });
  comm_.run_collectively([&] {
    if (!leads)
      part_ = SharedFile::open(file_in(temporary, fields_.part), file_in(path, fields_.part));
    if (has_parts && comm_.rank() != 0 && !rows_.empty())
      index_ = SharedFile::open(file_in(temporary, 0), file_in(path, 0));
    SharedFile& index = has_parts ? index_ : part_;
    if (comm_.rank() == 0) index.declare_own(0, rows_offset_);
    index.declare_own(rows_offset_, rows_.size());
    if (leads) part_.declare_own(0, header_bytes);
    part_.declare_own(plan_->offset(), plan_->table_bytes() + (compresses_ ? 0 : bytes()));
  });
}

void CheckpointWriter::write(DataProvider& provider) {
  write_share([&](const StoredPiece& piece) {
    return provider.fetch(piece.record, piece.tile(), DataProvider::all_components, nullptr);
  });
  if (comm_.rank() == 0 && fields_.parts > 0) folders_.front().sync_entries();
}

void CheckpointWriter::copy_aside(DataProvider& provider, ArchiveCore& copy) const {
  std::vector<DataProvider::RecordTile> tiles;
  tiles.reserve(plan_->pieces().size());
  for (const StoredPiece& piece : plan_->pieces()) tiles.push_back({piece.record, piece.tile()});
  provider.fetch_all(tiles, copy);
}

// The temporary name must outlast a power cut too, since no commit may follow.
void CheckpointWriter::write_copy(ArchiveCore copy) {
  write_share([&](const StoredPiece& piece) {
    return std::span<const std::byte>(copy.advance(Direction::unpack, piece.bytes), piece.bytes);
  });
  for (const File& folder : folders_) folder.sync_entries();
}

// Checksums tell whether a checkpoint is whole, so the order of the writes does not matter.
void CheckpointWriter::write_share(const Source& source) {
  const File& file = part_.file();
  if (compresses_) {
    write_compressed(source);
  } else {
    for (StoredPiece& piece : plan_->pieces()) {
      const std::span<const std::byte> bytes = source(piece);
      piece.checksum = checksum(bytes);
      file.write(piece.offset, bytes);
      file.start_sync(piece.offset, piece.bytes);
    }
  }
  plan_->write_tables(file, fields_.id);
  write_index();
  if (group_->comm().rank() == 0) {
    const AnyHeader header = header_with(fields_);
    file.write(0, std::as_bytes(std::span(&header, 1)));
  }
  part_.sync();
  if (fields_.parts > 0 && !rows_.empty()) index_.sync();
}

// A rank that has failed keeps in step with the others of its part.
void CheckpointWriter::write_compressed(const Source& source) {
  const Communicator& group = group_->comm();
  const bool is_alone = group.size() == 1;
  std::vector<std::span<StoredPiece>> rounds = rounds_of(plan_->pieces());
  if (!is_alone) rounds.resize(reduced(group, std::ssize(rounds), MPI_MAX));
  std::optional<std::string> failure;
  const auto unless_failed = [&](const auto& work) {
    if (!failure) failure = failure_of(work);
  };
  std::vector<std::byte> bytes;
  for (const std::span<StoredPiece> round : rounds) {
    bytes.clear();
    unless_failed([&] {
      for (StoredPiece& piece : round)
        append_compressed(piece, source(piece), catalogue_.entries[piece.record].element, bytes);
    });
    const Sums sums =
        is_alone ? Sums{{0}, {std::ssize(bytes)}} : sums_over_ranks(group, {std::ssize(bytes)});
    const std::uint64_t offset = fields_.file_bytes + sums.before[0];
    fields_.file_bytes += sums.total[0];
    for (StoredPiece& piece : round) piece.offset += offset;
    unless_failed([&] {
      if (bytes.empty()) return;
      part_.declare_own(offset, bytes.size());
      part_.file().write(offset, bytes);
      part_.file().start_sync(offset, bytes.size());
    });
  }
  if (failure) fail(*failure);
}

void CheckpointWriter::write_index() const {
  const File& file = index_file().file();
  file.write(rows_offset_, rows_);
  if (comm_.rank() != 0) return;
  file.write(header_bytes, std::as_bytes(std::span(json_)));
  write_trees(file, catalogue_, *layout_, fields_.id);
  if (fields_.parts == 0) return;
  Format2Fields own = fields_;
  own.part = 0;
  own.file_bytes = layout_->row_offset(fields_.writers);
  const AnyHeader header = header_with(own);
  file.write(0, std::as_bytes(std::span(&header, 1)));
}

void CheckpointWriter::commit() {
  // Where there are no locks, another job may have taken a whole save for a killed job's.
  const bool is_in_place =
      replacement_ &&
      (fields_.parts > 0 ? folders_.front() : part_.file()).is_at(replacement_->destination());
  comm_.run_collectively([&] {
    part_.close();
    if (fields_.parts > 0 && !rows_.empty()) index_.close();
  });
  comm_.run_collectively([&] {
    if (replacement_) replacement_->commit(Sync::yes, is_in_place);
    replacement_.reset();
  });
}

void CheckpointWriter::abandon() {
  if (replacement_) replacement_->abandon();
}

void write_checkpoint(const Communicator& comm, const SaveTarget& target, const Checkpoint& format,
                      DataProvider& provider) {
  CheckpointWriter writer(comm, target, format, provider, Timing::foreground);
  comm.run_collectively([&] { writer.write(provider); });
  writer.commit();
}

void write_file(const Communicator& comm, const fs::path& path, const Checkpoint& format,
                DataProvider& provider) {
  write_checkpoint(comm, {path}, format, provider);
}

}  // namespace haloark::detail
