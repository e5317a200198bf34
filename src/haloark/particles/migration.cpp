#include "haloark/particles/migration.hpp"

#include "haloark/core/fail.hpp"
#include "haloark/particles/mover.hpp"

namespace haloark {

void MigrationResult::read_removed(const Attributes& views) const {
  if (!removed_particles)
    detail::fail("the removed particles were not kept: set keep_removed in the options");
  auto& [exec, archive, signature] = *removed_particles;
  detail::Parcel parcel;
  parcel.lay_out(views.list());
  if (parcel.signature() != signature) {
    detail::fail(
        "the removed particles need Views of the types, shapes and order that were migrated");
  }
  archive.rewind();
  archive.deserialize(exec, views, removed);
  exec.device().fence();
}

namespace detail {

BasicMigration::BasicMigration(const Execution& exec, const Layout& layout, const Domain<3>& domain,
                               const MigrationOptions& options)
    : mover_(std::make_shared<Mover>(exec, layout, domain, options)) {}

BasicMigration::BasicMigration(const Execution& exec, MPI_Comm comm,
                               const MigrationOptions& options)
    : mover_(std::make_shared<Mover>(exec, comm, options)) {}

Pending<MigrationResult> BasicMigration::begin(std::size_t count, const Indices* destinations,
                                               const Attributes& views) {
  mover().start(count, destinations, views.list());
  return Pending<MigrationResult>(mover_);
}

const TransportChoice& BasicMigration::transport() const { return mover().transport(); }

Mover& BasicMigration::mover() const {
  if (!mover_) fail("this object has been moved from");
  return *mover_;
}

}  // namespace detail
}  // namespace haloark
