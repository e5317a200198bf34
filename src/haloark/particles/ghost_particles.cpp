// The ghosts make a Route of rows, which a Courier then follows just as for an IndexHalo.
#include "haloark/particles/ghost_particles.hpp"

#include <algorithm>
#include <numeric>

#include "haloark/comm/patience.hpp"
#include "haloark/core/checksum.hpp"
#include "haloark/core/fail.hpp"
#include "haloark/grid/courier.hpp"
#include "haloark/particles/neighbourhood.hpp"
#include "haloark/particles/parcel.hpp"
#include "haloark/particles/searcher.hpp"
#include "haloark/particles/species.hpp"

namespace haloark::detail {

class GhostPlan {
 public:
  enum class Call : std::uint8_t { fill_with_positions, fill, accumulate };

  GhostPlan(const Execution& exec, const Layout& layout, const Domain<3>& domain, double cutoff,
            const GhostParticlesOptions& options)
      : exec_(exec),
        space_(layout, domain),
        comm_(layout.comm().handle()),
        near_(space_, layout, agreed(cutoff)),
        courier_(exec, comm_.handle(), row_itinerary({}, 0), options.transport) {
    std::vector<Offset> offsets;
    offsets.reserve(near_.groups.size());
    for (const auto& [rank, offset] : near_.groups) {
      offsets.push_back({offset,
                         {static_cast<float>(offset[0]), static_cast<float>(offset[1]),
                          static_cast<float>(offset[2])}});
    }
    comm_.together([&] {
      searcher_ = Searcher(exec.device(), near_.quiet, near_.zones);
      offsets_ = buffer_holding(exec.device(), std::as_bytes(std::span(offsets)));
    });
  }

  const TransportChoice& transport() const { return courier_.transport(); }

  GhostParticlesResult create(std::size_t count, std::span<const Attribute> attributes) {
    const Device& device = exec_.device();
    check_running(device);
    created_ = false;
    species_.turn_to(attributes);
    const auto own = static_cast<std::int64_t>(count);
    std::vector<std::vector<Row>> sent(near_.groups.size());
    Parcel parcel;
    auto failure = failure_of([&] {
      check_particles(device, count, attributes, true);
      parcel.lay_out(attributes);
      const auto findings = searcher_.find(device, own, space_.positions_in(attributes));
      refuse_findings(findings, Finding::stray, "position", attributes.front().view(),
                      "outside this rank's blocks, and must migrate first");
      for (const Finding& finding : findings) sent[finding.target].push_back(finding.row);
    });
    swap_counts(sent, own);
    if (!failure)
      failure = failure_of([&] { grow_particles(device, attributes, own, starts_.back()); });
    comm_.agree(failure, parcel.signature(), "the types, shapes or order of the particles' Views");

    courier_.replan(row_itinerary(route(sent), starts_.back()));  // the search has fenced
    created_ = true;
    species_.adopt(attributes);
    comm_.together([&] { fill_with_positions(attributes); });
    return {static_cast<std::size_t>(starts_.back() - own)};
  }

  void fill_with_positions(std::span<const Attribute> attributes) {
    exchange(Call::fill_with_positions,
             attributes);  // first, so that no neighbour waits for a rank that has thrown
    shift_images(space_.positions_in(attributes));
    species_.follow(attributes.front());
  }

  void exchange(Call call, std::span<const Attribute> attributes) {
    if (!created_) fail("there are no ghost particles: create them first");
    fields_.clear();
    for (const Attribute& attribute : attributes)
      fields_.emplace_back(attribute.held(), FieldOptions{.first_owned = {}});
    const Errand errand =
        call == Call::accumulate ? Errand{Label::accumulate, Combine::add} : Errand{};
    if (const auto cause = failure_of([&] { check(call, attributes); })) {
      courier_.decline(errand, fields_, *cause);
      fail(*cause);
    }
    courier_.start(errand, fields_);
    courier_.advance(Wait::yes);
    fields_.clear();
  }

 private:
  struct Offset {
    Point as_double;
    Vector<float, 3> as_float;
  };

  void check(Call call, std::span<const Attribute> attributes) const {
    check_own_variables(attributes);
    species_.check(attributes);
    const auto& periodic = space_.grid().periodic;
    if (call == Call::accumulate || std::ranges::count(periodic, true) == 0) return;
    const auto positions = std::ranges::find_if(
        attributes, [&](const Attribute& one) { return species_.has_positions(one); });
    if (positions == attributes.end() ||
        (call == Call::fill_with_positions && positions == attributes.begin()))
      return;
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
    const auto& groups = near_.groups;
    for (std::size_t first = 0; first < groups.size();) {
      const std::size_t end =
          std::ranges::upper_bound(groups, groups[first].rank, {}, &Neighbourhood::Group::rank) -
          groups.begin();
      visit(groups[first].rank, first, end);
      first = end;
    }
  }

  /// Learns the row at which each group's ghosts start.
  void swap_counts(const std::vector<std::vector<Row>>& sent, std::int64_t own) {
    std::vector<std::int64_t> counts(sent.size());
    starts_.assign(sent.size() + 1, own);
    std::vector<MPI_Request> requests;
    for_each_peer([&](int peer, std::size_t first, std::size_t end) {
      for (std::size_t i = first; i < end; ++i) counts[i] = std::ssize(sent[first + end - 1 - i]);
      const auto size = static_cast<int>(end - first);
      check_mpi(MPI_Irecv(&starts_[first + 1], size, MPI_INT64_T, peer, 0, comm_.handle(),
                          &requests.emplace_back()),
                "MPI_Irecv");
      check_mpi(MPI_Isend(&counts[first], size, MPI_INT64_T, peer, 0, comm_.handle(),
                          &requests.emplace_back()),
                "MPI_Isend");
    });
    wait_for(requests);
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  }

  Route route(const std::vector<std::vector<Row>>& sent) const {
    Route route;
    for_each_peer([&](int peer, std::size_t first, std::size_t end) {
      std::vector<Row> leaving;
      for (std::size_t i = end; i-- > first;)
        leaving.insert(leaving.end(), sent[i].begin(), sent[i].end());
      std::vector<std::int64_t> arriving(starts_[end] - starts_[first]);
      std::iota(arriving.begin(), arriving.end(), starts_[first]);
      const Spot from = add_rows(route, leaving, std::identity{});
      const Spot to = add_rows(route, arriving, std::identity{});
      if (peer == comm_.rank()) {
        if (!leaving.empty()) route.copies.push_back({from, to});
        return;
      }
      if (!leaving.empty()) route.sends.push_back({peer, {from}});
      if (!arriving.empty()) route.receives.push_back({peer, {to}});
    });
    return route;
  }

  void shift_images(const Positions& positions) {
    shifts_.clear();
    for (int axis = 0; axis < positions.dimensions; ++axis) {
      for (std::size_t i = 0; i < near_.groups.size(); ++i) {
        if (near_.groups[i].offset[axis] == 0 || starts_[i] == starts_[i + 1]) continue;
        const Descriptor images =
            rows(along(positions, axis, 0), starts_[i], starts_[i + 1] - starts_[i]);
        Descriptor constant = images;
        constant.strides = {};
        constant.data = offsets_.data() + i * sizeof(Offset) + axis * images.element.bytes() +
                        (positions.is_double ? 0 : sizeof(Point));
        shifts_.add(Traversal(images, constant, false).piece(images, constant, {}, Combine::add));
      }
    }
    shifts_.run(exec_.device(), Label::wrap);
  }

  Execution exec_;
  Space space_;
  Communicator comm_;
  Neighbourhood near_;
  Searcher searcher_;
  Buffer offsets_;  // an Offset for each group
  Transfer shifts_;
  Courier courier_;  // after the buffers, since its end waits for the kernels that read them

  bool created_ = false;
  GhostedSpecies species_;
  std::vector<std::int64_t> starts_;  // of each group's ghosts, and then their end
  std::vector<Field> fields_;
};

BasicGhostParticles::BasicGhostParticles(const Execution& exec, const Layout& layout,
                                         const Domain<3>& domain, double cutoff,
                                         const GhostParticlesOptions& options)
    : plan_(std::make_shared<GhostPlan>(exec, layout, domain, cutoff, options)) {}

GhostParticlesResult BasicGhostParticles::create_from(std::size_t count, const Attributes& views) {
  return plan().create(count, views.list());
}

void BasicGhostParticles::fill_from(const Attributes& views) {
  plan().fill_with_positions(views.list());
}

void BasicGhostParticles::exchange(bool back, const Attributes& views) {
  plan().exchange(back ? GhostPlan::Call::accumulate : GhostPlan::Call::fill, views.list());
}

const TransportChoice& BasicGhostParticles::transport() const { return plan().transport(); }

GhostPlan& BasicGhostParticles::plan() const {
  if (!plan_) fail("this object has been moved from");
  return *plan_;
}

}  // namespace haloark::detail
