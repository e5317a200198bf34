#pragma once

#include <mpi.h>

#include <array>
#include <compare>
#include <functional>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "haloark/comm/detail/neighbor_exchange.hpp"
#include "haloark/device/execution.hpp"
#include "haloark/exchange/detail/exchange_plan.hpp"

namespace haloark::detail {

/// Runs the exchanges of halos, shared points, copies and ghost particles: it checks the fields,
/// finds or makes their ExchangePlan, packs, exchanges and unpacks.
class HaloExchanger final : public Operation<void> {
 public:
  /// Makes the pattern for fields of that centring. It calls no MPI.
  using PatternMaker = std::function<CommPattern(const Centring&, const ExchangeOp&)>;

  /// The exchange that is expected, whose peers get the quickest way for their messages.
  struct Usual {
    ExchangeOp op;
    Centring centring;
  };

  /// Collective, among ranks that have met. Without `to`, the fields are their own targets.
  HaloExchanger(const Execution& exec, MPI_Comm parent, BlockSet from, std::optional<BlockSet> to,
                PatternMaker make_pattern, const TransportOptions& options,
                const Usual& usual = {});
  /// The same for rows that `replace_pattern` gives later.
  HaloExchanger(const Execution& exec, MPI_Comm parent, const TransportOptions& options);
  ~HaloExchanger() override;

  /// Takes another fill of rows, in Views that have that many. The caller has fenced, since a
  /// kernel may read the old lists.
  void replace_pattern(CommPattern pattern, std::int64_t rows);

  void start(const ExchangeOp& op, std::span<const Field> fields,
             std::span<const Field> targets = {});
  /// The same, but collective: it throws on all ranks, or starts on all.
  void start_together(const ExchangeOp& op, std::span<const Field> fields);
  bool advance(Wait wait) override;
  void result() const override {}
  bool abandon() override;

  /// Takes the place of `start` and `advance`, and tells the neighbours that this rank has failed.
  void send_error(const ExchangeOp& op, std::span<const Field> fields, std::string_view cause);

  const TransportChoice& transport() const { return exchange_->config().choice; }

 private:
  struct PatternKey {
    PatternKey(const ExchangeOp& op, const Centring& centring);

    Flow flow;
    bool assigns;
    std::optional<int> axis;
    std::optional<std::int64_t> shift;
    std::optional<int> layers;
    std::array<bool, 3> nodal;

    friend auto operator<=>(const PatternKey&, const PatternKey&) = default;
  };

  void check_idle();
  void pack(const ExchangeOp& op, std::span<const Field> fields, std::span<const Field> targets);
  void send();
  std::vector<int> plan_mutual_peers(const Usual& usual);
  const CommPattern& pattern_for(const ExchangeOp& op, const Centring& centring);
  void drop_unused_shifts();
  void upload_lists(CommPattern& pattern);
  ExchangePlan& plan_for(std::span<const Field> fields, std::span<const Field> targets);

  Execution exec_;
  BlockSet from_;
  std::optional<BlockSet> to_;
  PatternMaker make_pattern_;
  std::map<PatternKey, CommPattern> patterns_;
  std::shared_ptr<NeighborExchange> exchange_;  // an abandoned one outlives this object

  std::vector<Buffer> device_lists_;  // the patterns' index lists
  std::list<ExchangePlan> plans_;     // most recently used first, so the first is the one in flight

  std::list<ExchangePlan> outdated_;  // of earlier patterns, kept for their memory

  FieldSet field_set_;
  std::vector<Field> fields_;  // kept alive while in flight
  bool in_flight_ = false;
  bool abandoned_ = false;  // its messages may still be on their way
};

}  // namespace haloark::detail
