#include "haloark/particles/detail/migrator.hpp"

#include <algorithm>

#include "haloark/archive/detail/archive_state.hpp"
#include "haloark/core/detail/fail.hpp"
#include "haloark/particles/detail/species.hpp"
#include "haloark/particles/migration.hpp"
#include "haloark/plan/detail/grid_pattern.hpp"

namespace haloark::detail {
namespace {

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

}  // namespace

Migrator::Migrator(const Execution& exec, std::optional<Geometry> geometry, MPI_Comm comm,
                   std::span<const int> neighbours, const MigrationOptions& options)
    : exec_(exec),
      geometry_(geometry),
      exchange_(exec.executor(), comm, Protocol::agreed, neighbours, options.transport),
      remove_invalid_(options.remove_invalid) {
  if (!options.keep_removed) return;
  removed_ = std::make_shared<RemovedParticles>(
      RemovedParticles{exec, BasicArchive(exec.executor().memory())});
}

Migrator::Migrator(const Execution& exec, const DecompositionImpl& decomposition,
                   const Domain<3>& domain, const MigrationOptions& options)
    : Migrator(exec, Geometry(decomposition, domain), decomposition.comm().handle(),
               neighbours_in(decomposition), options) {
  comm().run_collectively(
      [&] { classifier_ = Classifier(exec.executor(), *geometry_, decomposition); });
}

Migrator::Migrator(const Execution& exec, MPI_Comm comm, const MigrationOptions& options)
    : Migrator(exec, std::nullopt, after_meeting(comm), {}, options) {
  exchange_.comm().run_collectively(
      [&] { classifier_ = Classifier(exec.executor(), exchange_.comm()); });
}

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
  std::span<const Destination> listed;
  auto failure = failure_of([&] {
    listed = find(count, destinations);
    send_lists_.count(listed, comm().rank());
    if (send_lists_.removed() > 0) refuse_ownerless(listed, destinations);
  });
  if (failure) send_lists_.count({}, comm().rank());
  incoming_ = counts_.run(comm(), send_lists_.outgoing(), warning);
  const Backfill backfill(failure ? 0 : static_cast<std::int64_t>(count), send_lists_.holes(),
                          total(incoming_));
  if (!failure) failure = failure_of([&] { make_room(backfill); });
  comm().agree(failure, layout_.signature(), "the types, shapes or order of the particles' Views");

  exchange_.trim();
  targets_.clear();
  for (const Attribute& attribute : attributes) targets_.push_back(attribute.view().copy());
  moves_ = backfill.moves;
  if (geometry_ && send_lists_.any_wraps())
    classifier_.wrap(executor, geometry_->positions_in(attributes));
  send_lists_.write(executor, backfill);
  pack();
  exchange_.start(executor);

  const auto is_invalid = [](const Destination& destination) {
    return destination.target == Destination::invalid;
  };
  result_ = {.count = static_cast<std::size_t>(backfill.new_count),
             .sent = static_cast<std::size_t>(send_lists_.sent()),
             .received = static_cast<std::size_t>(backfill.arrivals),
             .removed = static_cast<std::size_t>(send_lists_.removed()),
             .invalid = static_cast<std::size_t>(
                 send_lists_.removed() > 0 ? std::ranges::count_if(listed, is_invalid) : 0),
             .arrivals = Arrivals(send_lists_.arrival_rows()),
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

std::span<const Destination> Migrator::find(std::size_t count, const Indices* destinations) {
  const Executor& executor = exec_.executor();
  const auto particles = static_cast<std::int64_t>(count);
  check_particles(executor, count, attributes_, true);
  layout_.lay_out(attributes_);
  if (geometry_) {
    return classifier_.find(executor, particles, geometry_->positions_in(attributes_));
  }
  const ViewHandle& view = destinations->view();
  const StridedArray ranks = view.describe();
  view.check_access(executor, ranks, false);
  if (ranks.rank != 1 || ranks.extents[0] < particles) {
    fail("there must be ", count, " destinations, but ", view.name(), " is ",
         shape_text(ranks.extents, ranks.rank));
  }
  return classifier_.find(executor, particles, ranks);
}

void Migrator::refuse_ownerless(std::span<const Destination> listed,
                                const Indices* destinations) const {
  if (destinations != nullptr) {
    if (!remove_invalid_)
      refuse_listed(listed, Destination::invalid, "destination", destinations->view(),
                    "neither a rank nor remove_particle");
    return;
  }
  const ViewHandle& view = attributes_.front().view();
  if (!remove_invalid_) refuse_listed(listed, Destination::invalid, "position", view, "not finite");
  refuse_listed(listed, Destination::beyond_wall, "position", view, "beyond a wall");
}

void Migrator::make_room(const Backfill& backfill) {
  const Executor& executor = exec_.executor();
  grow_particles(executor, attributes_, backfill.old_count, backfill.new_count);
  check_rows_apart(attributes_, std::max(backfill.old_count, backfill.new_count), spans_);
  send_lists_.make_room(executor, backfill);
  list_messages(send_lists_.outgoing(), layout_.bytes(), sends_);
  list_messages(incoming_, layout_.bytes(), receives_);
  exchange_.prepare(executor, sends_, receives_);
  if (!removed_) return;
  ArchiveState& kept = removed_->archive.storage();
  kept.clear();
  kept.use_on(exec_);
  kept.grow_to_hold(executor, send_lists_.removed() * layout_.bytes());
  removed_->signature = layout_.signature();
}

void Migrator::pack() {
  pack_.clear();
  transfer(Direction::pack, exchange_.outgoing(), send_lists_.outgoing(), send_lists_.sent_rows(),
           pack_);
  if (removed_ && send_lists_.removed() > 0) {
    const IndexList rows = IndexList::of(send_lists_.removed_rows(), send_lists_.removed());
    for (const AnyView& view : targets_)
      pack_.add(removed_->archive.storage().core.append(view->describe(), rows));
  }
  pack_.run(exec_.executor(), Label::pack);
}

void Migrator::unpack() {
  unpack_.clear();
  transfer(Direction::unpack, exchange_.incoming(), incoming_, send_lists_.arrival_rows(), unpack_);
  const IndexList to = IndexList::of(send_lists_.moved_to(), moves_);
  const IndexList from = IndexList::of(send_lists_.moved_from(), moves_);
  for (std::size_t i = 0; i < targets_.size() && moves_ > 0; ++i) {
    const StridedArray array = rows(targets_[i]->describe(), 0, moves_);
    unpack_.add(strided_copy(array, array, &to, &from));
  }
  unpack_.run(exec_.executor(), Label::unpack);
}

/// Appends the listed particles to the peers' Archives, or extracts them. Archives that lie end to
/// end are taken as one, so that many peers need no more copies than one.
void Migrator::transfer(Direction direction, std::span<ArchiveCore> archives,
                        std::span<const PeerCount> peers, const Row* rows, CopyBatch& batch) const {
  const auto pitch = static_cast<std::int64_t>(layout_.bytes());
  for (std::size_t i = 0; i < archives.size();) {
    std::byte* const data = archives[i].data();
    std::int64_t count = 0;
    for (; i < archives.size() && archives[i].data() == data + count * pitch; ++i)
      count += peers[i].count;
    ArchiveCore joined(direction, data, count * pitch);
    // Copies with one list stay together, so that a host can move them in tiles.
    for (const std::size_t attribute : layout_.order())
      batch.add(joined.transfer(direction, targets_[attribute]->describe(),
                                IndexList::of(rows, count), {.row_pitch = pitch}));
    rows += count;
  }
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
