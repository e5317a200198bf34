#include "haloark/grid/schedule.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <utility>

namespace haloark::detail {
namespace {

/// Part of an array, or with a list, as many rows of it as the list has entries.
struct Selected {
  Descriptor array;
  const std::byte* list = nullptr;
};

Selected select(const Patch& patch, const ReadyRoute& route, const Box3& box) {
  if (route.route.rows.empty()) return {patch.cells(box)};
  return {rows(patch.cells({{}, {1, 1, 1}}), 0, box.size()),
          route.rows.data() + box.lo[0] * sizeof(std::int64_t)};
}

RowLists lists_of(const Selected& to, const Selected& from) {
  return {.to = to.list, .from = from.list, .stride = sizeof(std::int64_t)};
}

Piece assignment(const Selected& to, const Selected& from) {
  return copy_piece(to.array, from.array, lists_of(to, from));
}

bool is_local(const Route::Sum& sum) { return sum.terms.back().peer == Route::Term::own; }

}  // namespace

Schedule::Schedule(Cargo cargo, std::vector<const ReadyRoute*> routes)
    : cargo_(std::move(cargo)),
      routes_(std::move(routes)),
      signature_(cargo_.signature()),
      order_(cargo_.order()),
      sends_(letters(&Route::sends)),
      receives_(letters(&Route::receives)) {}

std::vector<Letter> Schedule::letters(Peers peers) const {
  std::map<int, std::size_t> bytes_by_rank;
  for (std::size_t item = 0; item < routes_.size(); ++item) {
    for (const Route::Peer& peer : routes_[item]->route.*peers) {
      for (const Spot& spot : peer.spots)
        bytes_by_rank[peer.rank] += spot.box.size() * cargo_.items()[item].cell_bytes();
    }
  }
  std::vector<Letter> list;
  list.reserve(bytes_by_rank.size());
  for (const auto& [rank, bytes] : bytes_by_rank) list.push_back({rank, bytes});
  return list;
}

/// For each item. In a message they go by falling alignment, so that none needs padding.
std::vector<Schedule::Images> Schedule::images(Peers peers, std::span<const Letter> letters,
                                               std::span<std::byte* const> messages,
                                               std::span<const CellOrder> orders) const {
  const auto items = cargo_.items();
  std::vector<std::size_t> widest_first(items.size());
  std::iota(widest_first.begin(), widest_first.end(), 0);
  std::ranges::stable_sort(widest_first, std::greater{},
                           [&](auto i) { return word_dividing(items[i].element.bytes()); });

  std::vector<std::byte*> cursors(messages.begin(), messages.end());
  std::vector<Images> all(items.size());
  for (const std::size_t item : widest_first) {
    for (const Route::Peer& peer : routes_[item]->route.*peers) {
      const auto message = static_cast<int>(
          std::ranges::lower_bound(letters, peer.rank, {}, &Letter::rank) - letters.begin());
      std::vector<Image>& images = all[item].emplace_back();
      for (const auto& [block, box] : peer.spots) {
        const Descriptor shape{
            .extents = {box.extent(0), box.extent(1), box.extent(2), items[item].components, 1},
            .element = items[item].element,
            .rank = max_rank};
        images.push_back({message, dense_cells(shape, cursors[message], orders[message])});
        cursors[message] += shape.bytes();
      }
    }
  }
  return all;
}

void Schedule::pack(const Device& device, std::span<std::byte* const> messages) {
  if (!pack_.is_planned()) {
    std::vector<Pass::Move> moves;
    const auto sent = images(&Route::sends, sends_, messages, std::vector(sends_.size(), order_));
    for (std::size_t item = 0; item < routes_.size(); ++item) {
      const ReadyRoute& route = *routes_[item];
      for (std::size_t peer = 0; peer < sent[item].size(); ++peer) {
        for (std::size_t i = 0; const auto& [block, box] : route.route.sends[peer].spots) {
          const Image& image = sent[item][peer][i++];
          moves.push_back(
              {assignment({image.array}, select(cargo_.source(item, block), route, box)),
               image.message});
        }
      }
    }
    pack_.plan(device, std::move(moves), messages, true);
  }
  pack_.run(device, Label::pack, messages);
}

void Schedule::plan_local_moves(const Device& device) {
  if (local_.is_planned()) return;
  std::vector<Pass::Move> moves;
  for (std::size_t item = 0; item < routes_.size(); ++item) {
    const ReadyRoute& route = *routes_[item];
    for (const Route::Sum& sum : route.route.sums) {
      if (is_local(sum)) add_sum(item, sum, {}, moves);
    }
    if (!route.route.sums.empty()) continue;
    for (const auto& [from, to] : route.route.copies) {
      moves.push_back({assignment(select(cargo_.target(item, to.block), route, to.box),
                                  select(cargo_.source(item, from.block), route, from.box))});
    }
  }
  local_.plan(device, std::move(moves), {}, false);
}

void Schedule::move_locally(const Device& device) { local_.run(device, label_for(Label::copy)); }

void Schedule::unpack(const Device& device, std::span<std::byte* const> messages,
                      std::span<const CellOrder> orders) {
  if (!unpack_.is_planned() || !std::ranges::equal(orders, peer_orders_)) {
    std::vector<Pass::Move> moves;
    const auto received = images(&Route::receives, receives_, messages, orders);
    for (std::size_t item = 0; item < routes_.size(); ++item) {
      const ReadyRoute& route = *routes_[item];
      for (const Route::Sum& sum : route.route.sums) {
        if (!is_local(sum)) add_sum(item, sum, received[item], moves);
      }
      for (std::size_t peer = 0; route.route.sums.empty() && peer < received[item].size(); ++peer) {
        for (std::size_t i = 0; const auto& [block, box] : route.route.receives[peer].spots) {
          const Image& image = received[item][peer][i++];
          moves.push_back(
              {assignment(select(cargo_.target(item, block), route, box), {image.array}),
               image.message});
        }
      }
    }
    unpack_.plan(device, std::move(moves), messages, false);
    peer_orders_.assign(orders.begin(), orders.end());
  }
  unpack_.run(device, label_for(Label::unpack), messages);
}

void Schedule::add_sum(std::size_t item, const Route::Sum& sum, const Images& received,
                       std::vector<Pass::Move>& moves) const {
  const ReadyRoute& route = *routes_[item];
  const auto source_of = [&](const Route::Term& term) -> std::pair<Selected, int> {
    if (term.peer == Route::Term::own) {
      return {select(cargo_.source(item, term.part.block), route, term.part.box), Pass::no_message};
    }
    const Image& image = received[term.peer][term.spot];
    const Index3 origin = route.route.rows.empty()
                              ? route.route.receives[term.peer].spots[term.spot].box.lo
                              : Index3{};
    return {select({image.array, origin}, route, term.part.box), image.message};
  };
  const Selected to = select(cargo_.target(item, sum.target.block), route, sum.target.box);
  Traversal traversal(to.array, source_of(sum.terms.front()).first.array, to.list != nullptr);
  for (const Route::Term& term : sum.terms) traversal.admit(source_of(term).first.array);

  for (std::int32_t earlier = 0; const Route::Term& term : sum.terms) {
    const auto [from, message] = source_of(term);
    moves.push_back(
        {traversal.piece(to.array, from.array, lists_of(to, from), cargo_.errand().combine),
         message});
    moves.back().piece.earlier_terms = earlier++;
  }
}

Label Schedule::label_for(Label assigning) const {
  return cargo_.errand().combine == Combine::assign ? assigning : Label::add;
}

}  // namespace haloark::detail
