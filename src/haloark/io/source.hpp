#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "haloark/io/entry.hpp"
#include "haloark/io/numbers.hpp"

namespace haloark::detail {

/// Takes the tiles of a record as they are read.
class Receiver {
 public:
  /// Small enough that a tile is still in cache when it is summed and unpacked.
  static constexpr std::int64_t cached_bytes = 512 << 10;

  virtual std::int64_t tile_bytes() const { return cached_bytes; }
  /// Host memory for the tile's bytes.
  virtual std::byte* place(const Tile& tile) = 0;
  /// The bytes are in their place.
  virtual void take(const Tile& tile) = 0;

 protected:
  ~Receiver() = default;
};

/// Which writer has which range of a record.
struct Division {
  std::vector<std::int64_t> starts;  // one for each writer, and then the end
  std::vector<Box3> boxes{};         // the writers' cells, if the file tells

  int writers() const { return static_cast<int>(starts.size()) - 1; }
  Box3 range(int writer) const {
    return range_box(starts[writer], starts[writer + 1] - starts[writer]);
  }
};

/// An open file, as every format presents one. Only opening it is collective.
class Source {
 public:
  explicit Source(std::filesystem::path path) : path_(std::move(path)) {}
  Source(const Source&) = delete;
  Source& operator=(const Source&) = delete;
  virtual ~Source() = default;

  const std::filesystem::path& path() const { return path_; }
  const Catalogue& catalogue() const { return catalogue_; }
  const Entry& entry(std::size_t record) const { return catalogue_.entries[record]; }

  std::optional<std::size_t> find(const std::string& name) const;
  /// Throws if there is none, saying what there is.
  std::size_t record_named(const std::string& name) const;

  /// Hands over disjoint tiles that cover the wanted boxes, and may reach beyond them.
  virtual void read(std::size_t record, std::span<const Box3> wanted, Receiver& receiver) = 0;

  /// For a record that `is_ranged`.
  virtual Division division(std::size_t record) const { return {{0, entry(record).box().size()}}; }

  /// The file's name for what a caller asks for.
  virtual std::string stored_name(const Entry& wanted) const { return wanted.name; }
  /// Whether a record may be loaded as another type of number.
  virtual bool converts() const { return true; }
  /// Rounding carries no number of the record out of this.
  virtual Interval bounds(std::size_t /*record*/) const { return {}; }
  /// Whether `read` is collective.
  virtual bool reads_together() const { return false; }
  /// Whether a small box costs no more than its size.
  virtual bool reads_any_box() const { return true; }

  /// The bytes of one element of every record, if the file keeps them side by side, and otherwise
  /// 0.
  virtual std::int64_t interleaved_bytes() const { return 0; }

  /// Fills the dense bytes of `tile`.
  void read_into(std::size_t record, const Tile& tile, std::byte* bytes);

 protected:
  /// A `read` for formats that can fetch any tile in the record's own order.
  void read_by_slabs(std::size_t record, std::span<const Box3> wanted, Receiver& receiver,
                     const std::function<void(const Tile&, std::byte*)>& fetch) const;

  /// Fills in what the format has found.
  Catalogue& listing() { return catalogue_; }

 private:
  std::filesystem::path path_;
  Catalogue catalogue_;
  mutable std::map<std::string_view, std::size_t> records_;  // by name, made when first needed
};

}  // namespace haloark::detail
