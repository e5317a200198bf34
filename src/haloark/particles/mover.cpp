#include "haloark/particles/mover.hpp"

#include <algorithm>
#include <atomic>

#include "haloark/core/fail.hpp"
#include "haloark/particles/species.hpp"
#include "haloark/plan/grid_route.hpp"

namespace haloark::detail {
namespace {

// Opening windows takes tag 0.
constexpr int count_tag = 1;
constexpr int parcel_tag = 2;

std::int64_t total(std::span<const PeerCount> peers) {
  std::int64_t sum = 0;
  for (const PeerCount& peer : peers) sum += peer.count;
  return sum;
}

std::vector<int> neighbours_in(const Layout& layout) {
  const Widths one{{1, 1, 1}, {1, 1, 1}};
  std::vector<int> ranks;
  for (const Route::Peer& peer : fill_route(layout.partition(), layout.comm().rank(), {one}).sends)
    ranks.push_back(peer.rank);
  return ranks;
}

RowLists row_lists(const Row* to, const Row* from) {
  return {.to = reinterpret_cast<const std::byte*>(to),
          .from = reinterpret_cast<const std::byte*>(from),
          .stride = sizeof(Row),
          .wide = false};
}

}  // namespace

Mover::Mover(const Execution& exec, std::optional<Space> space, MPI_Comm comm,
             const MigrationOptions& options)
    : exec_(exec),
      space_(space),
      comm_(comm),
      carrier_(agree_on_carrier(comm_, exec.device().memory(), options.transport)),
      remove_invalid_(options.remove_invalid) {
  if (!options.keep_removed) return;
  removed_ = std::make_shared<RemovedParticles>(
      RemovedParticles{exec, BasicArchive(exec.device().memory())});
}

Mover::Mover(const Execution& exec, const Layout& layout, const Domain<3>& domain,
             const MigrationOptions& options)
    : Mover(exec, Space(layout, domain), layout.comm().handle(), options) {
  comm_.together([&] { searcher_ = Searcher(exec.device(), *space_, layout); });
  const std::vector<int> neighbours = neighbours_in(layout);
  windows_ = open_windows(comm_, neighbours, exec.device().is_host() && carrier_.may_bypass_mpi);
  carrier_.choice.reason += windows_text(windows_, neighbours.size());
}

Mover::Mover(const Execution& exec, MPI_Comm comm, const MigrationOptions& options)
    : Mover(exec, std::nullopt, comm, options) {
  comm_.together([&] { searcher_ = Searcher(exec.device(), comm_); });
}

Mover::~Mover() {
  if (exec_.device().runtime_alive()) exec_.device().fence();  // an unpack may be reading a buffer
}

void Mover::start(std::size_t count, const Indices* destinations,
                  std::span<const Attribute> attributes) {
  const Device& device = exec_.device();
  check_running(device);
  const Patience patience(carrier_.warn_after_seconds);
  if (in_flight_) {  // other ranks may have finished it, so they must be told
    discovery_.run(comm_, count_tag, {}, patience);
    comm_.agree("this object already has a migration in flight: finish that first");
  }
  const Region region(device, Label::migrate);
  attributes_.assign(attributes.begin(), attributes.end());
  for (const Attribute& attribute : attributes)
    GhostedSpecies::reorder(attribute.view(), "migrated");

  // A rank that has failed sends nothing, but keeps in step until all have heard of it.
  std::span<const Finding> findings;
  auto failure = failure_of([&] {
    findings = find(count, destinations);
    manifest_.count(findings, comm_.rank());
    if (manifest_.removed() > 0) refuse_ownerless(findings, destinations);
  });
  if (failure) manifest_.count({}, comm_.rank());
  const auto incoming = discovery_.run(comm_, count_tag, manifest_.outgoing(), patience);
  const Refill refill(failure ? 0 : static_cast<std::int64_t>(count), manifest_.holes(),
                      total(incoming));
  if (!failure) failure = failure_of([&] { make_room(refill, incoming); });
  comm_.agree(failure, parcel_.signature(), "the types, shapes or order of the particles' Views");

  departures_.trim_windows(windows_);
  if (space_ && manifest_.any_wraps()) searcher_.wrap(device, space_->positions_in(attributes));
  const Manifest::Lists lists = manifest_.write(device, refill);
  plan_launches(refill, lists);
  pack_.run(device, Label::pack);
  std::atomic_thread_fence(std::memory_order_release);  // a window's bytes, before their notice
  exchange_.start(device, carrier_, {comm_.handle(), parcel_tag}, departures_.traffic(),
                  arrivals_.traffic());

  const auto is_invalid = [](const Finding& finding) { return finding.target == Finding::invalid; };
  result_ = {.count = static_cast<std::size_t>(refill.new_count),
             .sent = static_cast<std::size_t>(manifest_.sent()),
             .received = static_cast<std::size_t>(refill.arrivals),
             .removed = static_cast<std::size_t>(manifest_.removed()),
             .invalid = static_cast<std::size_t>(
                 manifest_.removed() > 0 ? std::ranges::count_if(findings, is_invalid) : 0),
             .arrivals = Arrivals(lists.arrivals),
             .removed_particles = removed_};
  targets_.clear();
  for (const Attribute& attribute : attributes) targets_.push_back(attribute.view().copy());
  in_flight_ = true;
}

bool Mover::advance(Wait wait) {
  const Device& device = exec_.device();
  in_flight_ = false;  // stays so if anything throws
  check_running(device);
  const Region region(device, Label::migrate);
  in_flight_ = !exchange_.advance(device, wait);
  if (in_flight_) return false;
  std::atomic_thread_fence(std::memory_order_acquire);
  unpack_.run(device, Label::unpack);
  check_variables_kept();
  attributes_.clear();
  targets_.clear();
  return true;
}

void Mover::check_variables_kept() const {
  for (std::size_t i = 0; i < targets_.size(); ++i) {
    if (attributes_[i].view().describe().data == targets_[i]->describe().data) continue;
    exec_.device().fence();  // the old storage may go next
    fail(targets_[i]->name(),
         " was resized or reassigned while its migration was in flight, so it lacks the arrivals: "
         "do that before `start` or after `finish`");
  }
}

std::span<const Finding> Mover::find(std::size_t count, const Indices* destinations) {
  const Device& device = exec_.device();
  const auto particles = static_cast<std::int64_t>(count);
  check_particles(device, count, attributes_, true);
  parcel_.lay_out(attributes_);
  if (space_) {
    return searcher_.find(device, particles, space_->positions_in(attributes_));
  }
  const ViewHandle& view = destinations->view();
  const Descriptor ranks = view.describe();
  view.check_access(device, ranks, false);
  if (ranks.rank != 1 || ranks.extents[0] < particles) {
    fail("there must be ", count, " destinations, but ", view.name(), " is ",
         shape_text(ranks.extents, ranks.rank));
  }
  return searcher_.find(device, particles, ranks);
}

void Mover::refuse_ownerless(std::span<const Finding> findings, const Indices* destinations) const {
  if (destinations != nullptr) {
    if (!remove_invalid_)
      refuse_findings(findings, Finding::invalid, "destination", destinations->view(),
                      "neither a rank nor remove_particle");
    return;
  }
  const ViewHandle& view = attributes_.front().view();
  if (!remove_invalid_) refuse_findings(findings, Finding::invalid, "position", view, "not finite");
  refuse_findings(findings, Finding::beyond_wall, "position", view, "beyond a wall");
}

void Mover::make_room(const Refill& refill, std::span<const PeerCount> incoming) {
  const Device& device = exec_.device();
  grow_particles(device, attributes_, refill.old_count, refill.new_count);
  check_rows_apart(attributes_, std::max(refill.old_count, refill.new_count), spans_);
  manifest_.make_room(device, refill);
  departures_.lay_out(device, manifest_.outgoing(), parcel_.bytes(), windows_, true);
  arrivals_.lay_out(device, incoming, parcel_.bytes(), windows_, false);
  exchange_.reserve(device, carrier_, departures_.capacity(), arrivals_.capacity());
  if (!removed_) return;
  removed_->archive.resize(exec_, manifest_.removed() * parcel_.bytes());
  removed_->signature = parcel_.signature();
}

// Pieces with one list stay together, so that a host can move them in tiles.
void Mover::plan_launches(const Refill& refill, const Manifest::Lists& lists) {
  const auto for_each_array = [&](std::int64_t count, const auto& visit) {
    for (std::size_t i = 0; i < attributes_.size() && count > 0; ++i)
      visit(i, rows(attributes_[i].view().describe(), 0, count));
  };
  pack_.clear();
  unpack_.clear();
  for (const Dock::Stretch& stretch : departures_.stretches()) {
    for_each_array(stretch.count, [&](std::size_t i, const Descriptor& array) {
      pack_.add(copy_piece(parcel_.column(i, array, stretch.data), array,
                           row_lists(nullptr, lists.sent + stretch.first)));
    });
  }
  std::byte* kept = removed_ ? removed_->archive.data() : nullptr;
  for_each_array(
      removed_ ? manifest_.removed() : 0, [&](std::size_t /*i*/, const Descriptor& array) {
        pack_.add(copy_piece(dense(array, kept), array, row_lists(nullptr, lists.removed)));
        kept += array.bytes();
      });
  for (const Dock::Stretch& stretch : arrivals_.stretches()) {
    for_each_array(stretch.count, [&](std::size_t i, const Descriptor& array) {
      unpack_.add(copy_piece(array, parcel_.column(i, array, stretch.data),
                             row_lists(lists.arrivals + stretch.first, nullptr)));
    });
  }
  for_each_array(refill.moves, [&](std::size_t /*i*/, const Descriptor& array) {
    unpack_.add(copy_piece(array, array, row_lists(lists.fill_to, lists.fill_from)));
  });
}

}  // namespace haloark::detail
