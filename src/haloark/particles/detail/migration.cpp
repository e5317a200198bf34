#include "haloark/particles/migration.hpp"

#include "haloark/core/detail/checksum.hpp"
#include "haloark/core/detail/fail.hpp"
#include "haloark/particles/detail/finders.hpp"
#include "haloark/particles/detail/migrator.hpp"
#include "haloark/particles/detail/particle_views.hpp"

namespace haloark {

static_assert(remove_particle == detail::FindDestinations::remove);

void MigrationResult::read_removed(const Attributes& views) const {
  if (!removed_particles)
    detail::fail("the removed particles were not kept: set keep_removed in the options");
  auto& [exec, archive, signature] = *removed_particles;
  std::vector<Attribute> distinct;
  detail::list_distinct(views.list(), distinct);
  detail::ParticleLayout layout;
  layout.lay_out(distinct);
  if (layout.signature() != signature) {
    detail::fail(
        "the removed particles need Views of the types, shapes and order that were migrated");
  }
  archive.rewind();
  archive.deserialize(exec, distinct, removed);
  exec.executor().fence();
}

namespace detail {
namespace {

/// The migration in flight, with a result for each species.
class MigrationOfSeveral final : public Operation<std::vector<MigrationResult>> {
 public:
  explicit MigrationOfSeveral(std::shared_ptr<Migrator> migrator)
      : migrator_(std::move(migrator)) {}

  bool advance(Wait wait) override { return migrator_->advance(wait); }
  std::vector<MigrationResult> result() const override { return migrator_->results(); }

 private:
  std::shared_ptr<Migrator> migrator_;
};

}  // namespace

BasicMigration::BasicMigration(const Execution& exec, const DecompositionImpl& decomposition,
                               const Domain<3>& domain, const MigrationOptions& options) {
  const Communicator& comm = decomposition.comm();
  const Geometry geometry = Geometry::agreed(comm, decomposition.grid(), domain);
  comm.agree({}, fingerprint(0, options.reach.has_value(), options.reach.value_or(0)), "the reach",
             Met::yes);
  migrator_ = std::make_shared<Migrator>(
      exec, comm.handle(),
      std::make_unique<OwnerTables>(decomposition.shared_partition(), comm.rank(), geometry,
                                    options.reach),
      options);
}

BasicMigration::BasicMigration(const Execution& exec, MPI_Comm comm,
                               const MigrationOptions& options) {
  meet(comm);
  migrator_ = std::make_shared<Migrator>(exec, comm, nullptr, options);
}

Pending<MigrationResult> BasicMigration::begin(std::size_t count, const Indices* destinations,
                                               const Attributes& views) {
  const SpeciesArgument species{count, views.list(), destinations};
  migrator_->start({&species, 1});
  return Pending<MigrationResult>(migrator_.shared());
}

Pending<std::vector<MigrationResult>> BasicMigration::start(const SpeciesList& species) {
  std::vector<SpeciesArgument> arguments;
  arguments.reserve(species.list().size());
  for (const Species& one : species.list())
    arguments.push_back({one.count, one.views, one.destinations ? &*one.destinations : nullptr});
  auto operation = std::make_shared<MigrationOfSeveral>(migrator_.shared());
  migrator_->start(arguments);
  return Pending<std::vector<MigrationResult>>(std::move(operation));
}

MigrationResult BasicMigration::run_ignoring_reach(std::size_t count, const Attributes& views) {
  const SpeciesArgument species{count, views.list()};
  migrator_->start({&species, 1}, /*keeps_to_reach=*/false);
  return Pending<MigrationResult>(migrator_.shared()).finish();
}

void BasicMigration::change_domain(const Domain<3>& domain) { migrator_->set_domain(domain); }

std::pair<const SearchAxis*, const OwnerNode*> BasicMigration::owner_tables() const {
  return migrator_->owner_tables();
}

const TransportChoice& BasicMigration::transport() const { return migrator_->transport(); }

}  // namespace detail
}  // namespace haloark
