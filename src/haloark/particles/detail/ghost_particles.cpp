// The ghosts make a CommPattern of rows, which a HaloExchanger then follows just as for an
// IndexHalo.
#include "haloark/particles/ghost_particles.hpp"

#include <algorithm>
#include <numeric>

#include "haloark/comm/detail/collectives.hpp"
#include "haloark/core/detail/checksum.hpp"
#include "haloark/core/detail/fail.hpp"
#include "haloark/exchange/detail/halo_exchanger.hpp"
#include "haloark/particles/detail/neighbourhood.hpp"
#include "haloark/particles/detail/particle_layout.hpp"
#include "haloark/particles/detail/particle_lists.hpp"
#include "haloark/particles/detail/species.hpp"

namespace haloark::detail {

class GhostPlan {
 public:
  GhostPlan(const Execution& exec, const DecompositionImpl& decomposition, const Domain<3>& domain,
            double cutoff, const GhostParticlesOptions& options)
      : exec_(exec),
        geometry_(decomposition, domain),
        comm_(decomposition.comm().handle()),
        near_(geometry_, decomposition, agreed(cutoff)),
        exchanger_(exec, comm_.handle(), {}, 0, options.transport) {
    std::vector<double> doubles;
    for (const Neighbourhood::Group& group : near_.groups())
      doubles.insert(doubles.end(), group.offset.begin(), group.offset.end());
    const std::vector<float> floats(doubles.begin(), doubles.end());
    std::vector<std::byte> offsets;
    for (const auto bytes : {std::as_bytes(std::span(doubles)), std::as_bytes(std::span(floats))})
      offsets.insert(offsets.end(), bytes.begin(), bytes.end());
    comm_.run_collectively([&] {
      search_ = near_.ghost_search(exec.executor(), geometry_, decomposition, tables_);
      offsets_ = buffer_holding(exec.executor(), offsets);
    });
  }

  const TransportChoice& transport() const { return exchanger_.transport(); }

  GhostParticlesResult create(std::size_t count, std::span<const Attribute> attributes) {
    const Executor& executor = exec_.executor();
    check_running(executor);
    created_ = false;
    species_.turn_to(attributes);
    const auto own = static_cast<std::int64_t>(count);

    ParticleLayout layout;
    auto failure = failure_of([&] {
      check_particles(executor, count, attributes, true);
      layout.lay_out(attributes);
      search_.particles = own;
      search_.positions = geometry_.positions_in(attributes);
      lists_.find(executor, search_, Slot::first_peer + std::ssize(near_.groups()));
      lists_.refuse(executor, Slot::outside, "position", attributes.front().view(),
                    "outside this rank's blocks, and must migrate first");
    });
    swap_counts(failure.has_value(), own);
    if (!failure)
      failure = failure_of([&] { grow_particles(executor, attributes, own, starts_.back()); });
    comm_.agree(failure, layout.signature(), "the types, shapes or order of the particles' Views");

    exchanger_.replace_pattern(pattern(), starts_.back());  // the search has fenced
    created_ = true;
    species_.adopt(attributes);
    comm_.run_collectively([&] { fill_with_positions(attributes); });
    return {static_cast<std::size_t>(starts_.back() - own)};
  }

  void fill_with_positions(std::span<const Attribute> attributes) {
    // The exchange comes first, so that no neighbour waits for a rank that has thrown.
    exchange({}, attributes, true);
    shift_images(geometry_.positions_in(attributes));
    species_.follow(attributes.front());
  }

  void exchange(const ExchangeOp& op, std::span<const Attribute> attributes,
                bool shifts_first = false) {
    if (!created_) fail("there are no ghost particles: create them first");
    fields_.clear();
    for (const Attribute& attribute : attributes)
      fields_.emplace_back(attribute.held(), FieldOptions{.first_owned = {}});

    if (const auto cause = failure_of([&] { check(op, attributes, shifts_first); })) {
      exchanger_.send_error(op, fields_, *cause);
      fail(*cause);
    }
    exchanger_.start(op, fields_);
    exchanger_.advance(Wait::yes);
    fields_.clear();
  }

 private:
  void check(const ExchangeOp& op, std::span<const Attribute> attributes, bool shifts_first) const {
    check_own_variables(attributes);
    species_.check(attributes);
    const auto& periodic = geometry_.grid().periodic;
    if (op.combine != Combine::assign || std::ranges::count(periodic, true) == 0) return;
    const auto positions = std::ranges::find_if(
        attributes, [&](const Attribute& one) { return species_.has_positions(one); });
    if (positions == attributes.end() || (shifts_first && positions == attributes.begin())) return;
    fail(positions->view().name(),
         " holds the positions, whose periodic images would not be shifted: pass it first, to "
         "fill_with_positions");
  }

  double agreed(double cutoff) const {
    comm_.agree({}, fingerprint(0, cutoff), "the cutoff");
    return cutoff;
  }

  /// Visits each peer, with the range of its groups.
  template <class Visit>
  void for_each_peer(const Visit& visit) const {
    const auto& groups = near_.groups();
    for (std::size_t first = 0; first < groups.size();) {
      const std::size_t end =
          std::ranges::upper_bound(groups, groups[first].rank, {}, &Neighbourhood::Group::rank) -
          groups.begin();
      visit(groups[first].rank, first, end);
      first = end;
    }
  }

  /// Learns the row at which each group's ghosts start.
  void swap_counts(bool has_failed, std::int64_t own) {
    std::vector<std::int64_t> counts(near_.groups().size());
    std::vector<PeerCount> peers;
    for_each_peer([&](int peer, std::size_t first, std::size_t end) {
      for (std::size_t i = first; i < end && !has_failed; ++i)
        counts[i] = lists_.count(near_.groups()[first + end - 1 - i].slot);
      peers.push_back({peer, static_cast<std::int64_t>(end - first)});
    });
    starts_ = swap_with_neighbors(comm_, peers, counts);
    starts_.insert(starts_.begin(), own);
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  }

  CommPattern pattern() const {
    CommPattern pattern{.by_row = CommPattern::ByRow{lists_.rising_rows(), lists_.places()}};
    for_each_peer([&](int peer, std::size_t first, std::size_t end) {
      const IndexList sent =
          lists_.rows(near_.groups()[end - 1].slot, near_.groups()[first].slot + 1);
      const CommPattern::Part to{0, Selection::rows(starts_[first], starts_[end] - starts_[first]),
                                 peer};
      if (peer != comm_.rank() && to.selection.size() > 0) pattern.receives.push_back(to);
      if (sent.count == 0) return;
      const CommPattern::Part from{0, sent, peer};
      peer == comm_.rank() ? pattern.copies.push_back({from, to}) : pattern.sends.push_back(from);
    });
    return pattern;
  }

  void shift_images(const Positions& positions) {
    shifts_.clear();
    for (int axis = 0; axis < positions.dimensions; ++axis) {
      for (std::size_t i = 0; i < near_.groups().size(); ++i) {
        if (near_.groups()[i].offset[axis] == 0 || starts_[i] == starts_[i + 1]) continue;
        const StridedArray images =
            rows(along(positions, axis, 0), starts_[i], starts_[i + 1] - starts_[i]);
        StridedArray constant = images;
        constant.strides = {};
        constant.data = offsets_.data() +
                        (positions.is_double ? 0 : near_.groups().size() * sizeof(Point)) +
                        (3 * i + axis) * images.element.bytes();
        shifts_.add(Traversal(images, constant, false).copy(images, constant, Combine::add));
      }
    }
    shifts_.run(exec_.executor(), Label::wrap);
  }

  Execution exec_;
  Geometry geometry_;
  Communicator comm_;
  Neighbourhood near_;
  SearchTables tables_;
  ParticleSearch search_;
  ParticleLists lists_;
  Buffer offsets_;  // three doubles for each group, and then the same as floats
  CopyBatch shifts_;
  HaloExchanger
      exchanger_;  // after the buffers, since its end waits for the kernels that read them

  bool created_ = false;
  GhostedSpecies species_;
  std::vector<std::int64_t> starts_;  // of each group's ghosts, and then their end
  std::vector<Field> fields_;
};

BasicGhostParticles::BasicGhostParticles(const Execution& exec,
                                         const DecompositionImpl& decomposition,
                                         const Domain<3>& domain, double cutoff,
                                         const GhostParticlesOptions& options)
    : plan_(std::make_shared<GhostPlan>(exec, decomposition, domain, cutoff, options)) {}

GhostParticlesResult BasicGhostParticles::create_from(std::size_t count, const Attributes& views) {
  return plan_->create(count, views.list());
}

void BasicGhostParticles::fill_from(const Attributes& views) {
  plan_->fill_with_positions(views.list());
}

void BasicGhostParticles::exchange(bool back, const Attributes& views) {
  plan_->exchange(back ? ExchangeOp{Label::accumulate, Combine::add} : ExchangeOp{}, views.list());
}

const TransportChoice& BasicGhostParticles::transport() const { return plan_->transport(); }

}  // namespace haloark::detail
