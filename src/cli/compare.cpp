#include <algorithm>
#include <cmath>
#include <iostream>
#include <map>
#include <set>

#include "cli/by_id.hpp"
#include "cli/table.hpp"
#include "haloark/io/damage.hpp"

namespace haloark::cli {
namespace {

using Group = std::vector<Difference*>;

std::string mismatch_of(const Source& a, const Column& x, const Source& b, const Column& y) {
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
  if (first.per_rank && a.division(x.record).starts != b.division(y.record).starts) {
    return "the writers have other shares of it";
  }
  return "";
}

class Comparison {
 public:
  Comparison(const Communicator& comm, const Options& options)
      : comm_(comm), options_(options), a_(open(comm, options, 0)), b_(open(comm, options, 1)) {
    pair_columns();
    if (options.tolerance > 0) find_scales();
    compare_elements();
    combine_over_ranks(comm, differences_);
  }

  bool report() const {
    Table table{{"record", "worst difference", "relative", "result"}};
    std::size_t failures = unpaired_.size();
    for (const Difference& difference : differences_) {
      const bool passes =
          difference.mismatch.empty() && difference.worst_relative <= options_.tolerance;
      failures += passes ? 0 : 1;
      const std::string name = difference.a.name();
      const char* const if_passed = difference.worst == 0 ? "equal" : "within tolerance";
      if (!difference.mismatch.empty()) {
        table.push_back({name, "DIFFERENT: " + difference.mismatch});
      } else if (!difference.a.is_numeric()) {
        table.push_back({name, "-", "-", passes ? if_passed : "DIFFERENT"});
      } else {
        table.push_back({name, concat(difference.worst), concat(difference.worst_relative),
                         passes ? if_passed : "DIFFERENT"});
      }
    }
    table.insert(table.end(), unpaired_.begin(), unpaired_.end());
    print(table);
    std::cout << (failures == 0 ? "The files agree.\n"
                                : concat(failures, " of ", table.size() - 1, " records differ.\n"));
    return failures == 0;
  }

 private:
  void pair_columns() {
    const std::vector<Column> of_b = columns_of(*b_);
    std::multimap<std::string, std::size_t> named;
    for (std::size_t i = 0; i < of_b.size(); ++i) named.emplace(of_b[i].name(), i);
    std::set<std::size_t> taken;
    for (const Column& column : columns_of(*a_)) {
      const auto [first, end] = named.equal_range(column.name());
      const auto found =
          std::find_if(first, end, [&](auto& one) { return taken.insert(one.second).second; });
      if (found == end) {
        unpaired_.push_back({column.name(), "DIFFERENT: only in A"});
        continue;
      }
      const Column& partner = of_b[found->second];
      differences_.push_back({.a = column,
                              .b = partner,
                              .always_allowed = options_.absolute_tolerance,
                              .mismatch = mismatch_of(*a_, column, *b_, partner)});
    }
    for (std::size_t i = 0; i < of_b.size(); ++i) {
      if (!taken.contains(i)) unpaired_.push_back({of_b[i].name(), "DIFFERENT: only in B"});
    }
  }

  /// Without a least scale, values that happen to be near 0 would fail any tolerance.
  void find_scales() {
    std::vector<Statistics> statistics;
    const Entry* measured = nullptr;
    for (Difference& difference : differences_) {
      const Column& column = difference.a;
      if (!difference.mismatch.empty() || column.entry->box().empty()) continue;
      if (std::exchange(measured, column.entry) != column.entry) {
        statistics = statistics_of(comm_, *a_, column.record);
      }
      difference.least_scale =
          std::sqrt(statistics[column.component].finite_squares / column.entry->box().size());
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

  void compare_species(Group columns) {
    const auto found = std::ranges::find_if(columns, [](const Difference* column) {
      const Entry& entry = *column->a.entry;
      return entry.attribute_name() == "id" && entry.element.components == 1 &&
             column->a.is_numeric() && column->b.entry->element.components == 1;
    });
    if (found == columns.end()) return compare_in_order(columns);
    Difference& ids = **found;
    Difference trial = ids;
    compare_in_order({&trial});
    combine_over_ranks(comm_, {&trial, 1});
    if (trial.worst == 0) return compare_in_order(columns);

    const auto others = std::ranges::partition(columns, [&](const Difference* column) {
      return column->a.entry->box() == ids.a.entry->box();
    });
    compare_by_id(comm_, *a_, *b_, {columns.begin(), others.begin()}, ids);
    compare_in_order({others.begin(), others.end()});
  }

  /// Columns of the same two records are read together.
  void compare_in_order(const Group& columns) {
    std::map<std::pair<std::size_t, std::size_t>, Group> by_records;
    for (Difference* const column : columns) {
      by_records[{column->a.record, column->b.record}].push_back(column);
    }
    read_together(comm_, [&] {
      Window of_a;
      Window of_b;
      for (const auto& [records, group] : by_records) compare_records(group, of_a, of_b);
    });
  }

  void compare_records(const Group& group, Window& of_a, Window& of_b) const {
    const Column& x = group.front()->a;
    const Column& y = group.front()->b;
    const std::int64_t a_bytes = x.entry->element.bytes();
    const std::int64_t b_bytes = y.entry->element.bytes();
    Entry covered = *x.entry;
    if (!x.entry->constant.empty() && !y.entry->constant.empty() && !covered.box().empty()) {
      covered.shape.clear();  // one element stands for all
    }
    for_each_window(comm_, covered, std::max(a_bytes, b_bytes), [&](const Tile& tile) {
      const Elements xs{of_a.read(*a_, x.record, tile), a_bytes};
      const Elements ys{of_b.read(*b_, y.record, tile), b_bytes};
      for (Difference* const column : group) column->add(xs, ys, tile.box.size());
    });
  }

  const Communicator& comm_;
  const Options& options_;
  std::shared_ptr<Source> a_;
  std::shared_ptr<Source> b_;
  std::vector<Difference> differences_;
  Table unpaired_;
};

}  // namespace

bool compare(const Communicator& comm, const Options& options) {
  return Comparison(comm, options).report();
}

}  // namespace haloark::cli
