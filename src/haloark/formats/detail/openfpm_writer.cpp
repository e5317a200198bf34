#include <algorithm>
#include <climits>
#include <numeric>

#include "haloark/comm/detail/sums.hpp"
#include "haloark/core/detail/fail.hpp"
#include "haloark/formats/detail/capacity.hpp"
#include "haloark/formats/detail/container.hpp"
#include "haloark/formats/detail/openfpm_block.hpp"
#include "haloark/formats/openfpm.hpp"
#include "haloark/io/detail/data_provider.hpp"

namespace haloark::detail {
namespace {

/// Records that lie side by side in a struct.
struct Members {
  Members(const Catalogue& catalogue, std::vector<std::size_t> chosen)
      : records(std::move(chosen)), layout(types_of(catalogue, records)) {
    if (layout.bytes > max_element_bytes)
      fail("the properties take more than ", max_element_bytes, " bytes");
  }

  static std::vector<ElementType> types_of(const Catalogue& catalogue,
                                           const std::vector<std::size_t>& records) {
    std::vector<ElementType> types(records.size());
    std::ranges::transform(records, types.begin(),
                           [&](std::size_t record) { return catalogue.entries[record].element; });
    return types;
  }

  std::vector<std::size_t> records;
  StructLayout layout;
};

class OpenFpmWriter {
 public:
  OpenFpmWriter(const Communicator& comm, DataProvider& provider)
      : comm_(comm),
        provider_(provider),
        first_(provider.catalogue.entries.front()),
        positions_(provider.catalogue, openfpm_members(provider.catalogue, true)),
        properties_(provider.catalogue, openfpm_members(provider.catalogue, false)),
        sizes_(provider.catalogue.writers) {
    has_particles() ? plan_particles() : plan_grid();
  }

  void write(const std::filesystem::path& path, const Hints& hints) {
    // OpenFPM's own lengths of particle blocks overflow at 2 GiB.
    const bool is_narrow = has_particles() && std::ranges::max(sizes_) <= INT32_MAX;
    const std::string dataset = has_particles() ? "/vector_dist" : "/grid_dist";
    Tree tree;
    // OpenFPM reads it as char, whose sign differs between platforms, and HDF5 would clamp.
    tree[dataset] = {.shape = Shape{std::reduce(sizes_.begin(), sizes_.end())},
                     .type = element_type<char>()};
    tree["/metadata"] = {
        .shape = Shape{std::ssize(sizes_)},
        .type = is_narrow ? element_type<std::int32_t>() : element_type<std::int64_t>()};
    const std::unique_ptr<ContainerWriter> output = create_hdf5(comm_, path, tree, hints);
    if (is_narrow) {
      output->write_list("/metadata", std::vector<std::int32_t>(sizes_.begin(), sizes_.end()));
    } else {
      output->write_list("/metadata", sizes_);
    }
    output->write(dataset, ranges_.size(), [&](std::size_t number) {
      const std::span<const std::byte> bytes = bytes_of(ranges_[number]);
      return std::pair(Slab{{ranges_[number].offset}, {std::ssize(bytes)}}, bytes.data());
    });
    output->commit();
  }

 private:
  /// Some bytes of the dataset: counts, or a tile of structs.
  struct ByteRange {
    std::int64_t offset;
    std::vector<std::int64_t> numbers{};
    const Members* members = nullptr;
    Tile tile{};
  };

  bool has_particles() const { return first_.kind == RecordKind::particles; }

  /// Adds the ranges, and gives the offset after them.
  std::int64_t add_structs(std::int64_t offset, const Members& members, const Box3& box) {
    for_each_slab({box, first_fastest}, round_bytes / members.layout.bytes, [&](const Tile& tile) {
      ranges_.push_back({offset, {}, &members, tile});
      offset += tile.box.size() * members.layout.bytes;
    });
    return offset;
  }

  std::int64_t add_numbers(std::int64_t offset, std::vector<std::int64_t> numbers) {
    ranges_.push_back({offset, std::move(numbers)});
    return offset + 8 * std::ssize(ranges_.back().numbers);
  }

  std::vector<std::int64_t> block_starts() const {
    std::vector<std::int64_t> starts(sizes_.size());
    std::exclusive_scan(sizes_.begin(), sizes_.end(), starts.begin(), std::int64_t{0});
    return starts;
  }

  void plan_particles() {
    if (positions_.records.empty()) fail("OpenFPM needs an attribute named \"position\"");
    const std::vector<std::int64_t> firsts = writer_starts(comm_, provider_, 0);
    const auto count = [&](std::size_t writer) { return firsts[writer + 1] - firsts[writer]; };
    const std::int64_t position_bytes = positions_.layout.bytes;
    for (std::size_t writer = 0; writer < sizes_.size(); ++writer) {
      sizes_[writer] = 16 + count(writer) * (position_bytes + properties_.layout.bytes);
    }
    const std::vector<std::int64_t> starts = block_starts();
    const auto second_count = [&](std::size_t writer) {
      return starts[writer] + 8 + count(writer) * position_bytes;
    };
    for (std::size_t writer = comm_.rank(); writer < sizes_.size(); writer += comm_.size()) {
      add_numbers(starts[writer], {count(writer)});
      add_numbers(second_count(writer), {count(writer)});
    }
    for (const auto& [writer, tile] : provider_.parts.front()) {
      const std::int64_t before = tile.box.lo[0] - firsts[writer];
      add_structs(starts[writer] + 8 + before * position_bytes, positions_, tile.box);
      add_structs(second_count(writer) + 8 + before * properties_.layout.bytes, properties_,
                  tile.box);
    }
  }

  /// Each rank writes one block, with a patch for each of its parts.
  void plan_grid() {
    const std::vector<DataProvider::Part>& parts = provider_.parts.front();
    const int dimension = first_.axes();
    sizes_.assign(comm_.size(), 0);
    std::int64_t& size = sizes_[comm_.rank()] = 16;
    for (const DataProvider::Part& part : parts) {
      size += 8 * (dimension + descriptor_numbers(dimension)) +
              part.tile.box.size() * properties_.layout.bytes;
    }
    reduce(comm_, sizes_, MPI_SUM);

    std::int64_t offset = add_numbers(block_starts()[comm_.rank()], {std::ssize(parts)});
    std::vector<std::int64_t> descriptors{std::ssize(parts)};
    for (const DataProvider::Part& part : parts) {
      const Box3& box = part.tile.box;
      const Index3 extents = box.hi - box.lo;
      offset = add_numbers(offset, {extents.begin(), extents.begin() + dimension});
      offset = add_structs(offset, properties_, box);
      std::ranges::copy(descriptor_of(box, dimension), std::back_inserter(descriptors));
    }
    add_numbers(offset, std::move(descriptors));
  }

  std::span<const std::byte> bytes_of(const ByteRange& range) {
    if (range.members == nullptr) return std::as_bytes(std::span(range.numbers));
    const auto& [records, layout] = *range.members;
    const auto fetch = [&](std::size_t record) {
      return provider_.fetch(record, range.tile, DataProvider::all_components, nullptr);
    };
    if (records.size() == 1) return fetch(records.front());
    const Tile rows{range_box(0, range.tile.box.size())};
    structs_.assign(rows.box.size() * layout.bytes, std::byte{});  // so that padding is 0
    for (std::size_t i = 0; i < records.size(); ++i) {
      const StridedArray from =
          rows.array(fetch(records[i]).data(), provider_.catalogue.entries[records[i]].element);
      StridedArray to = from;
      to.data = structs_.data() + layout.offsets[i];
      to.strides[0] = layout.bytes;
      copy_on_host(to, from);
    }
    return structs_;
  }

  const Communicator& comm_;
  DataProvider& provider_;
  const Entry& first_;
  Members positions_;
  Members properties_;
  std::vector<std::int64_t> sizes_;  // of the blocks
  std::vector<ByteRange> ranges_;
  std::vector<std::byte> structs_;
};

}  // namespace

void write_file(const Communicator& comm, const std::filesystem::path& path, const OpenFpm& format,
                DataProvider& provider) {
  const std::vector<Entry>& entries = provider.catalogue.entries;
  if (entries.empty()) fail("an OpenFPM file needs a species or a field");
  for (const Entry& entry : entries) {
    refuse_unfit(entry, "OpenFPM", unfit_for_openfpm(entry, entries.front()));
  }
  OpenFpmWriter(comm, provider).write(path, format.hints);
}

}  // namespace haloark::detail
