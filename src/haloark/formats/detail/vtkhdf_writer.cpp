#include <cmath>
#include <cstring>
#include <numeric>

#include "haloark/comm/detail/collectives.hpp"
#include "haloark/comm/detail/sums.hpp"
#include "haloark/core/detail/checksum.hpp"
#include "haloark/core/detail/fail.hpp"
#include "haloark/formats/detail/earlier_file.hpp"
#include "haloark/formats/detail/vtkhdf_layout.hpp"
#include "haloark/formats/vtkhdf.hpp"
#include "haloark/io/detail/data_provider.hpp"

namespace haloark::detail {
namespace {

std::optional<double> time_of(const VtkHdf& format, const Catalogue& catalogue) {
  if (format.time) return format.time;
  for (const Entry& entry : catalogue.entries) {
    if (const auto seconds = entry.seconds()) return seconds;
  }
  return std::nullopt;
}

/// Collective. The ranks' parts of a level's first array are its boxes. They follow each other, and
/// so do their cells: this rank's come after `cells_before`.
VtkHdfLayout::LevelSize size_of(const Communicator& comm, const DataProvider& provider,
                                const VtkImage& level, std::int64_t& cells_before) {
  std::vector<std::int32_t> corners;
  std::int64_t cells = 0;
  const std::vector<std::size_t>& records = level.arrays.front().records;
  for (std::size_t part = 0; !records.empty() && part < provider.parts[records.front()].size();
       ++part) {
    const Box3& box = provider.parts[records.front()][part].tile.box;
    cells += box.size();
    corners.resize(corners.size() + 6);
    for (int axis = 0; axis < 3; ++axis) {
      const auto pair = corners.end() - 6 + 2 * std::int64_t{level.axes[axis]};
      pair[0] = static_cast<std::int32_t>(box.lo[axis]);
      pair[1] = static_cast<std::int32_t>(box.hi[axis] - 1);
    }
  }
  const Sums sums = sums_over_ranks(comm, {std::ssize(corners) / 6, cells});
  cells_before = sums.before[1];
  return {sums.total[0], sums.total[1], gather_on_first(comm, corners)};
}

class VtkHdfWriter {
 public:
  VtkHdfWriter(const VtkHdfLayout& layout, DataProvider& provider, ContainerWriter& output)
      : layout_(layout), provider_(provider), output_(output) {}

  void write_image(const std::string& path, const VtkImage& image) {
    for (const VtkArray& array : image.arrays) {
      write(data_path(path, array), array, [&](const Box3& box) {
        Slab slab{{0}, {1}};
        for (const int along : first_fastest) {
          if (image.last_point[along] == 0) continue;
          const auto axis =
              static_cast<int>(std::ranges::find(image.axes, along) - image.axes.begin());
          slab.start.push_back(box.lo[axis]);
          slab.count.push_back(box.extent(axis));
        }
        return slab;
      });
    }
  }

  void write_level(const std::string& path, const VtkImage& level, std::int64_t cells_before) {
    for (const VtkArray& array : level.arrays) {
      if (array.records.empty()) continue;
      std::int64_t next = cells_before;
      write(data_path(path, array), array, [&](const Box3& box) {
        return Slab{{std::exchange(next, next + box.size())}, {box.size()}};
      });
    }
  }

  void write_species(const std::string& path, const VtkSpecies& species, bool is_first_rank) {
    const auto rows = [](const Box3& box) { return Slab{{box.lo[0]}, {box.size()}}; };
    const std::vector<Tile> tiles = tiles_of(species.terms.front().record, 3 * sizeof(double));
    std::vector<double> points;
    output_.write(path + "/Points", tiles.size(), [&](std::size_t number) {
      const Box3& box = tiles[number].box;
      points.assign(3 * box.size(), 0);
      for (const VtkSpecies::Term& term : species.terms) add(term, tiles[number], points);
      return std::pair(Slab{{layout_.starts.at(path + "/Points") + box.lo[0], 0}, {box.size(), 3}},
                       std::as_bytes(std::span(points)).data());
    });
    const std::string offsets = path + "/Vertices/Offsets";
    std::vector<std::int64_t> numbers{0};
    output_.write(offsets, is_first_rank ? 1 : 0, [&](std::size_t /*number*/) {
      return std::pair(Slab{{0}, {1}}, std::as_bytes(std::span(numbers)).data());
    });
    output_.write(offsets, tiles.size(), [&](std::size_t number) {
      const Box3 ends = shifted(tiles[number].box, {1, 0, 0});
      numbers.resize(ends.size());
      std::iota(numbers.begin(), numbers.end(), ends.lo[0]);
      return std::pair(rows(ends), std::as_bytes(std::span(numbers)).data());
    });
    for (const VtkArray& array : species.arrays) write(data_path(path, array), array, rows);
  }

 private:
  std::vector<Tile> tiles_of(std::size_t record, std::int64_t element_bytes) const {
    std::vector<Tile> tiles;
    for (const DataProvider::Part& part : provider_.parts[record]) {
      for_each_slab({part.tile.box, first_fastest}, round_bytes / element_bytes,
                    [&](const Tile& tile) { tiles.push_back(tile); });
    }
    return tiles;
  }

  void add(const VtkSpecies::Term& term, const Tile& tile, std::vector<double>& points) {
    const std::span<const std::byte> bytes =
        provider_.fetch(term.record, tile, term.component, nullptr);
    with_scalar(provider_.catalogue.entries[term.record].element, [&](auto number) {
      for (std::size_t i = 0; i < points.size() / 3; ++i) {
        std::memcpy(&number, &bytes[i * sizeof number], sizeof number);
        points[3 * i + term.axis] += term.factor * static_cast<double>(number);
      }
    });
  }

  /// `place` is asked for each tile in turn, and counts from this step's first row.
  void write(const std::string& path, const VtkArray& array,
             const std::function<Slab(const Box3&)>& place) {
    const std::vector<Tile> tiles = tiles_of(array.records.front(), array.element.bytes());
    output_.write(path, tiles.size(), [&](std::size_t number) {
      Slab slab = place(tiles[number].box);
      slab.start.front() += layout_.starts.at(path);
      if (array.element.components > 1) {
        slab.start.push_back(0);
        slab.count.push_back(array.element.components);
      }
      if (!layout_.tree.find(path)->grows) {
        slab.start.erase(slab.start.begin());
        slab.count.erase(slab.count.begin());
      }
      return std::pair(slab, fetch(array, tiles[number]));
    });
  }

  const std::byte* fetch(const VtkArray& array, const Tile& tile) {
    if (array.records.size() == 1)
      return provider_.fetch(array.records.front(), tile, DataProvider::all_components, nullptr)
          .data();
    const std::int64_t count = tile.box.size();
    planes_.resize(count * array.element.bytes());
    elements_.resize(planes_.size());
    for (std::size_t i = 0; i < array.records.size(); ++i)
      provider_.fetch(array.records[i], tile, DataProvider::all_components,
                      &planes_[i * count * array.element.scalar_bytes]);
    interleave(elements_.data(), planes_.data(), array.element, count);
    return elements_.data();
  }

  const VtkHdfLayout& layout_;
  DataProvider& provider_;
  ContainerWriter& output_;
  std::vector<std::byte> planes_;
  std::vector<std::byte> elements_;
};

}  // namespace

void write_file(const Communicator& comm, const std::filesystem::path& path, const VtkHdf& format,
                DataProvider& provider) {
  std::unique_ptr<VtkDatasets> datasets;
  const std::optional<double> time = time_of(format, provider.catalogue);
  const auto failure = failure_of([&] {
    if (!std::isfinite(time.value_or(0)))
      fail("cannot save ", path, ": the time is ", time.value_or(0));
    datasets = std::make_unique<VtkDatasets>(provider.catalogue);
  });
  comm.agree(failure, fingerprint(checksum(path.native()), format.append, time.value_or(-1)),
             "the path or the time to save, or whether to append");

  std::vector<VtkHdfLayout::LevelSize> levels;
  std::vector<std::int64_t> cells_before(datasets->images.size());
  for (std::size_t i = 0; datasets->are_levels && i < cells_before.size(); ++i)
    levels.push_back(size_of(comm, provider, datasets->images[i], cells_before[i]));
  VtkHdfLayout layout(*datasets, provider.catalogue, levels);

  const EarlierFile earlier(comm, path, format.append);
  std::vector<std::int64_t> rows(1 + layout.starts.size());
  comm.run_collectively([&] {
    if (comm.rank() == 0 && earlier.exists()) rows = layout.rows_in(*open_container(path), time);
  });
  reduce(comm, rows, MPI_MAX);
  layout.follow(rows, time);

  const std::unique_ptr<ContainerWriter> output =
      create_hdf5(comm, path, layout.tree, format.hints, earlier.writing());
  VtkHdfWriter writer(layout, provider, *output);
  for (std::size_t i = 0; const VtkImage& image : datasets->images) {
    const std::string& group = layout.image_paths[i];
    datasets->are_levels ? writer.write_level(group, image, cells_before[i])
                         : writer.write_image(group, image);
    ++i;
  }
  for (std::size_t i = 0; const VtkSpecies& species : datasets->species)
    writer.write_species(layout.species_paths[i++], species, comm.rank() == 0);
  output->commit();
}

}  // namespace haloark::detail
