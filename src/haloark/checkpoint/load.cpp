#include <algorithm>
#include <map>

#include "haloark/checkpoint/checkpoint.hpp"
#include "haloark/checkpoint/conduit.hpp"
#include "haloark/checkpoint/format.hpp"
#include "haloark/core/checksum.hpp"
#include "haloark/core/fail.hpp"
#include "haloark/io/file.hpp"

namespace haloark {
namespace detail {
namespace {

std::string read_text(const File& file, std::uint64_t offset, std::uint64_t size) {
  std::string text(size, '\0');
  file.read(offset, std::as_writable_bytes(std::span(text)));
  return text;
}

/// Puts the file's name before what the decoder says of it.
template <class Decode>
auto decoded(const File& file, const Decode& decode) {
  try {
    return decode();
  } catch (const Error& error) {
    fail(file.name(), ' ', error.what());
  }
}

/// Only rank 0 reads the directory, to spare the file system. All check the header.
Directory read_directory(const Communicator& comm, const File& file) {
  FileHeader header;
  std::string bytes;
  const auto failure = failure_of([&] {
    const std::uint64_t size = file.size();
    const std::string start = read_text(file, 0, std::min<std::uint64_t>(size, sizeof header));
    header = decoded(file, [&] { return decode_header(start, size); });
    if (comm.rank() == 0) {
      bytes = read_text(file, header.directory_offset, size - header.directory_offset);
    }
  });
  comm.agree(failure, header.header_checksum, concat("what is in ", file.name()));
  comm.broadcast(bytes, 0);
  return decoded(file, [&] { return decode_directory(header, bytes); });
}

std::string names_in(const Directory& directory) {
  constexpr std::size_t most = 20;
  const std::size_t count = directory.entries.size();
  std::string names = count == 0 ? "none" : "";
  for (std::size_t i = 0; i < std::min(count, most); ++i) {
    names += concat(i > 0 ? ", \"" : "\"", directory.entries[i].name, '"');
  }
  return count > most ? concat(names, " and ", count - most, " more") : names;
}

/// Loads one rank's shares. Nothing changes before `read`.
class Loader {
 public:
  Loader(const Device& device, const Communicator& comm, const File& file)
      : device_(device), comm_(comm), file_(file), directory_(read_directory(comm, file)) {}

  void match(std::span<const Record> records) {
    std::map<std::string_view, std::size_t> record_named;
    for (std::size_t i = 0; i < directory_.entries.size(); ++i) {
      record_named.emplace(directory_.entries[i].name, i);
    }
    for (Share& share : shares_of(device_, comm_, records, Purpose::load)) {
      const auto found = record_named.find(share.entry.name);
      if (found == record_named.end()) {
        fail(file_.name(), " has no record \"", share.entry.name, "\"; it has ",
             names_in(directory_));
      }
      adopt(share, directory_.entries[found->second]);
      targets_.emplace(found->second, Target{std::move(share)});
    }
    choose_particles();
  }

  void read() {
    for (auto& [record, target] : targets_) make_room(target);
    Conduit conduit(device_);
    for (const StoredPiece& piece : directory_.pieces) {
      const auto found = targets_.find(piece.record);
      if (found != targets_.end()) read(piece, found->second, conduit);
    }
    for (const auto& [record, target] : targets_) {
      if (target.cells_read != target.share.size()) {
        fail(file_.name(), " is damaged: the record \"", target.share.entry.name, "\" has a gap");
      }
    }
  }

  /// Sets values and counts, once every rank has read all its pieces.
  void commit() const {
    for (const auto& [record, target] : targets_) {
      const Share& share = target.share;
      if (share.value != nullptr) share.value->assign(target.value_bytes);
      if (share.species != nullptr) share.species->set_count(share.size());
    }
  }

 private:
  struct Target {
    Share share;
    std::vector<std::byte> value_bytes{};
    std::int64_t cells_read = 0;
  };

  /// Only a field's shape is the caller's to give.
  void adopt(Share& share, const Entry& stored) const {
    const Entry& wanted = share.entry;
    const bool same_type = wanted.element == stored.element || wanted.element.components == 0;
    if (wanted.kind != stored.kind || !same_type || wanted.centring != stored.centring ||
        wanted.axes() != stored.axes() ||
        (wanted.kind == Kind::field && wanted.shape != stored.shape)) {
      fail("in ", file_.name(), ", \"", stored.name, "\" is ", stored.summary(), ", not ",
           wanted.summary());
    }
    share.entry = stored;
    if (share.value != nullptr) share.parts = {{stored.box()}};
  }

  void choose_particles() {
    std::map<const SpeciesRecord*, Box3> chosen;
    for (auto& [record, target] : targets_) {
      Share& share = target.share;
      if (share.species == nullptr) continue;
      const auto [first, count] = particles_for_this_rank(record);
      share.set_particles(first, count);
      if (const Box3& box = share.parts.front().box;
          chosen.emplace(share.species, box).first->second != box) {
        fail("in ", file_.name(), ", \"", share.entry.name,
             "\" was saved with another count than the other attributes");
      }
      if (static_cast<std::uint64_t>(count) > share.species->max_count) {
        fail("the count of \"", share.entry.name, "\" is ", count, ", too large for its variable");
      }
      share.attribute->check_room(share.attribute->describe(), count);
    }
  }

  std::pair<std::int64_t, std::int64_t> particles_for_this_rank(std::size_t record) const {
    if (directory_.writers != comm_.size()) {
      const std::int64_t total = directory_.entries[record].shape[0];
      const std::int64_t first = share_start(total, comm_.size(), comm_.rank());
      return {first, share_start(total, comm_.size(), comm_.rank() + 1) - first};
    }
    std::int64_t first = 0;
    std::int64_t count = 0;
    for (const StoredPiece& piece : directory_.pieces) {
      const auto writer = static_cast<int>(piece.writer);
      if (piece.record != record || writer > comm_.rank()) continue;
      (writer < comm_.rank() ? first : count) += piece.box.size();
    }
    return {first, count};
  }

  void make_room(Target& target) const {
    const Share& share = target.share;
    if (share.value != nullptr) {
      target.value_bytes.resize(share.size() * share.entry.element.bytes());
    } else if (share.species != nullptr && share.attribute->describe().extents[0] < share.size()) {
      share.attribute->grow(device_, {.rows = share.size()});
    }
  }

  void read(const StoredPiece& piece, Target& target, Conduit& conduit) const {
    const Share& share = target.share;
    std::int64_t wanted = 0;
    for (const Share::Part& part : share.parts) wanted += intersection(piece.box, part.box).size();
    if (wanted == 0) return;
    const std::span<std::byte> bytes =
        share.value != nullptr
            ? std::span(target.value_bytes)
                  .subspan(piece.box.lo[0] * share.entry.element.bytes(), piece.bytes)
            : conduit.inbox(piece.bytes);
    file_.read(piece.offset, bytes);
    if (checksum(bytes) != piece.checksum) {
      fail(file_.name(), " is damaged: the piece of \"", share.entry.name, "\" at byte ",
           piece.offset, " fails its checksum");
    }
    if (share.value == nullptr) conduit.unpack(share, piece);
    target.cells_read += wanted;
  }

  const Device& device_;
  const Communicator& comm_;
  const File& file_;
  Directory directory_;
  std::map<std::size_t, Target> targets_;  // by record number
};

}  // namespace
}  // namespace detail

void load(const Execution& exec, MPI_Comm comm, const std::filesystem::path& path,
          std::span<const Record> records) {
  using namespace detail;
  const Communicator ranks(comm);
  const Region region(exec.device(), Label::load);

  File file;
  ranks.together([&] { file = File(path, File::Mode::read, path); });
  Loader loader(exec.device(), ranks, file);
  ranks.together([&] { loader.match(records); });
  ranks.together([&] { loader.read(); });
  loader.commit();
}

}  // namespace haloark
