#include "haloark/particles/detail/migrator.hpp"

#include <algorithm>

#include "haloark/core/detail/checksum.hpp"
#include "haloark/core/detail/fail.hpp"
#include "haloark/particles/detail/ghosted_species.hpp"

namespace haloark::detail {
namespace {

constexpr const char* migration_in_flight =
    "this object already has a migration in flight: finish that first";
constexpr const char* what_migrations_share =
    "the types, shapes, roles or order of the particles' Views";

std::int64_t count_for(const CountTable& table, int rank, std::size_t species) {
  const auto found = std::ranges::lower_bound(table.ranks(), rank);
  return found != table.ranks().end() && *found == rank
             ? table.row(found - table.ranks().begin())[species]
             : 0;
}

}  // namespace

Migrator::Migrator(const Execution& exec, MPI_Comm comm, std::unique_ptr<OwnerTables> owners,
                   const MigrationOptions& options)
    : exec_(exec),
      keep_removed_(options.keep_removed),
      owners_(std::move(owners)),
      exchange_(exec.executor(), comm, Protocol::agreed,
                owners_ ? owners_->neighbours() : std::vector<int>(), options.transport),
      send_lists_(exchange_.comm(), owners_.get(), options.remove_invalid, options.remove_in_gaps) {
  exchange_.comm().run_collectively([&] {
    if (owners_) return owners_->plan(exec.executor());
    if (options.reach) fail("a RankMigration has no cells, so it cannot have a reach");
  });
}

Migrator::~Migrator() {
  if (exec_.executor().runtime_alive())
    exec_.executor().fence();  // an unpack may be reading a buffer
}

void Migrator::set_domain(const Domain<3>& domain) {
  check_running(exec_.executor());
  const Geometry geometry =
      Geometry::agreed(comm(), owners_->geometry().grid(), domain,
                       in_flight_ ? std::optional<std::string>(migration_in_flight) : std::nullopt);
  const auto change = [&] {
    const std::vector<int> before = owners_->neighbours();
    owners_->set_geometry(exec_.executor(), geometry);
    if (owners_->neighbours() != before) send_lists_.follow_neighbours();
  };
  comm().run_collectively(change, Met::yes);
}

std::pair<const SearchAxis*, const OwnerNode*> Migrator::owner_tables() {
  check_running(exec_.executor());
  return {owners_->axes(), owners_->all_blocks(exec_.executor())};
}

// A rank that has failed sends nothing, but keeps in step until the others have heard of it.
void Migrator::start(std::span<const SpeciesArgument> species, bool keeps_to_reach) {
  const Executor& executor = exec_.executor();
  check_running(executor);
  const Region region(executor, Label::migrate);
  const StallWarning warning(exchange_.config().warn_after_seconds);
  const bool within_reach = keeps_to_reach && owners_ && owners_->reach();
  const auto failure =
      in_flight_ ? migration_in_flight : failure_of([&] { find(species, within_reach); });
  within_reach ? agree_with_neighbours(failure, warning) : agree_with_all(failure, warning);
  send();
  in_flight_ = true;
}

void Migrator::find(std::span<const SpeciesArgument> species, bool within_reach) {
  while (species_.size() < species.size()) species_.emplace_back(exec_, keep_removed_);
  species_count_ = species.size();
  for (const SpeciesArgument& one : species) {
    for (const Attribute& attribute : one.views)
      GhostedSpecies::reorder(attribute.view(), "migrated");
  }
  for (std::size_t i = 0; const auto& [count, views, destinations] : species) {
    if (owners_ && destinations != nullptr)
      fail("a Species has destinations, which only a RankMigration takes");
    if (!owners_ && destinations == nullptr)
      fail("a RankMigration needs the destinations of each Species");
    species_[i++].take(count, views, owners_.get(), owners_ ? nullptr : &destinations->view());
  }
  if (species_count_ > 1) check_species_apart();
  send_lists_.find(exec_.executor(), searched(), within_reach);
  for (std::size_t i = 0; i < species_count_; ++i) species_[i].check_findings(send_lists_.lists(i));
}

/// This comes before any View grows, which keeps only the rows of one species.
void Migrator::check_species_apart() {
  all_views_.clear();
  spans_.clear();
  for (std::size_t i = 0; i < species_count_; ++i) {
    for (const Attribute& attribute : species_[i].attributes()) {
      StridedArray array = attribute.view().describe();
      // A View without storage has only its variable to be known by.
      if (array.bytes() == 0 && attribute.view().variable() != nullptr)
        array = {.data = static_cast<std::byte*>(const_cast<void*>(attribute.view().variable())),
                 .element = {}};
      spans_.add(array, all_views_.size());
      all_views_.push_back({i, &attribute.view(), array});
    }
  }
  spans_.for_each_pair([&](std::size_t i) { return all_views_[i].array; },
                       [&](std::size_t i, std::size_t k) {
                         const auto& [a, b] = std::tie(all_views_[i], all_views_[k]);
                         if (a.species == b.species || !overlap(a.array, b.array)) return;
                         fail(a.view->name(), " of species ", a.species, " and ", b.view->name(),
                              " of species ", b.species,
                              " overlap: give each species its own Views");
                       });
}

std::span<const SearchedSpecies> Migrator::searched() {
  searched_.clear();
  for (std::size_t i = 0; i < species_count_; ++i) searched_.push_back(species_[i].searched());
  return searched_;
}

std::uint64_t Migrator::signature() const {
  std::uint64_t print = owners_ ? owners_->geometry().signature() : 0;
  for (std::size_t i = 0; i < species_count_; ++i)
    print = fingerprint(print, species_[i].signature());
  return print;
}

void Migrator::agree_with_all(std::optional<std::string> failure, const StallWarning& warning) {
  if (failure) {
    counts_.run(comm(), {}, warning);
  } else {
    incoming_ = counts_.run(comm(), send_lists_.outgoing(), warning);
    failure = failure_of([&] { make_room(false); });
  }
  comm().agree(failure, signature(), what_migrations_share);
}

// Particles pass between two ranks only if both have said that they are ready, so none is lost
// whoever throws.
void Migrator::agree_with_neighbours(std::optional<std::string> failure,
                                     const StallWarning& warning) {
  const std::vector<int>& neighbours = owners_->neighbours();
  const CountTable& counts = agreement_.swap_counts(comm(), neighbours, send_lists_.outgoing(),
                                                    failure, signature(), warning);
  if (!failure) failure = agreement_.failure();
  if (const auto other = agreement_.dissenter(); other && !failure)
    failure =
        concat("ranks ", comm().rank(), " and ", *other, " disagree about ", what_migrations_share);
  if (!failure) {
    incoming_ = counts;
    failure = failure_of([&] { make_room(true); });
  }
  const auto unready = agreement_.swap_readiness(comm(), neighbours, !failure, warning);
  if (failure) fail(*failure);
  if (!unready.empty()) hold_back(unready);
}

void Migrator::make_room(bool may_hold_back) {
  for (std::size_t i = 0; i < species_count_; ++i)
    species_[i].make_room(send_lists_.lists(i), incoming_.total(i),
                          may_hold_back ? most_held_back(i) : 0);
  prepare_messages();
}

/// How many more particles this rank ends with, at most, if some neighbours drop out.
std::int64_t Migrator::most_held_back(std::size_t species) const {
  const CountTable& outgoing = send_lists_.outgoing();
  std::int64_t most = 0;
  for (std::size_t i = 0; i < outgoing.ranks().size(); ++i)
    most += std::max<std::int64_t>(
        outgoing.row(i)[species] - count_for(incoming_, outgoing.ranks()[i], species), 0);
  return most;
}

/// Everything only gets shorter, so this allocates nothing on the device.
void Migrator::hold_back(std::span<const int> ranks) {
  send_lists_.hold_back(exec_.executor(), searched(), ranks);
  const CountTable all = incoming_;
  incoming_.reset(all.width());
  for (std::size_t i = 0; i < all.ranks().size(); ++i) {
    if (!std::ranges::binary_search(ranks, all.ranks()[i]))
      std::ranges::copy(all.row(i), incoming_.add(all.ranks()[i]).begin());
  }
  prepare_messages();
}

/// A message has a section for each species. With several, each starts on a whole word.
std::size_t Migrator::section_bytes(std::size_t species, std::int64_t count) const {
  return round_up(count * species_[species].particle_bytes(), species_count_ > 1 ? 8 : 1);
}

void Migrator::prepare_messages() {
  const auto list = [&](const CountTable& table, std::vector<Message>& messages) {
    messages.clear();
    for (const int rank : table.ranks()) {
      std::size_t bytes = 0;
      for (std::size_t i = 0; const std::int64_t count : table.row(messages.size()))
        bytes += section_bytes(i++, count);
      messages.push_back({rank, bytes});
    }
  };
  list(send_lists_.outgoing(), sends_);
  list(incoming_, receives_);
  exchange_.prepare(exec_.executor(), sends_, receives_);
}

/// Moves each message's cursor past the species. Sections that lie end to end are taken as one, so
/// that many peers need no more copies than one.
std::span<const Stretch> Migrator::stretches_of(std::size_t species, Direction direction) {
  const bool packs = direction == Direction::pack;
  const CountTable& table = packs ? send_lists_.outgoing() : incoming_;
  const auto pitch = static_cast<std::int64_t>(species_[species].particle_bytes());
  stretches_.clear();
  std::int64_t first = 0;
  for (std::size_t i = 0;
       ArchiveCore & archive : packs ? exchange_.outgoing() : exchange_.incoming()) {
    const std::int64_t count = table.row(i++)[species];
    if (count == 0) continue;
    std::byte* const data = archive.advance(direction, section_bytes(species, count));
    if (stretches_.empty() || stretches_.back().data + stretches_.back().count * pitch != data)
      stretches_.push_back({data, first});
    stretches_.back().count += count;
    first += count;
  }
  return stretches_;
}

void Migrator::send() {
  const Executor& executor = exec_.executor();
  exchange_.trim();
  pack_.clear();
  bool needs_fence = false;
  for (std::size_t i = 0; i < species_count_; ++i) {
    needs_fence |= species_[i].settle(send_lists_.lists(i), incoming_.total(i));
    species_[i].pack(send_lists_.lists(i), stretches_of(i, Direction::pack), pack_);
  }
  pack_.run(executor, Label::pack);
  const bool has_fenced = exchange_.start(executor);
  if (needs_fence && !has_fenced) executor.fence();
  results_.clear();
  for (std::size_t i = 0; i < species_count_; ++i)
    results_.push_back(species_[i].result(send_lists_.lists(i)));
}

bool Migrator::advance(Wait wait) {
  const Executor& executor = exec_.executor();
  in_flight_ = false;  // stays so if anything throws
  check_running(executor);
  const Region region(executor, Label::migrate);
  in_flight_ = !exchange_.advance(executor, wait);
  if (in_flight_) return false;
  unpack_.clear();
  for (std::size_t i = 0; i < species_count_; ++i)
    species_[i].unpack(stretches_of(i, Direction::unpack), unpack_);
  unpack_.run(executor, Label::unpack);
  for (std::size_t i = 0; i < species_count_; ++i) species_[i].release();
  return true;
}

}  // namespace haloark::detail
