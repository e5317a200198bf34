#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "haloark/archive/detail/selection.hpp"
#include "haloark/plan/detail/index_map.hpp"

namespace haloark::detail {

/// What one rank sends, receives and copies in an exchange, whatever the fields.
struct CommPattern {
  /// Some elements of one of this rank's blocks. A box has global indices, and ghosts across a
  /// periodic side keep their unwrapped ones.
  struct Part {
    int block = 0;
    Selection selection;
    int peer = 0;   // for a send or a receive
    int route = 0;  // to the other end, among `routes`
  };

  struct Copy {
    Part from;
    Part to;
  };

  /// A part that was received, or one of this rank's own. Its route leads to it from the target.
  struct Term {
    static constexpr int own = -1;

    int received = own;  // an index into `receives`
    Part part;
    Index3 corner{};  // of the box that all of it would cover, with the target's indices
  };

  /// A box of points that all take the same terms, in this order. Or a list of rows, each of which
  /// takes the row that `sources` gives, counting through the terms' rows in turn.
  struct Sum {
    Part target;
    std::vector<Term> terms;
    std::optional<IndexList> sources{};
  };

  /// The rows that are copied and sent, rising, and each one's place if the copies and then the
  /// sends are counted through.
  struct ByRow {
    IndexList rows;
    IndexList places;
  };

  /// Keeps a list of rows, in host memory, for as long as this pattern or a copy of it lasts.
  IndexList keep(std::vector<std::int64_t> rows);

  /// Calls `visit` with the index list of every selection that has one. It may change them.
  template <class Visit>
  void for_each_list(const Visit& visit) {
    const auto visit_part = [&](Part& part) {
      if (IndexList* const list = part.selection.list()) visit(*list);
    };
    for (Part& part : sends) visit_part(part);
    for (Part& part : receives) visit_part(part);
    for (Copy& copy : copies) {
      visit_part(copy.from);
      visit_part(copy.to);
    }
    for (Sum& sum : sums) {
      visit_part(sum.target);
      if (sum.sources) visit(*sum.sources);
    }
  }

  // By rising peer. Both ends of a message list its parts in the same order.
  std::vector<Part> sends{};
  std::vector<Part> receives{};
  std::vector<Copy> copies{};   // where the rank is its own neighbour
  std::vector<Part> cleared{};  // set to zero

  /// Where terms are combined, `receives` and `copies` may overlap. These are the same moves,
  /// gathered by disjoint targets. So one kernel combines them, in a fixed order and without
  /// atomics.
  std::vector<Sum> sums{};
  /// With these, reversing a pattern of rows reads no list, so the lists may be on a device.
  std::optional<ByRow> by_row{};

  std::vector<std::shared_ptr<const std::vector<std::int64_t>>> lists{};
  /// The first crosses nothing. Every rank has the same.
  std::vector<Route> routes{Route()};
};

/// A term, and the box of a block that it covers.
struct Contribution {
  int block = 0;
  Box3 box;
  CommPattern::Term term;
};

/// Cuts each block until every contribution covers a region wholly or not at all, and gives a sum
/// for each region that has at least so many. The terms keep their order.
std::vector<CommPattern::Sum> box_sums(std::span<const Contribution> contributions,
                                       std::size_t least_terms = 1);

/// The pattern that adds its boxes where this one assigns them.
CommPattern adding(CommPattern pattern);

/// The pattern that carries the same parts back to their owners, with its sums.
CommPattern reversed(CommPattern pattern);

/// The peers of these parts, each once.
std::vector<int> peers_of(const std::vector<CommPattern::Part>& parts);

}  // namespace haloark::detail
