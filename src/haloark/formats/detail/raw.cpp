#include "haloark/comm/detail/collectives.hpp"
#include "haloark/core/detail/checksum.hpp"
#include "haloark/formats/detail/capacity.hpp"
#include "haloark/formats/detail/container.hpp"
#include "haloark/formats/detail/gathered_write.hpp"
#include "haloark/formats/detail/raw_file.hpp"
#include "haloark/formats/detail/rounds.hpp"
#include "haloark/io/detail/atomic_file.hpp"
#include "haloark/io/detail/corrupt_file.hpp"
#include "haloark/io/detail/data_provider.hpp"
#include "haloark/io/detail/file_reader.hpp"
#include "haloark/io/detail/mpi_info.hpp"

namespace haloark::detail {
namespace {

using Sizes = std::vector<std::int64_t>;

void agree_on(const Communicator& comm, const Raw& format) {
  comm.agree({},
             fingerprint(checksum(std::as_bytes(std::span(format.tile))), format.layout,
                         format.collective, format.sync),
             "the options of a raw file");
  comm.run_collectively([&] { const MpiInfo checked(format.hints); });
}

Sizes points_of(std::span<const Record> records) {
  for (const Record& record : records) {
    const auto* const field = std::get_if<FieldRecord>(&record.content());
    if (field == nullptr) continue;
    const Grid& grid = field->grid.impl()->grid();
    const Box3 all = grid.all_points(field->field.options().centring);
    return {all.hi.begin(), all.hi.begin() + grid.dimensions};
  }
  return {};
}

class RawReader final : public FileReader {
 public:
  RawReader(const Communicator& comm, const std::filesystem::path& path, Raw format,
            std::span<const Record> wanted)
      : FileReader(path),
        comm_(comm),
        format_(std::move(format)),
        geometry_(describe(wanted)),
        name_(path) {}

  std::string stored_name(const Entry& /*wanted*/) const override { return entry(0).name; }
  /// The type is only the caller's word, so another type in the View is more likely a mistake.
  Converts converts() const override { return Converts::never; }
  bool reads_collectively() const override { return format_.collective; }

  void read(std::size_t /*record*/, std::span<const Box3> wanted, const TileSink& sink) override {
    std::vector<Tile> slabs;
    for (const Box3& box : wanted) {
      geometry_.cut(box, format_.collective ? round_bytes : sink.tile_bytes, slabs);
    }
    RawFile file(comm_, name_, path(), File::Mode::read, format_, geometry_);
    const Tile* slab = nullptr;
    std::byte* bytes = nullptr;
    const auto prepare = [&](std::size_t number) {
      slab = &slabs[number];
      bytes = sink.place(*slab);
    };
    const auto move = [&](bool has_one) {
      file.move(has_one ? slab->box : Box3{}, bytes);
      if (has_one) sink.take(*slab);
    };
    in_rounds(format_.collective ? &comm_ : nullptr, slabs.size(), prepare, move);
  }

 private:
  RawGeometry describe(std::span<const Record> wanted) {
    const std::uint64_t bytes = File(path(), File::Mode::read, path()).size();
    const RawName name = parse_raw_name(path()).value_or(RawName{"", points_of(wanted), {}});
    const Entry& field = listing().entries.emplace_back(
        Entry{.name = name.field.empty() ? "field" : name.field,
              .kind = RecordKind::field,
              .element = type_named(format_.type),
              .shape = format_.cells.empty() ? name.cells : format_.cells,
              .order = first_fastest});
    if (field.axes() == 0) fail(path(), " does not tell its size: give its cells");
    if (field.axes() > 3 || !is_possible(field.shape, field.element)) {
      fail(path(), " cannot have ", shape_text(field.shape, field.axes()), " cells");
    }
    const std::uint64_t expected = field.box().size() * field.element.bytes();
    if (bytes != expected) {
      throw CorruptFile(concat(path(), bytes < expected ? " is cut short" : " is too long",
                               ": it has ", bytes, " bytes, and \"", field.name, "\", ",
                               field.summary(), ", takes ", expected));
    }
    try {
      return {field, format_.layout, format_.tile.empty() ? name.tile : format_.tile};
    } catch (const Error& error) {
      fail("cannot read ", path(), ": ", error.what());
    }
  }

  const Communicator& comm_;
  Raw format_;
  RawGeometry geometry_;
  MpiFileName name_;
};

}  // namespace

Sizes tile_to_write(const std::filesystem::path& path, const Raw& format,
                    const Catalogue& catalogue) {
  if (!format.tile.empty() || format.layout != RawLayout::log) return format.tile;
  if (const auto name = parse_raw_name(path)) return name->tile;
  const StoredGrid* const stored = catalogue.grid_of(catalogue.entries[0]);
  if (stored == nullptr) return {};
  const std::vector<Block> blocks = stored->partition().overlapping({{}, stored->grid.cells});
  const auto size_of = [](const Block& block) { return block.box.hi - block.box.lo; };
  const Index3 size = size_of(blocks.front());
  for (const Block& block : blocks) {
    if (size_of(block) != size)
      fail("the log layout needs blocks of one size, or the size of a tile");
  }
  return {size.begin(), size.begin() + stored->grid.dimensions};
}

std::shared_ptr<FileReader> open_file(const Communicator& comm, const std::filesystem::path& path,
                                      const Raw& format, std::span<const Record> wanted) {
  agree_on(comm, format);
  if (format.collective) comm.agree({}, checksum(path.native()), "the path of a collective load");
  std::shared_ptr<FileReader> reader;
  read_collectively(comm,
                    [&] { reader = std::make_shared<RawReader>(comm, path, format, wanted); });
  return reader;
}

void write_file(const Communicator& comm, const std::filesystem::path& path, const Raw& format,
                DataProvider& provider) {
  agree_on(comm, format);
  const std::vector<Entry>& entries = provider.catalogue.entries;
  if (entries.size() != 1) fail("a raw file holds one field, not ", entries.size(), " records");
  const Entry& field = entries.front();
  refuse_unfit(field, "a raw file", unfit_for_raw(field));
  if (format.type != Raw{}.type && type_named(format.type) != scalar_of(field.element)) {
    fail("cannot save ", field.summary(), " as ", format.type,
         ": a raw file takes its View's type");
  }
  const auto name = parse_raw_name(path);
  if (name && name->cells != field.shape) {
    fail("the name ", path.filename(), " gives another size than that of ", field.summary());
  }
  const RawGeometry geometry(field, format.layout, tile_to_write(path, format, provider.catalogue));
  std::vector<Tile> slabs;
  for (const DataProvider::Part& part : provider.parts.front())
    geometry.cut(part.tile.box, round_bytes, slabs);

  AtomicFile output(comm, path, format.hints);
  std::unique_ptr<MpiFileName> temporary;
  comm.run_collectively([&] {
    temporary = std::make_unique<MpiFileName>(output.temporary_path());
    // MPI-IO is vague about a full disk, or silent.
    if (comm.rank() == 0) output.file().reserve(field.box().size() * field.element.bytes());
  });
  const bool writes_on_first_rank = output.is_shared_by_nfs();
  std::unique_ptr<RawFile> file;
  comm.run_collectively([&] {
    if (writes_on_first_rank) return;
    file = std::make_unique<RawFile>(comm, *temporary, path, File::Mode::write, format, geometry);
  });
  Box3 slab;
  std::span<const std::byte> bytes;
  const auto prepare = [&](std::size_t number) {
    slab = slabs[number].box;
    bytes = provider.fetch(0, slabs[number], DataProvider::all_components, nullptr);
  };
  const auto write_runs = [&](const Box3& box, const std::byte* from) {
    geometry.for_each_run(box, [&](std::int64_t offset, int size) {
      output.file().write(offset, {from, static_cast<std::size_t>(size)});
      from += size;
    });
  };
  const auto move = [&](bool has_one) {
    if (writes_on_first_rank) {
      const std::vector<Box3> boxes = gather_on_first(comm, std::vector{slab});
      return write_on_first_rank(
          comm, bytes.first(has_one ? bytes.size() : 0),
          [&](int rank, const std::byte* from) { write_runs(boxes[rank], from); });
    }
    file->move(has_one ? slab : Box3{}, const_cast<std::byte*>(bytes.data()));
    if (format.sync) output.file().start_sync();
  };
  comm.run_collectively([&] {
    in_rounds(format.collective || writes_on_first_rank ? &comm : nullptr, slabs.size(), prepare,
              move);
  });
  if (file) comm.run_collectively([&] { file->close(); });
  output.commit(format.sync ? Sync::yes : Sync::no);
}

}  // namespace haloark::detail
