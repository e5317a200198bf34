#include "haloark/particles/migration.hpp"

#include "haloark/core/fail.hpp"
#include "haloark/particles/mover.hpp"

namespace haloark::detail {

MigrationCore::MigrationCore(const Execution& exec, const Layout& layout, const Domain<3>& domain,
                             const MigrationOptions& options)
    : mover_(std::make_shared<Mover>(exec, layout, domain, options.transport)) {}

MigrationResult MigrationCore::run(std::size_t count, std::span<const Attribute> attributes) {
  return mover().run(count, attributes);
}

const TransportChoice& MigrationCore::transport() const { return mover().transport(); }

Mover& MigrationCore::mover() const {
  if (!mover_) fail("this Migration has been moved from");
  return *mover_;
}

}  // namespace haloark::detail
