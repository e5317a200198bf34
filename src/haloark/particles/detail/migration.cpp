#include "haloark/particles/migration.hpp"

#include "haloark/core/detail/fail.hpp"
#include "haloark/particles/detail/migrator.hpp"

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
