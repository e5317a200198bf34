// The ghosts make a CommPattern of rows, which a HaloExchanger then follows just as for an
// IndexHalo.
#include "haloark/particles/ghost_particles.hpp"

#include <algorithm>
#include <numeric>

#include "haloark/comm/detail/collectives.hpp"
#include "haloark/core/detail/checksum.hpp"
#include "haloark/core/detail/fail.hpp"
#include "haloark/exchange/detail/halo_exchanger.hpp"
#include "haloark/particles/detail/coordinates.hpp"
#include "haloark/particles/detail/ghosted_species.hpp"
#include "haloark/particles/detail/image_shifts.hpp"
#include "haloark/particles/detail/neighbourhood.hpp"
#include "haloark/particles/detail/particle_layout.hpp"
#include "haloark/particles/detail/particle_lists.hpp"
#include "haloark/particles/detail/particle_views.hpp"

namespace haloark::detail {

class GhostPlan {
 public:
  GhostPlan(const Execution& exec, const DecompositionImpl& decomposition, const Domain<3>& domain,
            double cutoff, const GhostParticlesOptions& options)
      : exec_(exec),
        partition_(decomposition.shared_partition()),
        geometry_(Geometry::agreed(decomposition.comm(), decomposition.grid(), domain)),
        comm_(decomposition.comm().handle()),
        cutoff_(agreed(cutoff)),
        exchanger_(exec, comm_.handle(), options.transport) {
    lay_over(geometry_);
  }

  /// The ghosts outlast a new plan, since only their rows and images are needed to fill them.
  void set_domain(const Domain<3>& domain) {
    check_running(exec_.executor());
    const Geometry geometry = Geometry::agreed(comm_, geometry_.grid(), domain);
    lay_over(geometry);
    if (geometry.wrapping_at(2) != geometry_.wrapping_at(2)) created_ = false;
    geometry_ = geometry;
  }

  const TransportChoice& transport() const { return exchanger_.transport(); }

  GhostParticlesResult create(std::size_t count, std::span<const Attribute> attributes) {
    const Executor& executor = exec_.executor();
    check_running(executor);
    created_ = false;
    if (!near_) lay_over(geometry_);
    species_.turn_to(attributes);
    const auto own = static_cast<std::int64_t>(count);

    ParticleLayout layout;
    auto failure = failure_of([&] {
      check_particles(executor, count, attributes, true);
      layout.lay_out(attributes);
      ParticleSearch search = near_->search();
      search.particles = own;
      search.positions = positions_in(attributes);
      lists_.find(executor, search, Slot::first_peer + std::ssize(near_->groups()));
      lists_.refuse(executor, Slot::outside, "position", attributes.front().view(),
                    "outside this rank's blocks, and must migrate first", &search.positions);
    });
    swap_counts(failure.has_value(), own);
    if (!failure)
      failure = failure_of([&] { grow_particles(executor, attributes, own, starts_.back()); });
    comm_.agree(failure, layout.signature() + coordinates_.signature(),
                "the types, shapes, roles or order of the particles' Views");

    exchanger_.replace_pattern(pattern(), starts_.back());  // the search has fenced
    images_.clear();
    for (std::size_t i = 0; const Neighbourhood::Group& group : near_->groups()) {
      images_.add(starts_[i], starts_[i + 1], group.image);
      ++i;
    }
    created_ = true;
    position_scalars_ = coordinates_.scalars();
    species_.adopt(attributes);
    comm_.run_collectively([&] { fill_with_positions(attributes); });
    return {static_cast<std::size_t>(starts_.back() - own)};
  }

  void fill_with_positions(std::span<const Attribute> attributes) {
    exchange({}, attributes, true);
    images_.run(exec_.executor(), coordinates_.positions());
    species_.follow(attributes.front());
  }

  void exchange(const ExchangeOp& op, std::span<const Attribute> attributes,
                bool shifts_first = false) {
    if (!created_ || !near_) fail("there are no ghost particles: create them first");
    fields_.clear();
    for (const Attribute& attribute : attributes)
      fields_.emplace_back(attribute.held(), FieldOptions{});

    if (const auto cause = failure_of([&] { check(op, attributes, shifts_first); })) {
      exchanger_.send_error(op, fields_, *cause);
      fail(*cause);
    }
    exchanger_.start(op, fields_);
    exchanger_.advance(Wait::yes);
    fields_.clear();
  }

 private:
  /// Collective. After a failure to allocate, every rank is without a plan until the next call.
  void lay_over(const Geometry& geometry) {
    const Executor& executor = exec_.executor();
    Neighbourhood::reach_of(geometry, cutoff_);  // which throws on all ranks or none
    std::unique_ptr<Neighbourhood> near = std::move(near_);
    comm_.run_collectively([&] {
      if (near && near->serves(geometry)) {
        near->place(executor, geometry);
      } else {
        near =
            std::make_unique<Neighbourhood>(executor, geometry, *partition_, comm_.rank(), cutoff_);
      }
      images_.set_periods(executor, geometry);
    });
    near_ = std::move(near);
  }

  Positions positions_in(std::span<const Attribute> attributes) {
    coordinates_.read(geometry_.grid(), attributes);
    if (coordinates_.kind() != Role::Kind::position)
      fail("ghost particles go by positions, but ", attributes.front().view().name(),
           " is passed as cells");
    return coordinates_.positions();
  }

  void check(const ExchangeOp& op, std::span<const Attribute> attributes, bool shifts_first) {
    check_own_variables(attributes);
    species_.check(attributes);
    if (shifts_first) {
      positions_in(attributes);
      if (attributes.front().role().kind != Role::Kind::none &&
          coordinates_.scalars() != position_scalars_)
        fail("`as_position` names other scalars of ", attributes.front().view().name(),
             " than it did for `create`");
    }
    const Vector<bool, 3> periodic = geometry_.wrapping_at(2).periodic;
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
    const auto& groups = near_->groups();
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
    std::vector<std::int64_t> counts(near_->groups().size());
    std::vector<PeerCount> peers;
    for_each_peer([&](int peer, std::size_t first, std::size_t end) {
      for (std::size_t i = first; i < end && !has_failed; ++i)
        counts[i] = lists_.count(near_->groups()[first + end - 1 - i].slot);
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
          lists_.rows(near_->groups()[end - 1].slot, near_->groups()[first].slot + 1);
      const CommPattern::Part to{0, Selection::rows(starts_[first], starts_[end] - starts_[first]),
                                 peer};
      if (peer != comm_.rank() && to.selection.size() > 0) pattern.receives.push_back(to);
      if (sent.count == 0) return;
      const CommPattern::Part from{0, sent, peer};
      peer == comm_.rank() ? pattern.copies.push_back({from, to}) : pattern.sends.push_back(from);
    });
    return pattern;
  }

  Execution exec_;
  std::shared_ptr<const Partition> partition_;
  Geometry geometry_;
  Communicator comm_;
  double cutoff_;
  std::unique_ptr<Neighbourhood> near_;
  Coordinates coordinates_;
  ParticleLists lists_;
  ImageShifts images_;
  HaloExchanger
      exchanger_;  // after the buffers, since its end waits for the kernels that read them

  bool created_ = false;
  Index3 position_scalars_{};
  GhostedSpecies species_;
  std::vector<std::int64_t> starts_;  // of each group's ghosts, and then their end
  std::vector<Field> fields_;
};

BasicGhostParticles::BasicGhostParticles(const Execution& exec,
                                         const DecompositionImpl& decomposition,
                                         const Domain<3>& domain, double cutoff,
                                         const GhostParticlesOptions& options)
    : plan_(std::make_shared<GhostPlan>(exec, decomposition, domain, cutoff, options)) {}

void BasicGhostParticles::change_domain(const Domain<3>& domain) { plan_->set_domain(domain); }

GhostParticlesResult BasicGhostParticles::create_from(std::size_t count, const Attributes& views) {
  return plan_->create(count, views.list());
}

void BasicGhostParticles::fill_from(const Attributes& views) {
  plan_->fill_with_positions(views.list());
}

void BasicGhostParticles::exchange(bool back, const Attributes& views) {
  plan_->exchange(back ? ExchangeOp{Label::accumulate, Combine::add, Flow::back} : ExchangeOp{},
                  views.list());
}

const TransportChoice& BasicGhostParticles::transport() const { return plan_->transport(); }

}  // namespace haloark::detail
