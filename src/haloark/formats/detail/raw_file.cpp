#include "haloark/formats/detail/raw_file.hpp"

#include <regex>

#include "haloark/core/detail/fail.hpp"
#include "haloark/formats/detail/sieving.hpp"
#include "haloark/io/detail/mpi_info.hpp"

namespace haloark::detail {

std::optional<RawName> parse_raw_name(const std::filesystem::path& path) {
  static const std::regex form(R"(([uv]?)-(\d{1,9})x(\d{1,9})-(\d{1,9})x(\d{1,9})-\d+\.bin$)");
  const std::string name = path.filename();
  std::smatch parts;
  if (!std::regex_search(name, parts, form)) return std::nullopt;
  return RawName{parts[1],
                 {std::stoll(parts[2]), std::stoll(parts[3])},
                 {std::stoll(parts[4]), std::stoll(parts[5])}};
}

RawGeometry::RawGeometry(const Entry& entry, RawLayout layout,
                         const std::vector<std::int64_t>& tile)
    : cells_(entry.box().hi), tile_(cells_), element_bytes_(entry.element.bytes()) {
  if (entry.box().empty()) fail("a raw file cannot hold ", entry.summary());
  if (layout == RawLayout::canonical) return;
  if (tile.empty()) fail("the log layout needs the size of a tile");
  bool divides = std::ssize(tile) == entry.axes();
  for (int axis = 0; divides && axis < entry.axes(); ++axis) {
    tile_[axis] = tile[axis];
    divides = tile[axis] > 0 && cells_[axis] % tile[axis] == 0;
  }
  if (!divides) {
    fail("the log layout needs equal tiles, and those of ",
         shape_text(tile, static_cast<int>(tile.size())), " cells do not make up ",
         entry.summary());
  }
}

void RawGeometry::cut(const Box3& box, std::int64_t most_bytes, std::vector<Tile>& slabs) const {
  if (box.empty()) return;
  const Index3 one{1, 1, 1};
  for_each_index({box.lo / tile_, (box.hi - one) / tile_ + one}, [&](const Index3& tile) {
    for_each_slab({intersection(box, {tile * tile_, (tile + one) * tile_}), first_fastest},
                  most_bytes / element_bytes_, [&](const Tile& slab) { slabs.push_back(slab); });
  });
}

std::int64_t RawGeometry::offset_of(const Index3& cell) const {
  const auto number = [](const Index3& at, const Index3& size) {
    return (at[2] * size[1] + at[1]) * size[0] + at[0];
  };
  return element_bytes_ * (number(cell / tile_, cells_ / tile_) * Box3{{}, tile_}.size() +
                           number(cell - corner_of_tile(cell), tile_));
}

void RawGeometry::for_each_run(
    const Box3& slab, const std::function<void(std::int64_t offset, int bytes)>& visit) const {
  std::int64_t run = 1;
  for (int axis = 0; axis < 3; ++axis) {
    run *= slab.extent(axis);
    if (slab.extent(axis) != tile_[axis]) break;
  }
  for_each_slab({slab, first_fastest}, run, [&](const Tile& part) {
    visit(offset_of(part.box.lo), static_cast<int>(run * element_bytes_));
  });
}

RawFile::RawFile(const Communicator& comm, const MpiFileName& path, std::filesystem::path name,
                 File::Mode mode, const Raw& format, const RawGeometry& geometry)
    : name_(std::move(name)),
      mode_(mode),
      collective_(format.collective),
      sync_(format.sync),
      geometry_(geometry) {
  const MpiInfo info(format.hints);
  check(MPI_File_open(collective_ ? comm.handle() : MPI_COMM_SELF, path.c_str(),
                      mode == File::Mode::write ? MPI_MODE_WRONLY : MPI_MODE_RDONLY, info.handle(),
                      &file_));
  MPI_File_set_errhandler(file_, MPI_ERRORS_RETURN);
}

RawFile::~RawFile() {
  if (file_ != MPI_FILE_NULL && mpi_running()) MPI_File_close(&file_);
}

void RawFile::check(int code, const MPI_Status* status, std::int64_t bytes) const {
  const char* const verb = mode_ == File::Mode::write ? "write" : "read";
  if (const auto cause = failure_of([&] { check_mpi(code, "MPI-IO"); })) {
    fail("cannot ", verb, ' ', name_, ": ", cause->substr(0, cause->find('\n')));
  }
  // Some failures show only in the count.
  int moved = 0;
  if (status != nullptr) MPI_Get_count(status, MPI_BYTE, &moved);
  if (bytes > 0 && moved != bytes) {
    fail("cannot ", verb, ' ', name_, ": MPI-IO moved ", moved, " of ", bytes, " bytes");
  }
}

void RawFile::move(const Box3& slab, std::byte* bytes) {
  if (collective_) return move_collectively(slab, bytes);
  // One call for each contiguous run. With a view, MPI might rewrite the gaps between them.
  geometry_.for_each_run(slab, [&](std::int64_t offset, int size) {
    MPI_Status status;
    check(mode_ == File::Mode::write
              ? MPI_File_write_at(file_, offset, bytes, size, MPI_BYTE, &status)
              : MPI_File_read_at(file_, offset, bytes, size, MPI_BYTE, &status),
          &status, size);
    bytes += size;
  });
}

void RawFile::move_collectively(const Box3& slab, std::byte* bytes) {
  const std::int64_t element = geometry_.element_bytes();
  const Index3& tile = geometry_.tile();
  const Index3 extents = slab.empty() ? Index3{1, 1, 1} : slab.hi - slab.lo;
  MPI_Datatype plane = MPI_DATATYPE_NULL;
  MPI_Datatype view = MPI_DATATYPE_NULL;
  MPI_Type_create_hvector(static_cast<int>(extents[1]), static_cast<int>(extents[0] * element),
                          tile[0] * element, MPI_BYTE, &plane);
  MPI_Type_create_hvector(static_cast<int>(extents[2]), 1, tile[0] * tile[1] * element, plane,
                          &view);
  MPI_Type_commit(&view);
  const int viewed = MPI_File_set_view(file_, slab.empty() ? 0 : geometry_.offset_of(slab.lo),
                                       MPI_BYTE, view, "native", MPI_INFO_NULL);
  // A rank whose view has failed still takes part.
  const int size = viewed == MPI_SUCCESS ? static_cast<int>(slab.size() * element) : 0;
  MPI_Status status;
  const int moved = mode_ == File::Mode::write
                        ? MPI_File_write_at_all(file_, 0, bytes, size, MPI_BYTE, &status)
                        : MPI_File_read_at_all(file_, 0, bytes, size, MPI_BYTE, &status);
  MPI_Type_free(&view);
  MPI_Type_free(&plane);
  check(viewed);
  check(moved, size > 0 ? &status : nullptr, size);
}

void RawFile::close() {
  const int synced = mode_ == File::Mode::write && sync_ ? MPI_File_sync(file_) : MPI_SUCCESS;
  const int closed = MPI_File_close(&file_);
  file_ = MPI_FILE_NULL;
  check(synced);
  check(closed);
}

}  // namespace haloark::detail
