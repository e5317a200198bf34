#include "haloark/particles/detail/migrating_species.hpp"

#include <algorithm>

#include "haloark/archive/detail/archive_state.hpp"
#include "haloark/core/detail/fail.hpp"
#include "haloark/particles/detail/host_search.hpp"
#include "haloark/particles/detail/particle_views.hpp"

namespace haloark::detail {
namespace {

IndexList part_of(IndexList list, std::int64_t first, std::int64_t count) {
  return {list.entries + first * list.stride, list.stride, count, list.wide};
}

IndexList destinations_in(const Executor& executor, const ViewHandle& view, std::int64_t count) {
  const StridedArray ranks = view.describe();
  view.check_access(executor, ranks, false);
  if (ranks.rank != 1 || ranks.extents[0] < count) {
    fail("there must be ", count, " destinations, but ", view.name(), " is ",
         shape_text(ranks.extents, ranks.rank));
  }
  return IndexList::of(ranks, count);
}

/// A processor would wait for each scattered particle in turn.
[[gnu::flatten]] void relocate_on_host(const Relocation& shared_job, std::int64_t first,
                                       std::int64_t end) {
  constexpr std::int64_t ahead = 32;
  const Relocation job = shared_job;  // a copy that no store can alias
  for (std::int64_t k = first; k < end; ++k) {
    const std::int64_t later = job.place_of(std::min(k + ahead, end - 1));
    if (job.note_at(later) != 0)
      __builtin_prefetch(&job.columns[0].column.at<std::byte>(job.rows[later]), 1);
    job(k);
  }
}

}  // namespace

MigratingSpecies::MigratingSpecies(const Execution& exec, bool keep_removed) : exec_(exec) {
  if (!keep_removed) return;
  removed_ = std::make_shared<RemovedParticles>(
      RemovedParticles{exec, BasicArchive(exec.executor().memory())});
}

void MigratingSpecies::take(std::size_t count, std::span<const Attribute> attributes,
                            OwnerTables* owners, const ViewHandle* destinations) {
  const Executor& executor = exec_.executor();
  check_particles(executor, count, attributes, true);
  list_distinct(attributes, attributes_);
  layout_.lay_out(attributes_);
  given_ = attributes;
  owners_ = owners;
  destinations_ = destinations;
  searched_ = {static_cast<std::int64_t>(count)};
  found_views_ = 0;
  if (owners == nullptr) {
    searched_.destinations = destinations_in(executor, *destinations, searched_.count);
    return;
  }
  coordinates_.read(owners->geometry().grid(), attributes);
  searched_.positions = owners->prepare_for(executor, coordinates_);
  const bool reflects = owners->geometry().reflects();
  if (reflects && searched_.positions.are_cells && !coordinates_.has(Role::Kind::fraction))
    fail(
        "a reflecting side mirrors a particle within its cell too: pass its place there "
        "`as_fraction`");
  const bool has_followers =
      coordinates_.has(Role::Kind::block) || coordinates_.has(Role::Kind::rebased) ||
      (reflects && (searched_.positions.are_cells || coordinates_.has(Role::Kind::reflected)));
  found_views_ = has_followers ? 0 : coordinates_.plain_views();
  searched_.keeps_notes = found_views_ == 0;
}

void MigratingSpecies::check_findings(const ParticleLists& lists) const {
  const Executor& executor = exec_.executor();
  if (owners_ == nullptr)
    return lists.refuse(executor, Slot::invalid, "destination", *destinations_,
                        "neither a rank nor remove_particle");
  const bool cells = searched_.positions.are_cells;
  const auto refuse = [&](std::int64_t slot, const char* fault) {
    lists.refuse(executor, slot, cells ? "cell" : "position", attributes_.front().view(), fault,
                 &searched_.positions);
  };
  if (cells) refuse(Slot::invalid, "in no block that this rank has");
  const bool lacks_room =
      searched_.positions.scalar_bytes == 4 && !owners_->geometry().holds_floats();
  refuse(Slot::invalid, lacks_room ? "for a domain in which no float lies" : "not finite");
  refuse(Slot::outside, cells ? "outside the grid" : "beyond a wall");
  refuse(Slot::in_gap,
         "in a gap between the blocks (where `remove_in_gaps` would take particles out)");
  if (lists.count(Slot::beyond_reach) > 0)
    refuse(Slot::beyond_reach,
           concat("beyond the reach of ", owners_->reach().value_or(0), " from this rank's cells")
               .c_str());
}

void MigratingSpecies::make_room(const ParticleLists& lists, std::int64_t arrivals,
                                 std::int64_t spare) {
  const Executor& executor = exec_.executor();
  leavers_ = lists.rising_rows().count;
  const std::int64_t needed = searched_.count - leavers_ + arrivals + spare;
  const bool has_grown = grow_particles(executor, attributes_, searched_.count, needed);
  // A View that shares the positions must pack the new values too.
  if (check_rows_apart(attributes_, std::max(searched_.count, needed), spans_) < found_views_)
    found_views_ = 0;
  // The open holes vary from none to all, so there is room for all.
  const std::size_t filler_bytes = leavers_ * sizeof(Row);
  fillers_.make_room(executor, executor.memory(), filler_bytes, filler_bytes / 4);
  if (!executor.is_host())
    report_.make_room(executor, executor.staging_memory(), sizeof(std::int64_t));
  if (owners_ != nullptr && has_grown) {
    coordinates_.read(owners_->geometry().grid(), given_);
    searched_.positions = owners_->prepare_for(executor, coordinates_);
  }
  if (!removed_) return;
  ArchiveState& kept = removed_->archive.storage();
  kept.clear();
  kept.use_on(exec_);
  kept.grow_to_hold(executor, lists.count(Slot::removed) * layout_.bytes());
  removed_->signature = layout_.signature();
}

bool MigratingSpecies::settle(const ParticleLists& lists, std::int64_t arrivals) {
  const Executor& executor = exec_.executor();
  const IndexList holes = lists.rising_rows();
  backfill_ = {searched_.count,    reinterpret_cast<const Row*>(holes.entries),
               holes.count,        arrivals,
               fillers_.as<Row>(), report_.as<std::int64_t>()};
  if (backfill_.open_holes() == 0) return false;
  if (!executor.is_host()) {
    executor.launch(backfill_);
    return true;
  }
  const std::int64_t count = moves();
  const int shares = executor.shares(count / least_share_particles);
  executor.for_each_share(Label::bucket, shares, [&](int share) {
    backfill_.list_fillers(share_start(count, shares, share),
                           share_start(count, shares, share + 1));
  });
  return false;
}

std::int64_t MigratingSpecies::moves() const {
  if (backfill_.open_holes() == 0) return 0;
  return exec_.executor().is_host() ? backfill_.moves() : *backfill_.report;
}

/// Cuts a View's particles into pieces that are all coordinates, in order, or none. Visits each,
/// with the new values that the search has kept for it, if any.
template <class Visit>
void MigratingSpecies::for_each_piece(const ParticleLists& lists, std::size_t view,
                                      const Visit& visit) const {
  StridedArray whole = targets_[view]->describe();
  if (view >= found_views_) return visit(whole, nullptr);
  const std::uint8_t bytes = searched_.positions.scalar_bytes;
  const std::int64_t scalars = whole.row_bytes() / bytes;
  if (whole.rank == 1) whole.strides[1] = bytes;
  whole.rank = 2;
  whole.element = {.scalar_bytes = bytes};
  for (std::int64_t first = 0, end = 1; first < scalars; first = end++) {
    const int axis = coordinates_.axis_at(view, first);
    while (end < scalars &&
           coordinates_.axis_at(view, end) == (axis < 0 ? axis : axis + end - first))
      ++end;
    StridedArray piece = whole;
    piece.narrow(1, first, end - first);
    StridedArray found =
        repeated(piece, lists.positions() + std::int64_t{std::max(axis, 0)} * bytes);
    found.strides = {std::int64_t{3} * bytes, bytes};
    visit(piece, axis < 0 ? nullptr : &found);
  }
}

void MigratingSpecies::relocate(const ParticleLists& lists) {
  const Executor& executor = exec_.executor();
  Relocation job;
  job.stayers = lists.count(Slot::wraps_and_stays);
  job.first_sent = lists.count(0, Slot::first_peer);
  job.count = job.stayers + lists.count(Slot::first_peer, lists.slots());
  if (job.count == 0) return;
  for (const RoleColumn& column : coordinates_.columns()) job.columns[job.column_count++] = column;
  job.found = {.column = {lists.positions(), searched_.positions.scalar_bytes},
               .bytes = searched_.positions.scalar_bytes};
  job.notes = lists.notes();
  job.rows = reinterpret_cast<const Row*>(lists.rows(0, 0).entries);
  job.links = reinterpret_cast<const std::uint32_t*>(lists.findings(0, 0).entries);
  if (!executor.is_host()) return executor.launch(job);
  const int shares = executor.shares(job.count / least_share_particles);
  executor.for_each_share(Label::wrap, shares, [&](int share) {
    relocate_on_host(job, share_start(job.count, shares, share),
                     share_start(job.count, shares, share + 1));
  });
}

// Copies with one list stay together, so that a host can move them in tiles.
void MigratingSpecies::pack(const ParticleLists& lists, std::span<const Stretch> stretches,
                            CopyBatch& batch) {
  targets_.clear();
  for (const Attribute& attribute : attributes_) targets_.push_back(attribute.view().copy());
  if (owners_ != nullptr && found_views_ == 0) relocate(lists);

  const auto pitch = static_cast<std::int64_t>(layout_.bytes());
  const IndexList sent_rows = lists.rows(Slot::first_peer, lists.slots());
  const IndexList sent_findings = lists.findings(Slot::first_peer, lists.slots());
  for (const Stretch& stretch : stretches) {
    ArchiveCore archive(Direction::pack, stretch.data, stretch.count * pitch);
    for (const std::size_t i : layout_.order()) {
      for_each_piece(lists, i, [&](const StridedArray& piece, const StridedArray* found) {
        const IndexList list =
            part_of(found != nullptr ? sent_findings : sent_rows, stretch.first, stretch.count);
        batch.add(archive.append(found != nullptr ? *found : piece, list, {.row_pitch = pitch}));
      });
    }
  }
  if (removed_ && lists.count(Slot::removed) > 0) {
    for (const AnyView& view : targets_)
      batch.add(removed_->archive.storage().core.append(
          view->describe(), lists.rows(Slot::removed, Slot::removed + 1)));
  }
  const IndexList to = lists.rows(Slot::wraps_and_stays, Slot::wraps_and_stays + 1);
  const IndexList from = lists.findings(Slot::wraps_and_stays, Slot::wraps_and_stays + 1);
  for (std::size_t i = 0; i < found_views_ && to.count > 0; ++i) {
    for_each_piece(lists, i, [&](const StridedArray& piece, const StridedArray* found) {
      if (found != nullptr) batch.add(strided_copy(rows(piece, 0, to.count), *found, &to, &from));
    });
  }
}

MigrationResult MigratingSpecies::result(const ParticleLists& lists) const {
  const auto size = [](std::int64_t count) { return static_cast<std::size_t>(count); };
  return {.count = size(backfill_.new_count()),
          .sent = size(lists.count(Slot::first_peer, lists.slots())),
          .received = size(backfill_.arrivals),
          .removed = size(lists.count(Slot::removed)),
          .invalid = size(lists.flagged()),
          .arrivals = Arrivals(backfill_.holes, backfill_.leavers, backfill_.old_count),
          .moved = size(moves()),
          .moves = Moves(backfill_.fillers,
                         backfill_.holes + std::min(backfill_.arrivals, backfill_.leavers)),
          .held_back = size(leavers_ - backfill_.leavers),
          .removed_particles = removed_};
}

void MigratingSpecies::unpack(std::span<const Stretch> stretches, CopyBatch& batch) const {
  const auto pitch = static_cast<std::int64_t>(layout_.bytes());
  const auto extract = [&](std::byte* data, const Selection& selection) {
    if (selection.size() == 0) return;
    ArchiveCore archive(Direction::unpack, data, selection.size() * pitch);
    for (const std::size_t i : layout_.order())
      batch.add(archive.extract(targets_[i]->describe(), selection, {.row_pitch = pitch}));
  };
  const IndexList holes = IndexList::of(backfill_.holes, backfill_.leavers);
  for (const auto& [data, first, count] : stretches) {
    const std::int64_t into_holes = std::clamp<std::int64_t>(holes.count - first, 0, count);
    if (into_holes > 0) extract(data, part_of(holes, first, into_holes));
    extract(data + into_holes * pitch,
            Selection::rows(backfill_.old_count + first + into_holes - holes.count,
                            count - into_holes));
  }
  const std::int64_t count = moves();
  for (std::size_t i = 0; i < targets_.size() && count > 0; ++i) {
    const IndexList to = part_of(holes, backfill_.arrivals, count);
    const IndexList from = IndexList::of(backfill_.fillers, count);
    const StridedArray array = rows(targets_[i]->describe(), 0, count);
    batch.add(strided_copy(array, array, &to, &from));
  }
}

void MigratingSpecies::release() {
  for (std::size_t i = 0; i < targets_.size(); ++i) {
    if (attributes_[i].view().describe().data == targets_[i]->describe().data) continue;
    exec_.executor().fence();  // the old storage may go next
    fail(targets_[i]->name(),
         " was resized or reassigned while its migration was in flight, so it lacks the arrivals: "
         "do that before `start` or after `finish`");
  }
  attributes_.clear();
  targets_.clear();
}

}  // namespace haloark::detail
