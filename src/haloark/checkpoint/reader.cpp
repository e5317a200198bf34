#include "haloark/checkpoint/reader.hpp"

#include <algorithm>

#include "haloark/core/fail.hpp"
#include "haloark/io/source.hpp"

namespace haloark {

using detail::Entry;
using detail::fail;

detail::Source& Reader::source() const {
  if (!source_) fail("this Reader has been moved from");
  return *source_;
}

std::vector<RecordInfo> Reader::records() const {
  const std::vector<Entry>& entries = source().catalogue().entries;
  std::vector<RecordInfo> all(entries.size());
  std::ranges::transform(entries, all.begin(), &Entry::info);
  return all;
}

bool Reader::contains(const std::string& name) const { return source().find(name).has_value(); }

RecordInfo Reader::record(const std::string& name) const {
  return source().entry(source().record_named(name)).info();
}

int Reader::writers() const { return source().catalogue().writers; }

std::vector<std::int64_t> Reader::counts(const std::string& name) const {
  const std::size_t record = source().record_named(name);
  if (!source().entry(record).is_ranged()) {
    fail("in ", source().path(), ", \"", name, "\" is ", source().entry(record).summary(),
         ", which has no count for each writer");
  }
  const detail::Division division = source().division(record);
  std::vector<std::int64_t> each(division.writers());
  for (int writer = 0; writer < division.writers(); ++writer) {
    each[writer] = division.range(writer).size();
  }
  return each;
}

SavedDecomposition<3> Reader::decomposition(const std::string& name, int dimensions) const {
  const detail::Catalogue& catalogue = source().catalogue();
  const auto* const stored = catalogue.grid_of(source().entry(source().record_named(name)));
  if (stored == nullptr) fail(source().path(), " does not tell how \"", name, "\" was decomposed");
  if (stored->grid.dimensions != dimensions) {
    fail("in ", source().path(), ", \"", name, "\" is on a grid of ", stored->grid.dimensions,
         " dimensions, not ", dimensions);
  }
  SavedDecomposition<3> saved{stored->grid.cells, stored->grid.periodic, {}};
  saved.blocks.resize(catalogue.writers);
  for (const detail::Block& block : stored->blocks) saved.blocks[block.rank].push_back(block.box);
  return saved;
}

LoadResult Reader::load_list(const Execution& exec, const detail::Records& records) const {
  detail::Source& file = source();
  detail::check_usable(MPI_COMM_WORLD);
  return detail::load_from(exec.device(), *comm_, file, records.list());
}

}  // namespace haloark
