#include <algorithm>

#include "haloark/formats/detail/capacity.hpp"
#include "haloark/formats/detail/openpmd_listing.hpp"
#include "haloark/formats/detail/openpmd_names.hpp"
#include "haloark/io/detail/corrupt_file.hpp"
#include "haloark/io/detail/matching.hpp"
#include "haloark/plan/detail/listed_partition.hpp"
#include "haloark/plan/detail/topology.hpp"

namespace haloark {
namespace detail {
namespace {

namespace fs = std::filesystem;
using Iteration = OpenPmd::Iteration;

class OpenPmdReader final : public FileReader {
 public:
  /// Collective. Rank 0 lists the iterations that are wanted, or else all.
  OpenPmdReader(const Communicator& comm, const fs::path& path, OpenPmd format,
                std::span<const Record> wanted)
      : FileReader(path), format_(std::move(format)) {
    OpenPmdListing found;
    std::int64_t is_whole = 0;
    read_collectively(comm, [&] {
      if (comm.rank() != 0) return;
      const std::set<std::int64_t> numbers = iterations_for(wanted);
      is_whole = numbers.empty() ? 1 : 0;
      if (numbers.empty()) list({}, found);
      for (const std::int64_t number : numbers) list(number, found);
    });
    broadcast_listing(comm, found);
    is_whole_ = reduced(comm, is_whole, MPI_MAX) == 1;
    read_collectively(comm, [&] {
      add(std::move(found));
      check_chosen();
      // An open file outlasts a save that replaces it.
      if (!is_pattern(path)) container(path);
    });
  }

  std::vector<Iteration> iterations() const {
    std::vector<Iteration> all;
    all.reserve(iterations_.size());
    for (const auto& [number, iteration] : iterations_) all.push_back(iteration);
    return all;
  }

  void list_all() override {
    // The other files of a series are no part of the one that was opened.
    if (is_whole_ || (is_pattern(path()) && format_.iteration)) return;
    OpenPmdListing found;
    list({}, found);
    add(std::move(found));
    is_whole_ = true;
  }

  void look_for(const Entry& wanted) override {
    const auto full = parse_full_name(wanted.name);
    if (!full && !format_.iteration) list_all();
    if (full && !is_whole_ && !iterations_.contains(full->iteration)) {
      OpenPmdListing found;
      list(full->iteration, found);
      add(std::move(found));
    }
    if (wanted.kind != RecordKind::particles) return;
    // A species with no particles has every attribute, though writers leave them out.
    const std::string name = stored_name(wanted);
    const std::string species = name.substr(0, name.size() - wanted.attribute_name().size() - 1);
    const auto other = std::ranges::find(catalogue().entries, species, &Entry::species);
    if (other == catalogue().entries.end() || !other->box().empty() || find(name)) return;
    Source source = sources_[other - catalogue().entries.begin()];
    source.stored = {name, RecordKind::particles, wanted.element, {0}, species};
    source.stored.is_filler = true;
    source.terms.clear();
    listing().entries.push_back(source.stored);
    sources_.push_back(std::move(source));
  }

  WriterRanges ranges(std::size_t record) const override {
    const auto& ranges = sources_[record].ranges;
    return ranges ? *ranges : FileReader::ranges(record);
  }

  void check_stored(std::size_t record, std::span<const Box3> wanted) override {
    const Entry& stored = entry(record);
    if (!stored.has_gaps || !stored.background.empty()) return;
    for (const Box3& box : wanted) {
      std::vector missing{box};
      for (const Block& block : catalogue().grids[stored.grid].partition().overlapping(box))
        subtract(missing, block.box);
      if (!box.empty() && !missing.empty()) refuse_gap(record, box, missing.front());
    }
  }

  std::string stored_name(const Entry& wanted) const override {
    if (const auto full = parse_full_name(wanted.name)) return full->text();
    if (!format_.iteration && iterations_.size() != 1) {
      fail(path(), " has ", iteration_list(), ", so name the one that \"", wanted.name, "\" is in");
    }
    const std::int64_t number = format_.iteration ? *format_.iteration : iterations_.begin()->first;
    const std::string usual = FullName{number, section_for(wanted), wanted.name}.text();
    const bool is_of_a_species = wanted.kind == RecordKind::array &&
                                 wanted.name.find('/') != std::string::npos && !find(usual);
    return is_of_a_species ? FullName{number, "particles", wanted.name}.text() : usual;
  }

  Interval bounds(std::size_t record) const override {
    return bounds_.contains(record) ? bounds_.at(record) : Interval{};
  }
  void bound(std::size_t record, const Interval& interval) { bounds_[record] = interval; }

  bool reads_any_box() const override { return !is_compressed_; }

  void read(std::size_t record, std::span<const Box3> wanted, const TileSink& sink) override {
    read_by_slabs(record, wanted, sink, [&](const Tile& tile, std::byte* to) {
      const std::vector<Term>& terms = sources_[record].terms;
      terms.empty() ? read_stored(record, tile.box, to)
                    : read_sum(terms, bounds(record), tile.box, to);
    });
  }

 private:
  /// A stored component times a factor.
  struct Term {
    std::size_t record;
    double factor;
  };

  /// Where a record comes from.
  struct Source {
    Entry stored;
    fs::path file;
    std::string array;
    int step;
    std::optional<WriterRanges> ranges;
    std::vector<Term> terms{};  // none if it is presented as it is stored
  };

  /// None stands for all.
  std::set<std::int64_t> iterations_for(std::span<const Record> wanted) const {
    std::set<std::int64_t> numbers;
    if (format_.iteration) numbers.insert(*format_.iteration);
    for (const Record& record : wanted) {
      const auto full = parse_full_name(record.name());
      if (full) numbers.insert(full->iteration);
      if (!full && !format_.iteration) return {};
    }
    return numbers;
  }

  void list(std::optional<std::int64_t> only, OpenPmdListing& found) {
    if (!is_pattern(path())) return list_file(container(path()), only, found);
    for (const auto& [number, file] : files_matching(path(), only))
      list_file(container(file), {}, found);
  }

  ContainerReader& container(const fs::path& file) {
    if (!container_ || container_->file() != file) container_ = open_container(file);
    container_->is_compressed |= is_compressed_;
    return *container_;
  }

  void add(OpenPmdListing found) {
    const auto number_of = [](const ListedIteration& iteration) { return iteration.about.number; };
    std::ranges::stable_sort(found.iterations, {}, number_of);
    const auto twin = std::ranges::adjacent_find(found.iterations, {}, number_of);
    if (twin != found.iterations.end()) fail(path(), " has iteration ", number_of(*twin), " twice");
    is_compressed_ |= found.is_compressed;
    listing().passed_over.merge(found.passed_over);
    const std::size_t first = sources_.size();
    for (ListedIteration& iteration : found.iterations) {
      if (iterations_.emplace(number_of(iteration), iteration.about).second) add_records(iteration);
    }
    std::vector<Entry> presented;
    for (std::size_t record = first; record < sources_.size(); ++record)
      presented.push_back(plan_terms(record));
    std::ranges::move(presented, listing().entries.begin() + static_cast<std::ptrdiff_t>(first));
  }

  void add_records(ListedIteration& iteration) {
    Catalogue& all = listing();
    all.passed_over.merge(iteration.passed_over);
    std::vector<WriterRanges> ranges;
    for (const StoredRanges& stored : iteration.ranges)
      all.writers = std::max(all.writers, ranges.emplace_back(stored.writer_ranges()).writers());
    const StoredComponent* last_with_gaps = nullptr;
    for (StoredComponent& component : iteration.components) {
      Entry& entry = component.entry;
      if (entry.has_gaps) {
        if (last_with_gaps == nullptr || last_with_gaps->boxes != component.boxes ||
            last_with_gaps->entry.shape != entry.shape)
          all.grids.push_back(grid_of(component));
        entry.grid = static_cast<int>(all.grids.size()) - 1;
        last_with_gaps = &component;
      }
      all.entries.push_back(entry);
      sources_.push_back(
          {entry, iteration.file, component.path, component.step,
           component.ranges < 0 ? std::nullopt : std::optional(ranges[component.ranges])});
    }
  }

  /// Its boxes become the blocks of one writer.
  static StoredGrid grid_of(const StoredComponent& component) {
    std::vector<Block> blocks;
    blocks.reserve(component.boxes.size());
    for (int number = 0; const Box3& box : component.boxes) blocks.push_back({0, number++, box});
    return StoredGrid::of(std::make_shared<ListedPartition>(
        Grid{component.entry.axes(), component.entry.box().hi}, std::move(blocks)));
  }

  std::string iteration_list() const {
    if (iterations_.empty()) return "no iteration";
    if (iterations_.size() == 1) return concat("only iteration ", iterations_.begin()->first);
    return concat(iterations_.size(), " iterations, from ", iterations_.begin()->first, " to ",
                  iterations_.rbegin()->first);
  }

  void check_chosen() {
    if (!format_.iteration || iterations_.contains(*format_.iteration)) return;
    list_all();
    fail(path(), " has no iteration ", *format_.iteration,
         is_pattern(path()) ? "" : "; it has " + iteration_list());
  }

  double unit_of(std::size_t record) const {
    const Metadata& metadata = sources_[record].stored.metadata;
    const auto unit = metadata.find("unitSI");
    return unit == metadata.end() || unit->second.numbers.empty() ? 1
                                                                  : unit->second.numbers.front();
  }

  /// What is scaled or summed is presented as float64.
  Entry plan_terms(std::size_t record) {
    Entry presented = entry(record);
    const double unit = format_.si_units ? 1 : unit_of(record);
    std::vector<Term>& terms = sources_[record].terms;
    if (format_.add_position_offset && is_position(presented)) {
      std::string name = presented.name;
      const auto offset =
          find(name.insert(presented.species.size() + std::size("/position") - 1, "Offset"));
      for (const std::string& unread : {name, presented.species + "/positionOffset"}) {
        if (catalogue().passed_over.contains(unread))
          fail("in ", path(), ", ", unread, " cannot be read");
      }
      if (offset) terms.push_back({*offset, unit_of(*offset) / unit});
    }
    if (terms.empty() && unit_of(record) == unit) return presented;
    terms.push_back({record, unit_of(record) / unit});
    presented.element = {Number::floating, sizeof(double), presented.element.components};
    if (!presented.background.empty()) presented.background.resize(presented.element.bytes());
    presented.constant.clear();
    presented.metadata["unitSI"] = {{unit}};
    return presented;
  }

  void read_stored(std::size_t record, const Box3& box, std::byte* to) {
    const auto& [stored, file, array, step, ranges, terms] = sources_[record];
    const std::int64_t bytes = stored.element.bytes();
    if (!stored.constant.empty()) {
      for (std::int64_t i = 0; i < box.size(); ++i)
        std::ranges::copy(stored.constant, to + i * bytes);
    } else {
      container(file).read(array, step,
                           stored.is_value() ? Slab{{box.lo[0] * bytes}, {box.size() * bytes}}
                                             : slab_of(stored, box),
                           to);
    }
  }

  void read_sum(const std::vector<Term>& terms, const Interval& interval, const Box3& box,
                std::byte* to) {
    const std::int64_t scalars =
        box.size() * sources_[terms.back().record].stored.element.components;
    sums_.assign(scalars, 0);
    wide_sums_.assign(interval.empty() ? 0 : scalars, 0);
    numbers_.resize(scalars);
    for (const auto& [record, factor] : terms) {
      const ElementType& type = sources_[record].stored.element;
      if (box.size() * type.components != scalars)
        fail("in ", path(), ", only one of a position and its offset is complex");
      bytes_.resize(box.size() * type.bytes());
      read_stored(record, box, bytes_.data());
      convert_numbers(element_type<double>(), reinterpret_cast<std::byte*>(numbers_.data()), type,
                      bytes_.data(), scalars);
      for (std::size_t i = 0; i < sums_.size(); ++i) sums_[i] += factor * numbers_[i];
      for (std::size_t i = 0; i < wide_sums_.size(); ++i)
        wide_sums_[i] += Wide{factor} * numbers_[i];
    }
    for (std::size_t i = 0; i < wide_sums_.size(); ++i)
      sums_[i] = interval.kept_inside(sums_[i], wide_sums_[i]);
    std::ranges::copy(std::as_bytes(std::span(sums_)), to);
  }

  OpenPmd format_;
  std::unique_ptr<ContainerReader> container_;
  bool is_compressed_ = false;
  bool is_whole_ = false;                         // whether every iteration is listed
  std::map<std::int64_t, Iteration> iterations_;  // those that are
  std::vector<Source> sources_;                   // by record
  std::map<std::size_t, Interval> bounds_;        // by record
  std::vector<std::byte> bytes_;
  std::vector<double> numbers_;
  std::vector<double> sums_;
  std::vector<Wide> wide_sums_;
};

/// The records of the components that a role lists, in its order; or all, if it lists none.
std::vector<std::size_t> those_named(const Role& role, const std::vector<std::size_t>& components) {
  if (role.scalars != Role::Scalars::components) return components;
  std::vector<std::size_t> named;
  for (const std::size_t place : std::span(role.places, std::min<int>(role.named.components, 3))) {
    if (place < components.size()) named.push_back(components[place]);
  }
  return named;
}

}  // namespace

std::shared_ptr<FileReader> open_file(const Communicator& comm, const fs::path& path,
                                      const OpenPmd& format, std::span<const Record> wanted) {
  return std::make_shared<OpenPmdReader>(comm, path, format, wanted);
}

std::size_t load_inside(const Execution& exec, MPI_Comm comm, const fs::path& path, OpenPmd format,
                        const Domain<3>& domain, const std::string& species,
                        const std::vector<NamedAttribute>& attributes) {
  const Communicator ranks(comm);
  format.add_position_offset = true;

  std::size_t count = 0;
  const std::vector records{particles(species, count, attributes)};
  OpenPmdReader reader(ranks, path, format, records);
  ranks.run_collectively([&] {
    int axis = 0;
    for (const LocalRecord& local : local_records(exec, ranks, records, Direction::unpack)) {
      if (!is_position(local.entry)) break;
      const Role& role = attributes.at(local.attribute).attribute.role();
      for (const std::size_t record : those_named(role, match(reader, local))) {
        if (axis < 3) reader.bound(record, {domain.lo[axis], domain.hi[axis]});
        ++axis;
      }
    }
    if (axis == 0) fail("to migrate a species, load its \"position\"");
  });
  load_from(exec, ranks, reader, records);
  return count;
}

std::vector<NamedAttribute> positions_first(const std::vector<NamedAttribute>& attributes) {
  std::multimap<std::string, const NamedAttribute*> by_place;
  for (const NamedAttribute& attribute : attributes) {
    const bool locates = attribute.name == "position" || attribute.name.starts_with("position/");
    by_place.emplace(locates ? attribute.name : "rest", &attribute);
  }
  std::vector<NamedAttribute> ordered;
  ordered.reserve(attributes.size());
  for (const auto& [place, attribute] : by_place) ordered.push_back(*attribute);
  return ordered;
}

}  // namespace detail

std::vector<OpenPmd::Iteration> OpenPmd::iterations(MPI_Comm comm,
                                                    const std::filesystem::path& path) {
  return detail::OpenPmdReader(detail::Communicator(comm), path, {}, {}).iterations();
}

}  // namespace haloark
