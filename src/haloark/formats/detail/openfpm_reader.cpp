#include <algorithm>
#include <tuple>

#include "haloark/comm/detail/collectives.hpp"
#include "haloark/core/detail/box_tree.hpp"
#include "haloark/formats/detail/container.hpp"
#include "haloark/formats/detail/openfpm_block.hpp"
#include "haloark/formats/openfpm.hpp"
#include "haloark/io/detail/corrupt_file.hpp"
#include "haloark/io/detail/file_reader.hpp"
#include "haloark/plan/detail/tiling.hpp"

namespace haloark::detail {
namespace {

class OpenFpmReader final : public FileReader {
 public:
  OpenFpmReader(const Communicator& comm, const std::filesystem::path& path, const OpenFpm& format)
      : FileReader(path) {
    std::vector<StructArray> own;
    read_collectively(comm, [&] {
      container_ = open_container(path);
      find_blocks();
      take_types(format);
      const auto writers = static_cast<std::int64_t>(catalogue().writers);
      for (std::int64_t writer = share_start(writers, comm.size(), comm.rank());
           writer < share_start(writers, comm.size(), comm.rank() + 1); ++writer) {
        parse(writer, format.dimension, own);
      }
    });
    arrays_ = gather_everywhere(comm, own);
    has_particles() ? list_particles() : list_fields(format.dimension);
    tree_ = {arrays_.size(), [this](std::size_t i) { return arrays_[i].own; }};
  }

  std::string stored_name(const Entry& wanted) const override { return wanted.attribute_name(); }

  /// The loader's windows follow the order of a record's axes, which for a grid is not the file's.
  std::int64_t interleaved_bytes() const override { return has_particles() ? struct_.bytes : 0; }

  WriterRanges ranges(std::size_t /*record*/) const override {
    std::vector<std::int64_t> starts{0};
    for (const StructArray& block : arrays_) starts.push_back(block.own.hi[0]);
    return WriterRanges(std::move(starts));
  }

  void read(std::size_t record, std::span<const Box3> wanted, const TileSink& sink) override {
    const bool is_position = has_particles() && record == 0;
    const ElementType& element = entry(record).element;
    const std::int64_t stride = is_position ? element.bytes() : struct_.bytes;
    const std::int64_t member =
        is_position ? 0 : struct_.offsets[record - (has_particles() ? 1 : 0)];
    for (const Box3& box : wanted) {
      tree_.for_each_meeting(box, [&](std::size_t i) {
        StructArray array = arrays_[i];
        if (has_particles() && !is_position)
          array.offset += array.own.size() * position_.bytes() + 8;
        const Box3 common = intersection(box, array.own);
        // Whole rows of one plane lie together, ghosts and all.
        Box3 rows = common;
        if (rows.extent(1) > 1)
          std::tie(rows.lo[0], rows.hi[0]) = std::pair(array.stored.lo[0], array.stored.hi[0]);
        const std::int64_t most =
            std::min(sink.tile_bytes / stride, rows.extent(0) * rows.extent(1));
        for_each_slab({rows, first_fastest}, most, [&](const Tile& slab) {
          deliver(array, slab, {intersection(slab.box, common), first_fastest}, element, member,
                  stride, sink);
        });
      });
    }
  }

 private:
  bool has_particles() const { return dataset_ == "/vector_dist"; }

  void deliver(const StructArray& array, const Tile& slab, const Tile& tile,
               const ElementType& element, std::int64_t member, std::int64_t stride,
               const TileSink& sink) {
    if (tile.box.empty()) return;
    const Index3 at = slab.box.lo - array.stored.lo;
    const std::int64_t first =
        (at[2] * array.stored.extent(1) + at[1]) * array.stored.extent(0) + at[0];
    const std::int64_t offset = array.offset + first * stride;
    const auto bytes = static_cast<std::size_t>(slab.box.size() * stride);
    if (stride == element.bytes() && slab.box == tile.box) {
      read_bytes(offset, {sink.place(tile), bytes});
      return sink.take(tile);
    }
    if (std::exchange(structs_offset_, -1) != offset || structs_.size() != bytes) {
      structs_.resize(bytes);
      read_bytes(offset, structs_);
    }
    structs_offset_ = offset;
    StridedArray members =
        slab.array(structs_.data() + member, {.components = static_cast<std::uint32_t>(stride)});
    members.element = element;
    copy_on_host(tile.array(sink.place(tile), element),
                 within(members, shifted(tile.box, -slab.box.lo)));
    sink.take(tile);
  }

  void read_bytes(std::int64_t offset, std::span<std::byte> bytes) const {
    container_->read(dataset_, 0, {{offset}, {std::ssize(bytes)}}, bytes.data());
  }

  std::int64_t length_of(const Node* node, const std::string& name) const {
    const Shape shape = node != nullptr ? node->shape.value_or(Shape{}) : Shape{};
    require_sound(
        shape.size() == 1 && node->type.can_be_summed() && node->type.number != Number::floating,
        path(), name, " is missing, or is not a list of integers");
    return shape[0];
  }

  void find_blocks() {
    constexpr std::int64_t max_blocks = 1 << 22;
    const Tree tree = container_->tree();
    dataset_ = tree.find("/vector_dist") != nullptr ? "/vector_dist" : "/grid_dist";
    const Node* const data = tree.find(dataset_);
    if (data == nullptr) fail(path(), " is not OpenFPM's: it has no vector_dist or grid_dist");
    const std::int64_t bytes = length_of(data, dataset_);
    const Node* const metadata = tree.find("/metadata");
    const std::int64_t blocks = length_of(metadata, "/metadata");
    require_sound(data->type.bytes() == 1, path(), dataset_, " does not hold bytes");
    require_sound(blocks >= 1 && blocks <= max_blocks, path(), "/metadata lists ", blocks,
                  " blocks");

    std::vector<std::byte> stored(blocks * metadata->type.bytes());
    container_->read("/metadata", 0, {{0}, {blocks}}, stored.data());
    std::vector<Wide> sizes(blocks);
    read_numbers(metadata->type, stored.data(), metadata->type.bytes(), sizes);
    for (const Wide size : sizes) {
      require_sound(size >= 16 && size <= bytes - starts_.back(), path(), "/metadata gives block ",
                    starts_.size() - 1, " a length that does not fit in the ", bytes, " bytes of ",
                    dataset_);
      starts_.push_back(starts_.back() + static_cast<std::int64_t>(size));
    }
    require_sound(starts_.back() == bytes, path(), "/metadata adds up to ", starts_.back(),
                  " bytes, and ", dataset_, " has ", bytes);
    listing().writers = static_cast<int>(blocks);
  }

  void take_types(const OpenFpm& format) {
    if (has_particles() && format.position.empty()) {
      fail(path(),
           " is OpenFPM's, which does not tell its types: give the position's, like "
           "--position float32x3, and the properties', like --properties float32x3,float64");
    }
    if (!has_particles() &&
        (format.dimension < 1 || format.dimension > 3 || format.properties.empty())) {
      fail(path(),
           " is an OpenFPM grid, which does not tell its types: give its --dimension, from 1 to 3, "
           "and its --properties, like float32x3,float64");
    }
    if (has_particles()) position_ = type_named(format.position);
    for (const std::string& name : format.properties) properties_.push_back(type_named(name));
    struct_ = StructLayout(properties_);
    if (struct_.bytes > max_element_bytes)
      fail("the properties take more than ", max_element_bytes, " bytes");
  }

  void parse(std::int64_t writer, int dimension, std::vector<StructArray>& arrays) const {
    const std::int64_t start = starts_[writer];
    const BlockBytes block{starts_[writer + 1] - start,
                           [&](std::int64_t offset, std::span<std::byte> bytes) {
                             read_bytes(start + offset, bytes);
                           }};
    const auto cause = failure_of([&] {
      if (has_particles()) {
        const Box3 range =
            range_box(0, parse_particle_block(block, position_.bytes(), struct_.bytes));
        return arrays.push_back({start + 8, range, range});
      }
      for (StructArray patch : parse_grid_block(block, dimension, struct_.bytes)) {
        patch.offset += start;
        if (!patch.own.empty()) arrays.push_back(patch);
      }
    });
    if (!cause) return;
    const std::string where = concat("in block ", writer, " of ", dataset_, ", ", *cause);
    const auto has_elements = [](const StructArray& array) { return !array.own.empty(); };
    require_sound(std::ranges::none_of(arrays, has_elements), path(), where);  // the types did fit
    fail(path(), " is damaged, or has other types than were given: ", where);
  }

  void list_properties(Entry entry) {
    for (std::size_t i = 0; i < properties_.size(); ++i) {
      entry.name = concat("property", i);
      entry.element = properties_[i];
      listing().entries.push_back(entry);
    }
  }

  void list_particles() {
    std::int64_t total = 0;
    for (StructArray& block : arrays_) {
      block.stored = block.own = range_box(total, block.own.size());
      total += block.own.size();
    }
    listing().entries.push_back({"position", RecordKind::particles, position_, {total}});
    list_properties(entry(0));
  }

  void list_fields(int dimension) {
    Box3 whole;
    for (const StructArray& patch : arrays_) whole = hull(whole, patch.own);
    const Shape shape(whole.hi.begin(), whole.hi.begin() + dimension);
    require_sound(is_possible(shape, {.components = static_cast<std::uint32_t>(struct_.bytes)}),
                  path(), dataset_, " has an impossible size");
    Tiling tiling(whole);
    std::int64_t covered = 0;
    for (const StructArray& patch : arrays_) {
      tiling.add(patch.own);
      covered += patch.own.size();
    }
    if (covered < whole.size()) {
      fail(path(), " cannot be read: the patches of ", dataset_, " cover only part of its ",
           shape_text(shape, dimension), " cells");
    }
    require_sound(tiling.is_exact(), path(), "the patches of ", dataset_, " overlap");
    list_properties({"", RecordKind::field, {}, shape});
  }

  std::unique_ptr<ContainerReader> container_;
  std::string dataset_;
  std::vector<std::int64_t> starts_{0};  // of the blocks
  ElementType position_;
  std::vector<ElementType> properties_;
  StructLayout struct_{std::vector<ElementType>()};
  BoxTree<3> tree_;                  // of the arrays
  std::vector<StructArray> arrays_;  // the patches, or each block's positions
  std::vector<std::byte> structs_;   // the last that were read, for their other members
  std::int64_t structs_offset_ = -1;
};

}  // namespace

std::shared_ptr<FileReader> open_file(const Communicator& comm, const std::filesystem::path& path,
                                      const OpenFpm& format, std::span<const Record> /*wanted*/) {
  return std::make_shared<OpenFpmReader>(comm, path, format);
}

}  // namespace haloark::detail
