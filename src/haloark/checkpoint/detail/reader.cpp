#include "haloark/checkpoint/reader.hpp"

#include <algorithm>

#include "haloark/core/detail/fail.hpp"
#include "haloark/io/detail/file_reader.hpp"

namespace haloark {

using detail::Entry;
using detail::fail;

namespace {

std::optional<std::size_t> find_record(detail::FileReader& reader, const std::string& name,
                                       bool or_a_part) {
  reader.look_for({name});
  if (const auto record = reader.find(name)) return record;
  const std::vector<Entry>& entries = reader.catalogue().entries;
  for (const RecordKind kind : {RecordKind::field, RecordKind::particles, RecordKind::value}) {
    const std::string stored = reader.stored_name({name, kind});
    if (const auto record = reader.find(stored)) return record;
    if (!or_a_part || stored.empty()) continue;
    auto part = std::ranges::find(entries, stored, &Entry::species);
    if (part == entries.end()) {
      part = std::ranges::find_if(entries, [&](const Entry& entry) {
        return !entry.is_value() && entry.name.starts_with(stored + '/');
      });
    }
    if (part != entries.end()) return part - entries.begin();
  }
  return std::nullopt;
}

std::size_t record_for(detail::FileReader& reader, const std::string& name, bool or_a_part) {
  const auto record = find_record(reader, name, or_a_part);
  return record ? *record : reader.record_named(name);  // which throws
}

}  // namespace

std::vector<RecordInfo> Reader::records() const {
  reader_->list_all();
  const std::vector<Entry>& entries = reader_->catalogue().entries;
  std::vector<RecordInfo> all(entries.size());
  std::ranges::transform(entries, all.begin(), &Entry::info);
  return all;
}

bool Reader::contains(const std::string& name) const {
  return find_record(*reader_, name, true).has_value();
}

RecordInfo Reader::record(const std::string& name) const {
  return reader_->entry(record_for(*reader_, name, false)).info();
}

int Reader::writers() const { return reader_->catalogue().writers; }

std::vector<std::int64_t> Reader::counts(const std::string& name) const {
  const std::size_t record = record_for(*reader_, name, true);
  if (!reader_->entry(record).is_ranged()) {
    fail("in ", reader_->path(), ", \"", name, "\" is ", reader_->entry(record).summary(),
         ", which has no count for each writer");
  }
  const detail::WriterRanges ranges = reader_->ranges(record);
  std::vector<std::int64_t> each(ranges.writers());
  for (int writer = 0; writer < ranges.writers(); ++writer) {
    each[writer] = ranges.range(writer).size();
  }
  return each;
}

SavedDecomposition<3> Reader::decomposition(const std::string& name, int dimensions) const {
  const detail::Catalogue& catalogue = reader_->catalogue();
  const auto* const stored = catalogue.grid_of(reader_->entry(record_for(*reader_, name, true)));
  if (stored == nullptr) fail(reader_->path(), " does not tell how \"", name, "\" was decomposed");
  if (stored->grid.dimensions != dimensions) {
    fail("in ", reader_->path(), ", \"", name, "\" is on a grid of ", stored->grid.dimensions,
         " dimensions, not ", dimensions);
  }
  SavedDecomposition<3> saved{stored->grid.cells, stored->grid.periodic, {}};
  for (int writer = 0; writer < catalogue.writers; ++writer) {
    for (Box<3>& box : saved.blocks.emplace_back(stored->partition().boxes_of(writer))) {
      if (box.empty()) box = {};
    }
  }
  return saved;
}

Domain<3> Reader::domain(const std::string& name, int dimensions) const {
  const auto saved =
      detail::domain_in(reader_->entry(record_for(*reader_, name, true)).metadata, dimensions);
  if (!saved)
    fail("in ", reader_->path(), ", \"", name, "\" has no domain of ", dimensions, " dimensions");
  return *saved;
}

LoadResult Reader::load_list(const Execution& exec, const detail::Records& records) const {
  detail::FileReader& file = *reader_;
  detail::check_usable(MPI_COMM_WORLD);
  return detail::load_from(exec, *comm_, file, records.list());
}

}  // namespace haloark
