#include <algorithm>

#include "haloark/formats/detail/capacity.hpp"
#include "haloark/formats/detail/openpmd_listing.hpp"
#include "haloark/formats/detail/openpmd_names.hpp"
#include "haloark/io/detail/corrupt_file.hpp"
#include "haloark/io/detail/matching.hpp"

namespace haloark {
namespace detail {
namespace {

namespace fs = std::filesystem;
using Iteration = OpenPmd::Iteration;

class OpenPmdReader final : public FileReader {
 public:
  OpenPmdReader(const fs::path& path, const OpenPmd& format)
      : FileReader(path), iteration_(format.iteration) {
    if (!is_pattern(path)) {
      list(path);
    } else {
      for (const auto& [number, file] : files_matching(path)) {
        if (number == iteration_.value_or(number)) list(file);
      }
    }
    check_iterations();
    for (const StoredComponent& component : found_.components) {
      listing().entries.push_back(component.entry);
      if (component.ranges)
        listing().writers = std::max(listing().writers, component.ranges->writers());
    }
    listing().passed_over = found_.passed_over;
    for (std::size_t record = 0; record < found_.components.size(); ++record)
      plan_terms(record, format);
  }

  const std::vector<Iteration>& iterations() const { return found_.iterations; }

  WriterRanges ranges(std::size_t record) const override {
    const auto& ranges = found_.components[record].ranges;
    return ranges ? *ranges : FileReader::ranges(record);
  }

  std::string stored_name(const Entry& wanted) const override {
    if (const auto full = parse_full_name(wanted.name)) return full->text();
    if (!iteration_ && iterations().size() != 1) {
      fail(path(), " has ", iteration_list(), ", so name the one that \"", wanted.name, "\" is in");
    }
    const std::int64_t number = iteration_ ? *iteration_ : iterations().front().number;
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
      terms_[record].empty() ? read_stored(record, tile.box, to)
                             : read_sum(terms_[record], bounds(record), tile.box, to);
    });
  }

 private:
  /// A stored component times a factor.
  struct Term {
    std::size_t record;
    double factor;
  };

  void list(const fs::path& file) {
    list_openpmd(container(file), found_);
    is_compressed_ |= container(file).is_compressed();
  }

  ContainerReader& container(const fs::path& file) {
    if (!container_ || container_->file() != file) container_ = open_container(file);
    return *container_;
  }

  std::string iteration_list() const {
    if (iterations().empty()) return "no iteration";
    if (iterations().size() == 1) return concat("only iteration ", iterations().front().number);
    return concat(iterations().size(), " iterations, from ", iterations().front().number, " to ",
                  iterations().back().number);
  }

  void check_iterations() {
    std::vector<Iteration>& all = found_.iterations;
    std::ranges::stable_sort(all, {}, &Iteration::number);
    std::ranges::stable_sort(found_.components, {}, [](const StoredComponent& component) {
      return std::stoll(component.entry.name);
    });
    const auto twin = std::ranges::adjacent_find(all, {}, &Iteration::number);
    if (twin != all.end()) fail(path(), " has iteration ", twin->number, " twice");
    if (iteration_ && std::ranges::find(all, *iteration_, &Iteration::number) == all.end()) {
      fail(path(), " has no iteration ", *iteration_,
           is_pattern(path()) ? "" : "; it has " + iteration_list());
    }
  }

  double unit_of(std::size_t record) const {
    const Metadata& metadata = found_.components[record].entry.metadata;
    const auto unit = metadata.find("unitSI");
    return unit == metadata.end() || unit->second.numbers.empty() ? 1
                                                                  : unit->second.numbers.front();
  }

  /// What is scaled or summed is presented as float64.
  void plan_terms(std::size_t record, const OpenPmd& format) {
    Entry& presented = listing().entries[record];
    const double unit = format.si_units ? 1 : unit_of(record);
    std::vector<Term>& terms = terms_.emplace_back();
    if (format.add_position_offset && is_position(presented)) {
      std::string name = presented.name;
      const auto offset =
          find(name.insert(presented.species.size() + std::size("/position") - 1, "Offset"));
      for (const std::string& unread : {name, presented.species + "/positionOffset"}) {
        if (found_.passed_over.contains(unread))
          fail("in ", path(), ", ", unread, " cannot be read");
      }
      if (offset) terms.push_back({*offset, unit_of(*offset) / unit});
    }
    if (terms.empty() && unit_of(record) == unit) return;
    terms.push_back({record, unit_of(record) / unit});
    presented.element = element_type<double>();
    presented.constant.clear();
    presented.metadata["unitSI"] = {{unit}};
  }

  void read_stored(std::size_t record, const Box3& box, std::byte* to) {
    const auto& [stored, file, array, ranges] = found_.components[record];
    const std::int64_t bytes = stored.element.bytes();
    if (!stored.constant.empty()) {
      for (std::int64_t i = 0; i < box.size(); ++i)
        std::ranges::copy(stored.constant, to + i * bytes);
    } else {
      container(file).read(array,
                           stored.is_value() ? Slab{{box.lo[0] * bytes}, {box.size() * bytes}}
                                             : slab_of(stored, box),
                           to);
    }
  }

  void read_sum(const std::vector<Term>& terms, const Interval& interval, const Box3& box,
                std::byte* to) {
    sums_.assign(box.size(), 0);
    wide_sums_.assign(interval.empty() ? 0 : box.size(), 0);
    numbers_.resize(box.size());
    for (const auto& [record, factor] : terms) {
      const ElementType& type = found_.components[record].entry.element;
      bytes_.resize(box.size() * type.bytes());
      read_stored(record, box, bytes_.data());
      convert_numbers(element_type<double>(), reinterpret_cast<std::byte*>(numbers_.data()), type,
                      bytes_.data(), box.size());
      for (std::size_t i = 0; i < sums_.size(); ++i) sums_[i] += factor * numbers_[i];
      for (std::size_t i = 0; i < wide_sums_.size(); ++i)
        wide_sums_[i] += Wide{factor} * numbers_[i];
    }
    for (std::size_t i = 0; i < wide_sums_.size(); ++i)
      sums_[i] = interval.kept_inside(sums_[i], wide_sums_[i]);
    std::ranges::copy(std::as_bytes(std::span(sums_)), to);
  }

  std::optional<std::int64_t> iteration_;
  std::unique_ptr<ContainerReader> container_;
  bool is_compressed_ = false;
  OpenPmdListing found_;
  std::vector<std::vector<Term>> terms_;    // by record; none if it is presented as it is stored
  std::map<std::size_t, Interval> bounds_;  // by record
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

std::shared_ptr<OpenPmdReader> open_together(const Communicator& comm, const fs::path& path,
                                             const OpenPmd& format) {
  std::shared_ptr<OpenPmdReader> reader;
  read_collectively(comm, [&] { reader = std::make_shared<OpenPmdReader>(path, format); });
  return reader;
}

}  // namespace

std::shared_ptr<FileReader> open_file(const Communicator& comm, const fs::path& path,
                                      const OpenPmd& format, std::span<const Record> /*wanted*/) {
  return open_together(comm, path, format);
}

std::size_t load_inside(const Execution& exec, MPI_Comm comm, const fs::path& path, OpenPmd format,
                        const Domain<3>& domain, const std::string& species,
                        const std::vector<NamedAttribute>& attributes) {
  const Communicator ranks(comm);
  format.add_position_offset = true;
  const std::shared_ptr<OpenPmdReader> reader = open_together(ranks, path, format);
  std::size_t count = 0;
  const std::vector records{particles(species, count, attributes)};
  ranks.run_collectively([&] {
    int axis = 0;
    for (const LocalRecord& local : local_records(exec, ranks, records, Direction::unpack)) {
      if (!is_position(local.entry)) break;
      const Role& role = attributes.at(local.attribute).attribute.role();
      for (const std::size_t record : those_named(role, match(*reader, local))) {
        if (axis < 3) reader->bound(record, {domain.lo[axis], domain.hi[axis]});
        ++axis;
      }
    }
    if (axis == 0) fail("to migrate a species, load its \"position\"");
  });
  load_from(exec, ranks, *reader, records);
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
  return detail::open_together(detail::Communicator(comm), path, {})->iterations();
}

}  // namespace haloark
