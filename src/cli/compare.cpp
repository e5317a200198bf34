#include <algorithm>
#include <cmath>
#include <iostream>
#include <map>
#include <optional>

#include "cli/attributes.hpp"
#include "cli/by_id.hpp"
#include "cli/pairs.hpp"
#include "cli/progress.hpp"
#include "cli/table.hpp"
#include "haloark/io/detail/corrupt_file.hpp"

namespace haloark::cli {
namespace {

using Group = std::vector<Difference*>;

/// The one value of all the points that a file does not store, if it has such.
const std::vector<std::byte>& unstored_value(const Entry& entry) {
  return entry.constant.empty() ? entry.background : entry.constant;
}

bool has_every_point(const Entry& entry) { return !entry.has_gaps || !entry.background.empty(); }

bool have_same_gaps(const FileReader& a, const Entry& x, const FileReader& b, const Entry& y) {
  return stored_points(a.catalogue(), x).balance() == stored_points(b.catalogue(), y).balance();
}

std::string mismatch_of(const FileReader& a, const Column& x, const FileReader& b,
                        const Column& y) {
  const Entry& first = *x.entry;
  const Entry& second = *y.entry;
  const bool alike = x.is_numeric() ? y.is_numeric() : first.element == second.element;
  if (!alike || first.box() != second.box() || first.per_rank != second.per_rank) {
    const auto size = [](const Entry& entry) {
      return concat(shape_text(entry.box().hi, std::max(entry.axes(), 1)), ' ',
                    scalar_name(entry.element), entry.per_rank ? " by rank" : "");
    };
    return size(first) + " in A, " + size(second) + " in B";
  }
  if (!(has_every_point(first) && has_every_point(second)) && !have_same_gaps(a, first, b, second))
    return "they have other gaps";
  if (first.component_shape != second.component_shape && !first.component_shape.empty() &&
      !second.component_shape.empty())
    return "their components have other indices";
  if (first.per_rank && a.ranges(x.record) != b.ranges(y.record)) {
    return "the writers have other shares of it";
  }
  return "";
}

std::string id_name(const Entry& attribute) {
  return attribute.species.empty() ? "id" : attribute.species + "/id";
}

/// Those of the species that `attribute` belongs to.
std::optional<Column> ids_in(const FileReader& reader, const Entry& attribute) {
  const auto record = reader.find(id_name(attribute));
  if (!record) return std::nullopt;
  const Column ids{&reader.entry(*record), *record, 0};
  const bool is_usable = ids.entry->kind == RecordKind::particles && ids.is_numeric() &&
                         ids.entry->element.components == 1;
  return is_usable ? std::optional(ids) : std::nullopt;
}

class Comparison {
 public:
  Comparison(const Communicator& comm, const Options& options)
      : Comparison(comm, options, open(comm, options, 0), open(comm, options, 1)) {}

  bool report() const {
    Table table{{"record", "worst difference", "relative"}};
    if (has_kernels_) table.front().emplace_back("log ratio of norms");
    table.front().emplace_back("result");
    std::size_t failures = pairs_.unpaired.size();
    for (const Difference& difference : differences_) {
      failures += differs(difference) ? 1 : 0;
      table.push_back(row_of(difference));
    }
    for (const auto& [name, file] : pairs_.unpaired)
      table.push_back({name, concat("DIFFERENT: only in ", file)});
    for (const auto& [name, file] : pairs_.unread)
      table.push_back({name, concat("NOT COMPARED: it cannot be read in ", file)});
    print(table);
    if (failures > 0) {
      std::cout << failures << " of " << table.size() - 1 << " records differ.\n";
      return false;
    }
    refuse_doubts();
    std::cout << (pairs_.is_all ? "The files agree.\n"
                                : "These records agree. No others were compared.\n");
    return true;
  }

 private:
  Comparison(const Communicator& comm, const Options& options, const Input& a, const Input& b)
      : comm_(comm),
        options_(options),
        a_(a.reader),
        b_(b.reader),
        has_kernels_(options.has_reference || a.format == Format::specfem ||
                     b.format == Format::specfem),
        pairs_(pair_columns(options, a, b)) {
    for (const auto& [x, y] : pairs_.columns) {
      std::string attribute = differing_attribute(*x.entry, *y.entry, options.tolerance);
      if (attribute.empty() && a.format == Format::checkpoint && b.format == Format::checkpoint)
        attribute = differing_points(*x.entry, *y.entry);
      differences_.push_back({.a = x,
                              .b = y,
                              .always_allowed = options.absolute_tolerance,
                              .units = units_of(*x.entry, *y.entry),
                              .mismatch = mismatch_of(*a_, x, *b_, y),
                              .attribute = attribute});
    }
    Progress progress(comm, options, "comparing");
    progress.follow(*a_, options.tolerance > 0 ? 2 : 1);
    progress.follow(*b_);
    if (options.tolerance > 0) find_scales();
    compare_elements();
  }

  /// Throws unless all that was chosen has been compared.
  void refuse_doubts() const {
    const char* const start = "cannot tell whether the files differ: ";
    if (!pairs_.unread.empty()) {
      const auto& [name, file] = pairs_.unread.front();
      fail(start, "in ", (file == 'A' ? a_ : b_)->path(), ", ", name, ' ', unreadable,
           "; choose the others with --records");
    }
    for (const Difference& difference : differences_) {
      if (passes(difference)) continue;
      fail(start, "the particles of ", difference.a.name(), " cannot be paired, since ",
           difference.doubt);
    }
    if (differences_.empty()) fail(start, "there is no record to compare in ", a_->path());
  }

  static Wide log_ratio(const Difference& difference) {
    const Wide reference = difference.squares_of_a;
    return difference.squares_of_b == reference ? 0 : std::log(difference.squares_of_b / reference);
  }

  /// Whether it fails however its elements are paired.
  bool differs(const Difference& difference) const {
    const bool norms_agree = !has_kernels_ || difference.worst_relative == 0 ||
                             std::abs(log_ratio(difference)) <= options_.tolerance;
    const Wide worst =
        difference.doubt.empty() ? difference.worst_relative : difference.worst_certain;
    return !difference.mismatch.empty() || !difference.attribute.empty() ||
           worst > options_.tolerance || !norms_agree;
  }

  bool is_near(const Difference& difference) const {
    return difference.worst_relative <= options_.tolerance;
  }
  bool passes(const Difference& difference) const {
    return is_near(difference) && !differs(difference);
  }

  std::vector<std::string> row_of(const Difference& difference) const {
    std::vector row{difference.a.name()};
    if (!difference.mismatch.empty()) return {row.front(), "DIFFERENT: " + difference.mismatch};
    if (!passes(difference) && !differs(difference))
      return {row.front(), "NOT COMPARED: " + difference.doubt};
    const auto add = [&](Wide number) {
      row.push_back(difference.a.is_numeric() ? concat(number) : "-");
    };
    add(difference.worst);
    add(difference.worst_relative);
    if (has_kernels_) add(log_ratio(difference));
    const char* const if_passed = difference.worst == 0 ? "equal" : "within tolerance";
    row.emplace_back(passes(difference) ? if_passed : "DIFFERENT");
    if (!difference.attribute.empty()) row.back() += " in " + difference.attribute;
    if (const auto [of_a, of_b] = difference.units; of_a != of_b)
      row.back() += concat(", with unitSI ", of_a, " in A and ", of_b, " in B");
    return row;
  }

  /// Without a least scale, values that happen to be near 0 would fail any tolerance. A kernel is
  /// faint in most places, which must still count.
  void find_scales() {
    const Wide share = has_kernels_ ? 0.01L : 1;
    std::vector<Statistics> statistics;
    const Entry* measured = nullptr;
    for (Difference& difference : differences_) {
      const Column& column = difference.a;
      if (!difference.mismatch.empty() || column.entry->box().empty()) continue;
      if (std::exchange(measured, column.entry) != column.entry) {
        statistics = statistics_of(comm_, *a_, column.record);
      }
      difference.least_scale =
          share * std::sqrt(statistics[column.component].finite_squares /
                            std::max<Wide>(statistics[column.component].count, 1));
    }
  }

  void compare_elements() {
    std::map<std::string, Group> species;
    Group others;
    for (Difference& difference : differences_) {
      const Entry& entry = *difference.a.entry;
      if (!difference.mismatch.empty()) continue;
      (entry.kind == RecordKind::particles ? species[entry.species] : others)
          .push_back(&difference);
    }
    for (const auto& [name, columns] : species) compare_species(columns);
    compare_in_order(others);
  }

  void compare_species(const Group& columns) {
    const Entry& of_a = *columns.front()->a.entry;
    const Entry& of_b = *columns.front()->b.entry;
    const std::optional<Column> x = ids_in(*a_, of_a);
    const std::optional<Column> y = ids_in(*b_, of_b);
    if (x && y && x->entry->box() == y->entry->box()) return compare_particles(columns, {*x, *y});
    compare_in_order(columns);
    if (!may_hide(*a_, id_name(of_a)) && !may_hide(*b_, id_name(of_b))) return;
    for (Difference* const column : columns) {
      column->doubt = "their ids cannot be read";
      column->worst_certain = 0;
    }
  }

  void compare_particles(Group columns, Difference ids) {
    const auto found = std::ranges::find(columns, ids.a.record,
                                         [](const Difference* column) { return column->a.record; });
    Difference* const chosen_ids = found == columns.end() ? nullptr : *found;
    compare_in_order({&ids});
    const bool is_same_order = ids.worst == 0;
    // The stored order needs no temporary file. It is all there is, if the ids do not fit.
    if (is_same_order || chosen_ids == nullptr) {
      compare_in_order(columns);
      if (std::ranges::all_of(columns, [&](const Difference* column) { return is_near(*column); }))
        return;
      const Pairing trial = compare_by_id(comm_, *a_, *b_, {}, ids);
      if (trial.unpaired > 0 || (is_same_order && trial.guessed == 0)) return;
      for (Difference* const column : columns) column->clear();
    }

    const auto others = std::ranges::partition(columns, [&](const Difference* column) {
      return column->a.entry->box() == ids.a.entry->box();
    });
    const Group paired(columns.begin(), others.begin());
    const Pairing pairing = compare_by_id(comm_, *a_, *b_, paired, ids);
    compare_in_order({others.begin(), others.end()});
    if (chosen_ids != nullptr && pairing.unpaired > 0)
      chosen_ids->mismatch = concat(pairing.unpaired, " of A's ids are not in B");
    // Sorting finds the equal particles if there are any, but it may miss those that are near.
    if (pairing.guessed == 0 || (options_.tolerance == 0 && options_.absolute_tolerance == 0))
      return;
    for (Difference* const column : paired) column->doubt = "their ids repeat";
  }

  /// Columns of the same two records are read together.
  void compare_in_order(const Group& columns) {
    std::map<std::pair<std::size_t, std::size_t>, Group> by_records;
    for (Difference* const column : columns) {
      by_records[{column->a.record, column->b.record}].push_back(column);
    }
    read_collectively(comm_, [&] {
      Window of_a;
      Window of_b;
      for (const auto& [records, group] : by_records) compare_records(group, of_a, of_b);
    });
    combine_over_ranks(comm_, columns);
  }

  void compare_records(const Group& group, Window& of_a, Window& of_b) const {
    const Column& x = group.front()->a;
    const Column& y = group.front()->b;
    const std::int64_t a_bytes = x.entry->element.bytes();
    const std::int64_t b_bytes = y.entry->element.bytes();
    const auto add = [&](const std::byte* xs, const std::byte* ys, std::int64_t count) {
      for (Difference* const column : group)
        column->add({xs, a_bytes}, {ys, b_bytes}, count, Match::certain);
    };
    const auto add_stored = [&](const FileReader& reader, const Entry& entry) {
      for_each_window(
          comm_, reader.catalogue(), entry, std::max(a_bytes, b_bytes), [&](const Tile& tile) {
            add(of_a.read(*a_, x.record, tile), of_b.read(*b_, y.record, tile), tile.box.size());
          });
    };
    if (unstored_value(*x.entry).empty() || x.entry->box().empty())
      return add_stored(*a_, *x.entry);
    if (unstored_value(*y.entry).empty()) return add_stored(*b_, *y.entry);
    if (comm_.rank() == 0) add(unstored_value(*x.entry).data(), unstored_value(*y.entry).data(), 1);
    if (x.entry->has_gaps) add_stored(*a_, *x.entry);
    if (y.entry->has_gaps && !have_same_gaps(*a_, *x.entry, *b_, *y.entry))
      add_stored(*b_, *y.entry);
  }

  const Communicator& comm_;
  const Options& options_;
  std::shared_ptr<FileReader> a_;
  std::shared_ptr<FileReader> b_;
  bool has_kernels_;
  Pairs pairs_;
  std::vector<Difference> differences_;
};

}  // namespace

bool compare(const Communicator& comm, const Options& options) {
  return Comparison(comm, options).report();
}

}  // namespace haloark::cli
