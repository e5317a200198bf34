#include <algorithm>
#include <cmath>
#include <cstring>
#include <ctime>
#include <iomanip>
#include <limits>

#include "haloark/comm/detail/sums.hpp"
#include "haloark/core/detail/checksum.hpp"
#include "haloark/core/detail/fail.hpp"
#include "haloark/formats/detail/container.hpp"
#include "haloark/formats/detail/openpmd_append.hpp"
#include "haloark/formats/detail/openpmd_layout.hpp"
#include "haloark/formats/detail/openpmd_names.hpp"
#include "haloark/io/detail/data_provider.hpp"

namespace haloark::detail {
namespace {

constexpr Wide infinity = std::numeric_limits<Wide>::infinity();

std::string date_now() {
  const std::time_t now = std::time(nullptr);
  std::tm parts{};
  return concat(std::put_time(gmtime_r(&now, &parts), "%F %T +0000"));
}

/// For each writer, the negative of its least finite number and then its greatest.
using Bounds = std::vector<Wide>;

void widen(Bounds& bounds, int writer, const ElementType& type, std::span<const std::byte> bytes) {
  with_scalar(type, [&]<class T>(T number) {
    T least = std::numeric_limits<T>::max();
    T greatest = std::numeric_limits<T>::lowest();
    for (std::size_t at = 0; at < bytes.size(); at += sizeof(T)) {
      std::memcpy(&number, &bytes[at], sizeof(T));
      if (!std::isfinite(static_cast<double>(number))) continue;
      least = std::min(least, number);
      greatest = std::max(greatest, number);
    }
    if (least > greatest) return;
    bounds[2 * writer] = std::max(bounds[2 * writer], -static_cast<Wide>(least));
    bounds[2 * writer + 1] = std::max<Wide>(bounds[2 * writer + 1], greatest);
  });
}

class OpenPmdWriter {
 public:
  OpenPmdWriter(const Communicator& comm, const OpenPmdLayout& layout, DataProvider& provider,
                ContainerWriter& output)
      : comm_(comm), layout_(layout), provider_(provider), output_(output) {}

  void write() {
    for (const auto& [path, species] : layout_.species) {
      for (const auto& [name, axis] : species.axes) {
        for (const std::string& component : {axis.position, axis.offset}) start_bounds(component);
      }
    }
    for (const OpenPmdLayout::Array& array : layout_.arrays) write(array);
    for (const auto& [path, slab] : layout_.paddings) write_zeros(path, slab);
    for (const auto& [path, list] : layout_.lists) output_.write_list(path, list);
    for (const auto& [path, record] : layout_.writer_ranges)
      output_.write_list(path, writer_starts(comm_, provider_, record));
    for (const auto& [path, species] : layout_.species)
      write_patches(path + "/particlePatches", species);
    output_.commit();
  }

 private:
  void start_bounds(const std::string& path) {
    const Node& node = *layout_.tree.find(path);
    Bounds& bounds = bounds_[path];
    const Wide constant = node.number("value", 0);
    for (int writer = 0; writer < provider_.catalogue.writers; ++writer) {
      bounds.insert(bounds.end(),
                    {node.shape ? -infinity : -constant, node.shape ? -infinity : constant});
    }
  }

  void write(const OpenPmdLayout::Array& array) {
    const Entry& entry = provider_.catalogue.entries[array.record];
    const std::int64_t bytes_each = array.component == DataProvider::all_components
                                        ? entry.element.bytes()
                                        : entry.element.scalar_bytes;
    std::vector<DataProvider::Part> slabs;
    for (const DataProvider::Part& part : provider_.parts[array.record]) {
      for_each_slab({part.tile.box, entry.order}, round_bytes / bytes_each,
                    [&](const Tile& tile) { slabs.push_back({part.writer, tile}); });
    }
    const auto bounds = bounds_.find(array.path);
    output_.write(array.path, slabs.size(), [&](std::size_t number) {
      const auto& [writer, tile] = slabs[number];
      const std::span<const std::byte> bytes =
          provider_.fetch(array.record, tile, array.component, nullptr);
      if (bounds != bounds_.end()) widen(bounds->second, writer, entry.element, bytes);
      return std::pair(entry.is_value() ? Slab{{tile.box.lo[0] * bytes_each}, {std::ssize(bytes)}}
                                        : slab_of(entry, tile.box),
                       bytes.data());
    });
  }

  /// The ranks share a layer's rows.
  void write_zeros(const std::string& path, const Slab& layer) {
    Box3 box{{}, {1, 1, 1}};
    for (int axis = 0; axis < std::ssize(layer.start); ++axis)
      box = with_range(box, axis, layer.start[axis], layer.start[axis] + layer.count[axis]);
    const std::int64_t element_bytes = layout_.tree.find(path)->type.bytes();
    std::vector<Box3> own;
    std::int64_t number = 0;
    for_each_slab({box}, round_bytes / element_bytes, [&](const Tile& tile) {
      if (number++ % comm_.size() == comm_.rank()) own.push_back(tile.box);
    });
    std::vector<std::byte> zeros;
    output_.write(path, own.size(), [&](std::size_t i) {
      zeros.resize(own[i].size() * element_bytes);
      return std::pair(slab_of({.name = path, .shape = layer.count}, own[i]), zeros.data());
    });
  }

  /// A patch is a half-open box around its writer's particles, wherever they are.
  void write_patches(const std::string& path, const OpenPmdLayout::Species& species) {
    const std::vector<std::int64_t> starts = writer_starts(comm_, provider_, species.record);
    const std::size_t patches = starts.size() - 1;
    std::vector<std::uint64_t> counts(patches);
    for (std::size_t i = 0; i < patches; ++i) counts[i] = starts[i + 1] - starts[i];
    output_.write_list(path + "/numParticles", counts);
    output_.write_list(path + "/numParticlesOffset",
                       std::vector<std::uint64_t>(starts.begin(), starts.end() - 1));

    for (const auto& [name, axis] : species.axes) {
      Bounds& positions = bounds_[axis.position];
      Bounds& offsets = bounds_[axis.offset];
      reduce(comm_, positions, MPI_MAX);
      reduce(comm_, offsets, MPI_MAX);
      std::vector<double> corners(patches);
      std::vector<double> extents(patches);
      for (std::size_t i = 0; i < patches; ++i) {
        const Wide least = -(positions[2 * i] + axis.offset_factor * offsets[2 * i]);
        const Wide greatest = positions[2 * i + 1] + axis.offset_factor * offsets[2 * i + 1];
        if (counts[i] == 0 || !(least <= greatest)) continue;
        // The margin allows for readers that round differently when they add the offsets.
        const Wide margin =
            std::max({std::abs(least), std::abs(greatest), Wide{1e-290}}) * 0x1p-48L;
        corners[i] = static_cast<double>(least - margin);
        extents[i] = static_cast<double>(greatest - least + 2 * margin);
      }
      output_.write_list(concat(path, "/offset/", name), corners);
      output_.write_list(concat(path, "/extent/", name), extents);
    }
  }

  const Communicator& comm_;
  const OpenPmdLayout& layout_;
  DataProvider& provider_;
  ContainerWriter& output_;
  std::map<std::string, Bounds> bounds_;  // of the positions and their offsets, by path
};

}  // namespace

void write_file(const Communicator& comm, const std::filesystem::path& path, const OpenPmd& format,
                DataProvider& provider) {
  const std::string extension = path.extension();
  const auto failure = failure_of([&] {
    if (extension != ".h5" && extension != ".bp" && extension != ".bp4" && extension != ".bp5") {
      fail("cannot save ", path, " as openPMD: the name must end in .h5, .bp, .bp4 or .bp5");
    }
  });
  comm.agree(failure,
             fingerprint(checksum(path.native()), format.iteration.value_or(0), format.append,
                         format.variable_based),
             "the path, the iteration or the kind of series to save");

  const EarlierFile earlier(comm, path, format.append && !is_pattern(path));
  OpenPmd chosen = format;
  chosen.variable_based |= is_variable_based(comm, earlier);
  std::unique_ptr<OpenPmdLayout> layout;
  comm.run_collectively([&] {
    layout = std::make_unique<OpenPmdLayout>(provider.catalogue, chosen, path, date_now());
    if (comm.rank() != 0) return;
    fit_to_series(*layout, earlier);
    if (format.append && is_pattern(path) &&
        std::filesystem::exists(path_for(path, layout->iteration)))
      fail("cannot append to ", path, ": it has iteration ", layout->iteration, " already");
  });

  const std::filesystem::path file = path_for(path, layout->iteration);
  const std::unique_ptr<ContainerWriter> output =
      extension == ".h5" ? create_hdf5(comm, file, layout->tree, format.hints, earlier.writing())
                         : create_adios(comm, file, layout->tree, "/", earlier.writing());
  OpenPmdWriter(comm, *layout, provider, *output).write();
}

}  // namespace haloark::detail
