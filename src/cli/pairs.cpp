#include "cli/pairs.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "haloark/core/detail/fail.hpp"

namespace haloark::cli {
namespace {

/// What is passed over may be a whole group. That of all iterations goes by its path.
bool hides(const std::string& unread, const std::string& name) {
  return unread.starts_with('/') || Options::covers(unread, name);
}

/// A conversion added it, and it still holds nothing but 0.
bool is_blank(const Entry& entry) {
  return entry.is_filler && !entry.constant.empty() &&
         entry.constant == std::vector<std::byte>(entry.constant.size());
}

/// Adds B's names for those of A's `records` that choose `a`.
void translate(const std::vector<std::string>& records, const std::string& a, const std::string& b,
               std::vector<std::string>& in_b) {
  for (const std::string& chosen : records) {
    if (!Options::covers(chosen, a) || !b.ends_with(a.substr(chosen.size()))) continue;
    const std::string name = b.substr(0, b.size() + chosen.size() - a.size());
    if (std::ranges::find(in_b, name) == in_b.end()) in_b.push_back(name);
  }
}

void add_unread(const Options& options, const FileReader& reader, char file, Pairs& pairs) {
  for (const std::string& unread : reader.catalogue().passed_over) {
    const auto is_hidden = [&](const std::string& chosen) { return hides(unread, chosen); };
    if (options.selects(unread) || std::ranges::any_of(options.records, is_hidden))
      pairs.unread.push_back({unread, file});
  }
}

void add_unpaired(const Column& column, char file, const FileReader& other, Pairs& pairs) {
  if (!is_blank(*column.entry) && !may_hide(other, column.name()))
    pairs.unpaired.push_back({column.name(), file});
}

}  // namespace

bool may_hide(const FileReader& reader, const std::string& name) {
  return std::ranges::any_of(reader.catalogue().passed_over,
                             [&](const std::string& unread) { return hides(unread, name); });
}

Pairs pair_columns(const Options& options, const Input& a, const Input& b) {
  std::vector<Column> of_a = columns_of(*a.reader);
  std::erase_if(of_a, [&](const Column& column) { return !options.selects(column.name()); });
  const std::vector<Column> of_b = columns_of(*b.reader);
  // A raw file's field has no name.
  const bool by_place = (a.format == Format::raw || b.format == Format::raw) && !of_a.empty() &&
                        of_a.size() == of_b.size() && of_a.front().record == of_a.back().record &&
                        of_b.front().record == of_b.back().record;
  std::map<std::string, std::size_t> named;
  for (std::size_t i = 0; i < of_b.size(); ++i) named.emplace(of_b[i].name(), i);
  std::set<std::string> repeated;
  for (std::size_t i = 0; i < of_b.size(); ++i) {
    const auto [known, is_new] = named.emplace(of_b[i].former_name(), i);
    if (!is_new && of_b[known->second].name() != known->first) repeated.insert(known->first);
  }

  Pairs pairs;
  Options in_b = options;
  std::set<std::size_t> taken;
  for (const Column& column : of_a) {
    auto found = named.find(by_place ? of_b[&column - of_a.data()].name() : column.name());
    if (found == named.end()) found = named.find(column.former_name());
    if (found != named.end() && repeated.contains(found->first))
      fail(b.reader->path(), " has \"", found->first,
           "\" in several iterations: name that file first, and choose one with --records");
    if (found == named.end() || !taken.insert(found->second).second) {
      add_unpaired(column, 'A', *b.reader, pairs);
      continue;
    }
    pairs.columns.emplace_back(column, of_b[found->second]);
    translate(options.records, column.name(), of_b[found->second].name(), in_b.records);
  }
  for (std::size_t i = 0; i < of_b.size() && !options.has_reference; ++i) {
    if (!taken.contains(i) && in_b.selects(of_b[i].name()))
      add_unpaired(of_b[i], 'B', *a.reader, pairs);
  }
  add_unread(options, *a.reader, 'A', pairs);
  add_unread(in_b, *b.reader, 'B', pairs);
  pairs.is_all = options.records.empty() && (!options.has_reference || taken.size() == of_b.size());
  return pairs;
}

}  // namespace haloark::cli
