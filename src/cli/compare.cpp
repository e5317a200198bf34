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
      : Comparison(comm, options, open(comm, options, 0), open(comm, options, 1)) {}

  bool report() const {
    Table table{{"record", "worst difference", "relative"}};
    if (has_kernels_) table.front().emplace_back("log ratio of norms");
    table.front().emplace_back("result");
    std::size_t failures = unpaired_.size();
    for (const Difference& difference : differences_) {
      failures += passes(difference) ? 0 : 1;
      table.push_back(row_of(difference));
    }
    table.insert(table.end(), unpaired_.begin(), unpaired_.end());
    print(table);
    if (failures == 0) refuse_unread_records();
    std::cout << (failures == 0 ? "The files agree.\n"
                                : concat(failures, " of ", table.size() - 1, " records differ.\n"));
    return failures == 0;
  }

 private:
  Comparison(const Communicator& comm, const Options& options, const Input& a, const Input& b)
      : comm_(comm),
        options_(options),
        a_(a.source),
        b_(b.source),
        has_kernels_(options.has_reference || a.format == Format::specfem ||
                     b.format == Format::specfem) {
    pair_columns(a.format == Format::raw || b.format == Format::raw);
    if (options.tolerance > 0) find_scales();
    compare_elements();
    combine_over_ranks(comm, differences_);
  }

  void refuse_unread_records() const {
    for (const Source* source : {a_.get(), b_.get()}) {
      for (const std::string& name : source->catalogue().passed_over) {
        if (!options_.selects(name)) continue;
        fail("the rest agrees, but in ", source->path(), ", ", name, ' ', unreadable,
             "; choose the others with --records");
      }
    }
  }

  static Wide log_ratio(const Difference& difference) {
    const Wide reference = difference.squares_of_a;
    return difference.squares_of_b == reference ? 0 : std::log(difference.squares_of_b / reference);
  }

  bool passes(const Difference& difference) const {
    const bool norms_agree = !has_kernels_ || difference.worst_relative == 0 ||
                             std::abs(log_ratio(difference)) <= options_.tolerance;
    return difference.mismatch.empty() && difference.worst_relative <= options_.tolerance &&
           norms_agree;
  }

  std::vector<std::string> row_of(const Difference& difference) const {
    std::vector row{difference.a.name()};
    if (!difference.mismatch.empty()) return {row.front(), "DIFFERENT: " + difference.mismatch};
    const auto add = [&](Wide number) {
      row.push_back(difference.a.is_numeric() ? concat(number) : "-");
    };
    add(difference.worst);
    add(difference.worst_relative);
    if (has_kernels_) add(log_ratio(difference));
    const char* const if_passed = difference.worst == 0 ? "equal" : "within tolerance";
    row.emplace_back(passes(difference) ? if_passed : "DIFFERENT");
    return row;
  }

  /// By name, and then by the names that they had before a conversion. A raw file's field has none.
  void pair_columns(bool has_nameless) {
    std::vector<Column> of_a = columns_of(*a_);
    std::erase_if(of_a, [&](const Column& column) { return !options_.selects(column.name()); });
    const std::vector<Column> of_b = columns_of(*b_);
    const bool by_place = has_nameless && !of_a.empty() && of_a.size() == of_b.size() &&
                          of_a.front().record == of_a.back().record &&
                          of_b.front().record == of_b.back().record;
    std::map<std::string, std::size_t> named;
    for (std::size_t i = 0; i < of_b.size(); ++i) named.emplace(of_b[i].name(), i);
    for (std::size_t i = 0; i < of_b.size(); ++i) named.emplace(of_b[i].former_name(), i);
    std::set<std::size_t> taken;
    for (const Column& column : of_a) {
      auto found = named.find(by_place ? of_b[&column - of_a.data()].name() : column.name());
      if (found == named.end()) found = named.find(column.former_name());
      if (found == named.end() || !taken.insert(found->second).second) {
        if (!column.entry->is_filler) unpaired_.push_back({column.name(), "DIFFERENT: only in A"});
        continue;
      }
      const Column& partner = of_b[found->second];
      differences_.push_back({.a = column,
                              .b = partner,
                              .always_allowed = options_.absolute_tolerance,
                              .mismatch = mismatch_of(*a_, column, *b_, partner)});
    }
    for (std::size_t i = 0; i < of_b.size() && !options_.has_reference; ++i) {
      const Entry& entry = *of_b[i].entry;
      if (taken.contains(i) || entry.is_filler || !options_.selects(of_b[i].name())) continue;
      unpaired_.push_back({of_b[i].name(), "DIFFERENT: only in B"});
    }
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
      difference.least_scale = share * std::sqrt(statistics[column.component].finite_squares /
                                                 column.entry->box().size());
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
  bool has_kernels_;
  std::vector<Difference> differences_;
  Table unpaired_;
};

}  // namespace

bool compare(const Communicator& comm, const Options& options) {
  return Comparison(comm, options).report();
}

}  // namespace haloark::cli
