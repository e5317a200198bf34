#include "haloark/grid/redistribution.hpp"

#include "haloark/core/detail/fail.hpp"
#include "haloark/exchange/detail/ghost_widths.hpp"
#include "haloark/grid/detail/copy_exchanger.hpp"

namespace haloark::detail {
namespace {

void check_covered(const DecompositionImpl& own, const Partition& other, const char* which) {
  for (const Box3& box : other.has_gaps() ? own.blocks() : std::vector<Box3>()) {
    std::int64_t covered = 0;
    for (const Block& block : other.overlapping(box))
      covered += intersection(block.box, box).size();
    if (covered == box.size()) continue;
    fail("cannot redistribute: rank ", own.comm().rank(), "'s box ", own.grid().text(box),
         " lies over a gap in the ", which, "; a BoxCopy moves just the overlap");
  }
}

constexpr ExchangeOp redistribution_op{Label::redistribute};

}  // namespace

BasicRedistribution::BasicRedistribution(const Execution& exec, const DecompositionHandle& from,
                                         const DecompositionHandle& to,
                                         const RedistributionOptions& options) {
  check_same_grid(*from, *to, "redistribute");
  if (from->partition().has_gaps() || to->partition().has_gaps()) {
    from->comm().run_collectively([&] {
      check_covered(*from, to->partition(), "target");
      check_covered(*to, from->partition(), "source");
    });
  }
  exchanger_ = copy_exchanger(exec, from, to->shared_partition(), {{}, to->grid().cells},
                              block_set_of(*to, from->comm()), options.transport);
}

const TransportChoice& BasicRedistribution::transport() const { return exchanger_->transport(); }

Pending<> BasicRedistribution::start(const Fields& sources, const Fields& targets) {
  exchanger_->start(redistribution_op, sources.list(), targets.list());
  return Pending<>(exchanger_.shared());
}

void redistribute_once(const Execution& exec, const DecompositionHandle& from,
                       const DecompositionHandle& to, const Fields& sources, const Fields& targets,
                       const RedistributionOptions& options) {
  BasicRedistribution redistribution(exec, from, to, options);
  const Communicator& comm = from->comm();
  // Checked first, so that every rank hears the cause itself and nothing moves.
  std::vector<InferredGhosts> ghosts;
  comm.run_collectively([&] {
    FieldSet fields;
    fields.locate(exec.executor(), redistribution_op, from->block_set(std::nullopt), sources.list(),
                  to->block_set(std::nullopt), targets.list());
    fields.check_apart(sources.list(), targets.list());
    const std::size_t count = sources.list().size();
    for (std::size_t i = 0; i < 2 * count; ++i) {
      ghosts.push_back({concat(i < count ? "source" : "target", " number ", i % count + 1),
                        fields.inferred()[i]});
    }
  });
  agree_on_ghosts(comm, ghosts);
  comm.run_collectively([&] { redistribution.run(sources, targets); });
}

}  // namespace haloark::detail
