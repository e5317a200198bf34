#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "haloark/io/detail/entry.hpp"
#include "haloark/io/detail/numbers.hpp"
#include "haloark/io/detail/writer_ranges.hpp"

namespace haloark::detail {

/// Takes the tiles of a record as they are read.
struct TileSink {
  /// Small enough that a tile is still in cache when it is summed and unpacked.
  static constexpr std::int64_t cached_bytes = 512 << 10;

  /// Gives host memory for a tile's bytes.
  std::function<std::byte*(const Tile&)> place;
  /// Is called once the bytes are in their place.
  VisitTile take;
  std::int64_t tile_bytes = cached_bytes;
  /// The rows of the caller's own memory that take a tile's bytes in turn, if it has such. A reader
  /// that fills those calls neither `place` nor `take`.
  std::function<std::vector<std::span<std::byte>>(const Tile&)> rows{};
};

/// The other types of number that a record may be loaded as.
enum class Converts : std::uint8_t {
  never,
  widening,  // those that hold all the values of its own
  checked,   // any, but an integer must keep its value
  rounding
};

/// An open file, as every format presents one. Only opening it is collective.
class FileReader {
 public:
  explicit FileReader(std::filesystem::path path) : path_(std::move(path)) {}
  FileReader(const FileReader&) = delete;
  FileReader& operator=(const FileReader&) = delete;
  virtual ~FileReader() = default;

  const std::filesystem::path& path() const { return path_; }
  const Catalogue& catalogue() const { return catalogue_; }
  const Entry& entry(std::size_t record) const { return catalogue_.entries[record]; }

  std::optional<std::size_t> find(const std::string& name) const;
  /// Throws if there is none, saying what there is.
  std::size_t record_named(const std::string& name) const;

  /// These add to the catalogue what opening has left out: all of it, or what may be `wanted`.
  virtual void list_all() {}
  virtual void look_for(const Entry& /*wanted*/) {}

  /// Throws unless the file has all of the boxes.
  virtual void check_stored(std::size_t /*record*/, std::span<const Box3> /*wanted*/) {}
  /// Hands over disjoint tiles that cover the wanted boxes, and may reach beyond them.
  virtual void read(std::size_t record, std::span<const Box3> wanted, const TileSink& sink) = 0;

  /// Gives each writer's range of a record that `is_ranged`.
  virtual WriterRanges ranges(std::size_t record) const {
    return WriterRanges({0, entry(record).box().size()});
  }

  /// The file's name for what a caller asks for.
  virtual std::string stored_name(const Entry& wanted) const { return wanted.name; }
  virtual Converts converts() const { return Converts::rounding; }
  /// Rounding carries no number of the record out of this.
  virtual Interval bounds(std::size_t /*record*/) const { return {}; }
  /// Whether `read` is collective.
  virtual bool reads_collectively() const { return false; }
  /// Whether a small box costs no more than its size.
  virtual bool reads_any_box() const { return true; }

  /// The bytes of one element of every record, if the file keeps them side by side, and otherwise
  /// 0.
  virtual std::int64_t interleaved_bytes() const { return 0; }

  /// Fills the dense bytes of `tile`.
  void read_into(std::size_t record, const Tile& tile, std::byte* bytes);

  /// Hears of the bytes of records that `read_into` or a verification has got through.
  std::function<void(std::int64_t)> on_progress = [](std::int64_t /*bytes*/) {};

 protected:
  /// A `read` for formats that can fetch any tile in the record's own order.
  void read_by_slabs(std::size_t record, std::span<const Box3> wanted, const TileSink& sink,
                     const std::function<void(const Tile&, std::byte*)>& fetch) const;

  /// Fills in what the format has found.
  Catalogue& listing() {
    records_.clear();
    return catalogue_;
  }
  /// Throws for a box of a field with gaps, of which these points were not saved.
  [[noreturn]] void refuse_gap(std::size_t record, const Box3& box, const Box3& missing) const;

 private:
  std::filesystem::path path_;
  Catalogue catalogue_;
  mutable std::map<std::string_view, std::size_t> records_;  // by name, made when first needed
};

}  // namespace haloark::detail
