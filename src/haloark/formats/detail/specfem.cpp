#include "haloark/formats/specfem.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "haloark/formats/detail/capacity.hpp"
#include "haloark/formats/detail/container.hpp"
#include "haloark/io/detail/corrupt_file.hpp"
#include "haloark/io/detail/data_provider.hpp"
#include "haloark/io/detail/file_reader.hpp"

namespace haloark::detail {
namespace {

/// A kernel is its writers' blocks, without the gaps between them. The small variables beside it
/// differ between generations, and the list of blocks does not.
class SpecfemReader final : public FileReader {
 public:
  explicit SpecfemReader(const std::filesystem::path& path)
      : FileReader(path), container_(open_container(path)) {
    const Tree tree = container_->tree();
    for (const auto& [name, node] : tree.nodes()) {
      const Node* const array = tree.find(name + "/array");
      if (!name.empty() && array != nullptr && array->shape) add(tree, name, *array, *array->shape);
    }
    if (kernels_.empty() && catalogue().passed_over.empty())
      fail(path, " holds no SPECFEM kernel: no variable is named NAME/array");
  }

  WriterRanges ranges(std::size_t record) const override {
    return WriterRanges(kernels_[record].starts);
  }

  void read(std::size_t record, std::span<const Box3> wanted, const TileSink& sink) override {
    const Kernel& kernel = kernels_[record];
    for (int writer = 0; writer < kernel.writers(); ++writer) {
      const Box3 block =
          range_box(kernel.starts[writer], kernel.starts[writer + 1] - kernel.starts[writer]);
      for (const Box3& box : wanted) {
        const Box3 common = intersection(box, block);
        read_by_slabs(record, {&common, 1}, sink, [&](const Tile& tile, std::byte* to) {
          container_->read(
              kernel.path, 0,
              {{kernel.offsets[writer] + tile.box.lo[0] - block.lo[0]}, {tile.box.size()}}, to);
        });
      }
    }
  }

 private:
  struct Kernel {
    std::string path;
    std::vector<std::int64_t> starts{0};
    std::vector<std::int64_t> offsets{};  // of the writers' blocks in the file's array

    int writers() const { return static_cast<int>(offsets.size()); }
  };

  void add(const Tree& tree, const std::string& name, const Node& array, const Shape& shape) {
    Kernel kernel{name + "/array"};
    require_sound(shape.size() == 1 && array.type.number != Number::opaque, path(), kernel.path,
                  " is not a list of numbers");
    std::vector<Slab> blocks = container_->blocks(kernel.path, 0);
    std::erase_if(blocks, [](const Slab& block) { return block.count == Shape{0}; });
    std::ranges::sort(blocks, {}, &Slab::start);
    // A writer that had nothing has no block, but it has a slot.
    const Node* const offsets = tree.find(name + "/offset");
    const auto slots =
        std::ssize(offsets != nullptr ? container_->blocks(name + "/offset", 0) : blocks);
    const std::int64_t stride = slots > std::ssize(blocks) ? shape[0] / slots : 0;
    const auto add_writer = [&](std::int64_t offset, std::int64_t count) {
      kernel.offsets.push_back(offset);
      kernel.starts.push_back(kernel.starts.back() + count);
    };
    std::int64_t end = 0;
    for (const auto& [start, count] : blocks) {
      require_sound(start.size() == 1 && count.size() == 1 && start[0] >= 0 && count[0] > 0, path(),
                    kernel.path, " has an impossible block");
      // SPECFEM's source derivatives do this, since each rank takes its own length for everyone's.
      if (start[0] < end || count[0] > shape[0] - start[0]) {
        listing().passed_over.insert(name.substr(1));
        return;
      }
      while (stride > 0 && kernel.writers() < std::min(start[0] / stride, slots)) add_writer(0, 0);
      add_writer(start[0], count[0]);
      end = start[0] + count[0];
    }
    while (kernel.writers() < std::max<std::int64_t>(slots, 1)) add_writer(0, 0);
    listing().writers = std::max(listing().writers, kernel.writers());
    listing().entries.push_back(
        {name.substr(1), RecordKind::array, array.type, {kernel.starts.back()}});
    kernels_.push_back(std::move(kernel));
  }

  std::unique_ptr<ContainerReader> container_;
  std::vector<Kernel> kernels_;
};

/// One kernel as SPECFEM lays it out with ADIOS2: a slot of one size for each writer.
struct Slots {
  Slots(const Communicator& comm, const DataProvider& provider, std::size_t record)
      : path(clean_path(provider.catalogue.entries[record].name)),
        ranges(writer_starts(comm, provider, record)) {
    for (int writer = 0; writer < ranges.writers(); ++writer) {
      size = std::max(size, ranges.range(writer).size());
    }
  }

  std::map<std::string, std::int64_t> small_variables(int writer) const {
    return {{path + "/local_dim", size},
            {path + "/global_dim", size * ranges.writers()},
            {path + "/offset", size * writer},
            {path + "/size", ranges.range(writer).size()}};
  }

  std::string path;
  WriterRanges ranges;
  std::int64_t size = 1;
};

/// An array with one number for each writer, which is how SPECFEM keeps a scalar with ADIOS2.
template <class Number>
void write_scalar(const Communicator& comm, ContainerWriter& output, const std::string& path,
                  int writers, const std::function<Number(int writer)>& number_of_writer) {
  const std::int64_t first = share_start(writers, comm.size(), comm.rank());
  const std::int64_t end = share_start(writers, comm.size(), comm.rank() + 1);
  Number number = 0;
  output.write(path, end - first, [&](std::size_t own) {
    const auto writer = static_cast<int>(first + own);
    number = number_of_writer(writer);
    return std::pair(Slab{{writer}, {1}}, reinterpret_cast<const std::byte*>(&number));
  });
}

void write_small_variables(const Communicator& comm, ContainerWriter& output, const Slots& slots) {
  for (const auto& variable : slots.small_variables(0)) {
    const std::string& name = variable.first;
    write_scalar<std::int64_t>(comm, output, name, slots.ranges.writers(),
                               [&](int writer) { return slots.small_variables(writer).at(name); });
  }
}

constexpr std::array element_count_paths{"/NSPEC", "/reg1/nspec"};

/// A writer's spectral elements in the crust and mantle. A kernel that names no region is taken to
/// be there.
std::int32_t elements_of(const std::vector<Slots>& kernels, int writer) {
  auto kernel = std::ranges::find_if(
      kernels, [](const Slots& slots) { return slots.path.ends_with("_crust_mantle"); });
  if (kernel == kernels.end()) {
    kernel = std::ranges::find_if(
        kernels, [](const Slots& slots) { return !slots.path.ends_with("_core"); });
  }
  if (kernel == kernels.end()) return 0;
  const std::int64_t values_each = 5 * 5 * 5 * (kernel->path.starts_with("/cijkl") ? 21 : 1);
  return static_cast<std::int32_t>(kernel->ranges.range(writer).size() / values_each);
}

/// Whether a range is dense in the caller's own host memory. A copy would always start at one
/// place.
bool lies_ready(DataProvider& provider, std::size_t record, const Box3& range) {
  const auto element = [&](std::int64_t row) {
    return provider.fetch(record, {range_box(range.lo[0] + row, 1)}, DataProvider::all_components,
                          nullptr);
  };
  if (range.size() < 2) return true;
  const std::span<const std::byte> first = element(0);
  return element(1).data() == first.data() + first.size();
}

/// Readers find a writer's values by its block, so that is handed to ADIOS whole.
void write_blocks(ContainerWriter& output, const Slots& slots, DataProvider& provider,
                  std::size_t record) {
  const std::int64_t element_bytes = provider.catalogue.entries[record].element.bytes();
  std::map<int, std::vector<Tile>> tiles;
  for (const auto& [writer, tile] : provider.parts[record]) tiles[writer].push_back(tile);
  std::vector<std::byte> joined;
  auto next = tiles.begin();
  output.write(slots.path + "/array", tiles.size(), [&](std::size_t /*number*/) {
    const auto& [writer, own] = *next++;
    const Slab slab{{slots.size * writer}, {slots.ranges.range(writer).size()}};
    if (own.size() == 1 && lies_ready(provider, record, own[0].box)) {
      return std::pair(
          slab, provider.fetch(record, own[0], DataProvider::all_components, nullptr).data());
    }
    joined.resize(slab.count[0] * element_bytes);
    for (std::byte* end = joined.data(); const Tile& tile : own) {
      for_each_slab(tile, round_bytes / element_bytes, [&](const Tile& piece) {
        end += provider.fetch(record, piece, DataProvider::all_components, end).size();
      });
    }
    return std::pair(slab, std::as_const(joined).data());
  });
}

}  // namespace

std::shared_ptr<FileReader> open_file(const Communicator& comm, const std::filesystem::path& path,
                                      const Specfem& /*format*/,
                                      std::span<const Record> /*wanted*/) {
  std::shared_ptr<FileReader> reader;
  read_collectively(comm, [&] { reader = std::make_shared<SpecfemReader>(path); });
  return reader;
}

void write_file(const Communicator& comm, const std::filesystem::path& path,
                const Specfem& /*format*/, DataProvider& provider) {
  Tree tree;
  std::vector<Slots> kernels;
  for (const Entry& entry : provider.catalogue.entries) {
    refuse_unfit(entry, "SPECFEM kernels", unfit_for_specfem(entry));
    const Slots& slots = kernels.emplace_back(comm, provider, kernels.size());
    if (slots.path.empty() || tree.find(slots.path + "/array") != nullptr) {
      fail("the name \"", entry.name, "\" cannot be told from another in ADIOS");
    }
    const int writers = slots.ranges.writers();
    tree[slots.path + "/array"] = {.shape = Shape{slots.size * writers}, .type = entry.element};
    for (const auto& [name, number] : slots.small_variables(0)) {
      tree[name] = {.shape = Shape{writers}, .type = element_type<std::int64_t>()};
    }
  }
  for (const char* name : element_count_paths) {
    tree[name] = {.shape = Shape{provider.catalogue.writers}, .type = element_type<std::int32_t>()};
  }
  const std::unique_ptr<ContainerWriter> output = create_adios(comm, path, tree, "");
  for (const char* name : element_count_paths) {
    write_scalar<std::int32_t>(comm, *output, name, provider.catalogue.writers,
                               [&](int writer) { return elements_of(kernels, writer); });
  }
  for (std::size_t record = 0; const Slots& slots : kernels) {
    write_small_variables(comm, *output, slots);
    write_blocks(*output, slots, provider, record++);
    // ADIOS forgets an array that has no block.
    if (slots.ranges.total() == 0) output->write_list(slots.path + "/array", Shape());
  }
  output->commit();
}

}  // namespace haloark::detail
