#include "haloark/particles/detail/migrator.hpp"

#include <algorithm>

#include "haloark/archive/detail/archive_state.hpp"
#include "haloark/core/detail/fail.hpp"
#include "haloark/particles/detail/finders.hpp"
#include "haloark/particles/detail/host_search.hpp"
#include "haloark/particles/detail/species.hpp"
#include "haloark/particles/migration.hpp"
#include "haloark/plan/detail/grid_pattern.hpp"

namespace haloark::detail {
namespace {

static_assert(remove_particle == FindDestinations::remove);

std::int64_t total(std::span<const PeerCount> peers) {
  std::int64_t sum = 0;
  for (const PeerCount& peer : peers) sum += peer.count;
  return sum;
}

std::vector<int> neighbours_in(const DecompositionImpl& decomposition) {
  const Widths one{{1, 1, 1}, {1, 1, 1}};
  return peers_of(
      fill_pattern(decomposition.partition(), decomposition.comm().rank(), {one}).sends);
}

MPI_Comm after_meeting(MPI_Comm comm) {
  meet(comm);
  return comm;
}

void list_messages(std::span<const PeerCount> peers, std::size_t particle_bytes,
                   std::vector<Message>& messages) {
  messages.clear();
  for (const auto& [rank, count] : peers) messages.push_back({rank, count * particle_bytes});
}

IndexList part_of(IndexList list, std::int64_t first, std::int64_t count) {
  return {list.entries + first * list.stride, list.stride, count, list.wide};
}

/// Visits the messages' bytes, with the number of the first particle in them and how many there
/// are. Archives that lie end to end are taken as one, so that many peers need no more copies than
/// one.
template <class Visit>
void for_each_stretch(std::span<const ArchiveCore> archives, std::span<const PeerCount> peers,
                      std::int64_t pitch, const Visit& visit) {
  std::int64_t first = 0;
  for (std::size_t i = 0; i < archives.size();) {
    std::byte* const data = archives[i].data();
    std::int64_t count = 0;
    for (; i < archives.size() && archives[i].data() == data + count * pitch; ++i)
      count += peers[i].count;
    visit(data, first, count);
    first += count;
  }
}

}  // namespace

Migrator::Migrator(const Execution& exec, std::optional<Geometry> geometry, MPI_Comm comm,
                   const std::vector<int>& neighbours, const MigrationOptions& options)
    : exec_(exec),
      geometry_(geometry),
      exchange_(exec.executor(), comm, Protocol::agreed, neighbours, options.transport),
      send_lists_(exchange_.comm(), neighbours, options.remove_invalid) {
  if (!options.keep_removed) return;
  removed_ = std::make_shared<RemovedParticles>(
      RemovedParticles{exec, BasicArchive(exec.executor().memory())});
}

Migrator::Migrator(const Execution& exec, const DecompositionImpl& decomposition,
                   const Domain<3>& domain, const MigrationOptions& options)
    : Migrator(exec, Geometry(decomposition, domain), decomposition.comm().handle(),
               neighbours_in(decomposition), options) {
  comm().run_collectively(
      [&] { send_lists_.go_by_positions(exec.executor(), *geometry_, decomposition); });
}

Migrator::Migrator(const Execution& exec, MPI_Comm comm, const MigrationOptions& options)
    : Migrator(exec, std::nullopt, after_meeting(comm), {}, options) {}

Migrator::~Migrator() {
  if (exec_.executor().runtime_alive())
    exec_.executor().fence();  // an unpack may be reading a buffer
}

void Migrator::start(std::size_t count, const Indices* destinations,
                     std::span<const Attribute> attributes) {
  const Executor& executor = exec_.executor();
  check_running(executor);
  const StallWarning warning(exchange_.config().warn_after_seconds);
  if (in_flight_) {  // other ranks may have finished it, so they must be told
    counts_.run(comm(), {}, warning);
    comm().agree("this object already has a migration in flight: finish that first");
  }
  const Region region(executor, Label::migrate);
  attributes_.assign(attributes.begin(), attributes.end());
  for (const Attribute& attribute : attributes)
    GhostedSpecies::reorder(attribute.view(), "migrated");

  // A rank that has failed sends nothing, but keeps in step until all have heard of it.
  auto failure = failure_of([&] { find(count, destinations); });
  incoming_ =
      counts_.run(comm(), failure ? std::span<const PeerCount>() : send_lists_.outgoing(), warning);
  if (!failure) {
    const IndexList holes = lists().rising_rows();
    backfill_ = {static_cast<std::int64_t>(count), reinterpret_cast<const Row*>(holes.entries),
                 holes.count, total(incoming_)};
    failure = failure_of([&] { make_room(); });
  }
  comm().agree(failure, layout_.signature(), "the types, shapes or order of the particles' Views");

  exchange_.trim();
  targets_.clear();
  for (const Attribute& attribute : attributes) targets_.push_back(attribute.view().copy());
  pack();
  exchange_.start(executor);
  list_fillers();

  result_ = {.count = static_cast<std::size_t>(backfill_.new_count()),
             .sent = static_cast<std::size_t>(total(send_lists_.outgoing())),
             .received = static_cast<std::size_t>(backfill_.arrivals),
             .removed = static_cast<std::size_t>(lists().count(Slot::removed)),
             .invalid = static_cast<std::size_t>(lists().flagged()),
             .arrivals = Arrivals(backfill_.holes, backfill_.leavers, count),
             .removed_particles = removed_};
  in_flight_ = true;
}

bool Migrator::advance(Wait wait) {
  const Executor& executor = exec_.executor();
  in_flight_ = false;  // stays so if anything throws
  check_running(executor);
  const Region region(executor, Label::migrate);
  in_flight_ = !exchange_.advance(executor, wait);
  if (in_flight_) return false;
  unpack();
  check_variables_kept();
  attributes_.clear();
  targets_.clear();
  return true;
}

void Migrator::check_variables_kept() const {
  for (std::size_t i = 0; i < targets_.size(); ++i) {
    if (attributes_[i].view().describe().data == targets_[i]->describe().data) continue;
    exec_.executor().fence();  // the old storage may go next
    fail(targets_[i]->name(),
         " was resized or reassigned while its migration was in flight, so it lacks the arrivals: "
         "do that before `start` or after `finish`");
  }
}

void Migrator::find(std::size_t count, const Indices* destinations) {
  const Executor& executor = exec_.executor();
  const auto particles = static_cast<std::int64_t>(count);
  check_particles(executor, count, attributes_, true);
  layout_.lay_out(attributes_);
  if (geometry_) {
    position_views_ = geometry_->position_views(attributes_);
    send_lists_.find(executor, particles, geometry_->positions_in(attributes_));
    const ViewHandle& view = attributes_.front().view();
    lists().refuse(executor, Slot::invalid, "position", view, "not finite");
    lists().refuse(executor, Slot::outside, "position", view, "beyond a wall");
    return;
  }
  const ViewHandle& view = destinations->view();
  const StridedArray ranks = view.describe();
  view.check_access(executor, ranks, false);
  if (ranks.rank != 1 || ranks.extents[0] < particles) {
    fail("there must be ", count, " destinations, but ", view.name(), " is ",
         shape_text(ranks.extents, ranks.rank));
  }
  send_lists_.find(executor, IndexList::of(ranks, particles));
  lists().refuse(executor, Slot::invalid, "destination", view,
                 "neither a rank nor remove_particle");
}

void Migrator::make_room() {
  const Executor& executor = exec_.executor();
  grow_particles(executor, attributes_, backfill_.old_count, backfill_.new_count());
  const std::int64_t used = std::max(backfill_.old_count, backfill_.new_count());
  positions_are_shared_ = check_rows_apart(attributes_, used, spans_) < position_views_;
  // The open holes vary from none to all, so there is room for all.
  const std::size_t filler_bytes = backfill_.leavers * sizeof(Row);
  fillers_.make_room(executor, executor.memory(), filler_bytes, filler_bytes / 4);
  backfill_.fillers = fillers_.as<Row>();
  list_messages(send_lists_.outgoing(), layout_.bytes(), sends_);
  list_messages(incoming_, layout_.bytes(), receives_);
  exchange_.prepare(executor, sends_, receives_);
  if (!removed_) return;
  ArchiveState& kept = removed_->archive.storage();
  kept.clear();
  kept.use_on(exec_);
  kept.grow_to_hold(executor, lists().count(Slot::removed) * layout_.bytes());
  removed_->signature = layout_.signature();
}

// Only a device can count its moves, so there every open hole gets a filler.
void Migrator::list_fillers() {
  const Executor& executor = exec_.executor();
  moves_ = backfill_.open_holes();
  if (moves_ == 0) return;
  if (!executor.is_host()) return executor.launch(backfill_);
  moves_ = backfill_.moves();
  const int shares = executor.shares(moves_ / least_share_particles);
  executor.for_each_share(Label::bucket, shares, [&](int share) {
    backfill_.list_fillers(share_start(moves_, shares, share),
                           share_start(moves_, shares, share + 1));
  });
}

/// The wrapped positions that the search has kept, in the shape of one of the positions' Views.
StridedArray Migrator::found_positions(std::size_t view) const {
  StridedArray array = targets_[view]->describe();
  const std::int64_t scalar = array.element.scalar_bytes;
  array.data = lists().positions() + view * scalar;
  array.strides = {3 * scalar, scalar};
  return array;
}

void Migrator::wrap_in_place(std::int64_t first_slot, std::int64_t end_slot,
                             CopyBatch& batch) const {
  const IndexList to = lists().rows(first_slot, end_slot);
  const IndexList from = lists().findings(first_slot, end_slot);
  for (std::size_t i = 0; i < position_views_ && to.count > 0; ++i)
    batch.add(
        strided_copy(rows(targets_[i]->describe(), 0, to.count), found_positions(i), &to, &from));
}

// Copies with one list stay together, so that a host can move them in tiles.
void Migrator::pack() {
  const std::int64_t slots = lists().slots();
  if (positions_are_shared_) {  // then the other View must pack the wrapped values too
    wrap_.clear();
    wrap_in_place(Slot::first_peer, slots, wrap_);
    wrap_.run(exec_.executor(), Label::wrap);
  }
  pack_.clear();
  const auto pitch = static_cast<std::int64_t>(layout_.bytes());
  const IndexList sent_rows = lists().rows(Slot::first_peer, slots);
  const IndexList sent_findings = lists().findings(Slot::first_peer, slots);
  for_each_stretch(
      exchange_.outgoing(), send_lists_.outgoing(), pitch,
      [&](std::byte* data, std::int64_t first, std::int64_t count) {
        ArchiveCore archive(Direction::pack, data, count * pitch);
        for (const std::size_t i : layout_.order()) {
          const bool is_found = i < position_views_;
          pack_.add(archive.append(is_found ? found_positions(i) : targets_[i]->describe(),
                                   part_of(is_found ? sent_findings : sent_rows, first, count),
                                   {.row_pitch = pitch}));
        }
      });
  if (removed_ && lists().count(Slot::removed) > 0) {
    for (const AnyView& view : targets_)
      pack_.add(removed_->archive.storage().core.append(
          view->describe(), lists().rows(Slot::removed, Slot::removed + 1)));
  }
  wrap_in_place(Slot::wraps_and_stays, Slot::wraps_and_stays + 1, pack_);
  pack_.run(exec_.executor(), Label::pack);
}

void Migrator::unpack() {
  unpack_.clear();
  const auto pitch = static_cast<std::int64_t>(layout_.bytes());
  const auto extract = [&](std::byte* data, const Selection& selection) {
    if (selection.size() == 0) return;
    ArchiveCore archive(Direction::unpack, data, selection.size() * pitch);
    for (const std::size_t i : layout_.order())
      unpack_.add(archive.extract(targets_[i]->describe(), selection, {.row_pitch = pitch}));
  };
  const IndexList holes = lists().rising_rows();
  for_each_stretch(exchange_.incoming(), incoming_, pitch,
                   [&](std::byte* data, std::int64_t first, std::int64_t count) {
                     const std::int64_t into_holes =
                         std::clamp<std::int64_t>(holes.count - first, 0, count);
                     if (into_holes > 0) extract(data, part_of(holes, first, into_holes));
                     extract(data + into_holes * pitch,
                             Selection::rows(backfill_.old_count + first + into_holes - holes.count,
                                             count - into_holes));
                   });
  for (std::size_t i = 0; i < targets_.size() && moves_ > 0; ++i) {
    const IndexList to = part_of(holes, backfill_.arrivals, moves_);
    const IndexList from = IndexList::of(backfill_.fillers, moves_);
    const StridedArray array = rows(targets_[i]->describe(), 0, moves_);
    unpack_.add(strided_copy(array, array, &to, &from));
  }
  unpack_.run(exec_.executor(), Label::unpack);
}

}  // namespace haloark::detail

namespace haloark {

void MigrationResult::read_removed(const Attributes& views) const {
  if (!removed_particles)
    detail::fail("the removed particles were not kept: set keep_removed in the options");
  auto& [exec, archive, signature] = *removed_particles;
  detail::ParticleLayout layout;
  layout.lay_out(views.list());
  if (layout.signature() != signature) {
    detail::fail(
        "the removed particles need Views of the types, shapes and order that were migrated");
  }
  archive.rewind();
  archive.deserialize(exec, views, removed);
  exec.executor().fence();
}

namespace detail {

BasicMigration::BasicMigration(const Execution& exec, const DecompositionImpl& decomposition,
                               const Domain<3>& domain, const MigrationOptions& options)
    : migrator_(std::make_shared<Migrator>(exec, decomposition, domain, options)) {}

BasicMigration::BasicMigration(const Execution& exec, MPI_Comm comm,
                               const MigrationOptions& options)
    : migrator_(std::make_shared<Migrator>(exec, comm, options)) {}

Pending<MigrationResult> BasicMigration::begin(std::size_t count, const Indices* destinations,
                                               const Attributes& views) {
  migrator_->start(count, destinations, views.list());
  return Pending<MigrationResult>(migrator_.shared());
}

const TransportChoice& BasicMigration::transport() const { return migrator_->transport(); }

}  // namespace detail
}  // namespace haloark
