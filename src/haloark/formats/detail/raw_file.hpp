#pragma once

#include <mpi.h>

#include <cstddef>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "haloark/formats/raw.hpp"
#include "haloark/io/detail/entry.hpp"
#include "haloark/io/detail/file.hpp"
#include "haloark/io/detail/mpi_file_name.hpp"

namespace haloark::detail {

/// What a name like `o_v-32x24-16x8-000002.bin` tells.
struct RawName {
  std::string field;
  std::vector<std::int64_t> cells;
  std::vector<std::int64_t> tile;
};

std::optional<RawName> parse_raw_name(const std::filesystem::path& path);

/// The tile size: the one that is given, or in the file's name, or else the size of the blocks, if
/// they are alike.
std::vector<std::int64_t> tile_to_write(const std::filesystem::path& path, const Raw& format,
                                        const Catalogue& catalogue);

/// Where a raw file has each cell. The canonical layout is the log layout with one tile.
class RawGeometry {
 public:
  /// Throws unless tiles of that size, where they matter, make up the field.
  RawGeometry(const Entry& entry, RawLayout layout, const std::vector<std::int64_t>& tile);

  std::int64_t element_bytes() const { return element_bytes_; }
  const Index3& tile() const { return tile_; }

  /// Appends slabs of `box` that each lie in one tile.
  void cut(const Box3& box, std::int64_t most_bytes, std::vector<Tile>& slabs) const;
  Index3 corner_of_tile(const Index3& cell) const { return cell / tile_ * tile_; }
  std::int64_t offset_of(const Index3& cell) const;
  /// The parts of a slab that are contiguous in the file, in order.
  void for_each_run(const Box3& slab,
                    const std::function<void(std::int64_t offset, int bytes)>& visit) const;

 private:
  Index3 cells_;
  Index3 tile_;
  std::int64_t element_bytes_;
};

/// A raw file that is open in MPI-IO. Where it is collective, so is every call.
class RawFile {
 public:
  /// Messages call the file `name`.
  RawFile(const Communicator& comm, const MpiFileName& path, std::filesystem::path name,
          File::Mode mode, const Raw& format, const RawGeometry& geometry);
  RawFile(const RawFile&) = delete;
  RawFile& operator=(const RawFile&) = delete;
  ~RawFile();

  /// Reads or writes a slab from RawGeometry::cut. A rank with none left passes an empty one.
  void move(const Box3& slab, std::byte* bytes);
  /// Closes it. Where `sync` was asked for, a written file is synced first.
  void close();

 private:
  void move_collectively(const Box3& slab, std::byte* bytes);
  void check(int code, const MPI_Status* status = nullptr, std::int64_t bytes = 0) const;

  MPI_File file_ = MPI_FILE_NULL;
  std::filesystem::path name_;
  File::Mode mode_;
  bool collective_;
  bool sync_;
  RawGeometry geometry_;
};

}  // namespace haloark::detail
