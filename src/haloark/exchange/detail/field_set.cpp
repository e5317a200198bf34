#include "haloark/exchange/detail/field_set.hpp"

#include <algorithm>

#include "haloark/core/detail/checksum.hpp"
#include "haloark/core/detail/fail.hpp"
#include "haloark/core/detail/overlap.hpp"

namespace haloark::detail {
namespace {

const Patch* first_held(std::span<const Patch> patches) {
  const auto found = std::ranges::find_if_not(patches, &Patch::empty);
  return found == patches.end() ? nullptr : &*found;
}

FieldSet::Item item_of(const Field& field, const Grid& grid, const Patch* patch) {
  const FieldOptions& options = field.options();
  FieldSet::Item item{grid.own_axes_of(options.centring)};
  if (patch == nullptr) return item;
  item.element = patch->array.element;
  item.shape = patch->shape();
  const std::array along{options.along.x.bits(), options.along.y.bits(), options.along.z.bits()};
  if (along == item.along && !options.odd.names_any()) return item;

  const std::int64_t scalars = item.components() * item.element.components;
  const std::int64_t first = options.components.first * (scalars / item.shape[0]);
  const auto taking_part = [&](std::uint64_t bits) {
    bits = first < ComponentSet::limit ? bits >> first : 0;
    return scalars < ComponentSet::limit ? bits & ((std::uint64_t{1} << scalars) - 1) : bits;
  };
  for (int axis = 0; axis < 3; ++axis) item.along[axis] = taking_part(along[axis]);
  for (int mirror = 0; mirror < 6; ++mirror)
    item.odd[mirror] =
        taking_part(options.odd.names(mirror) ? options.odd.odd_at(mirror) : along[mirror / 2]);
  return item;
}

std::string name_of(const Field& field) {
  return field.views().empty() ? "a field" : field.views().front()->name();
}

std::string summary(const Field& field, const FieldSet::Item& item) {
  std::string shape;
  for (const std::int64_t extent : item.shape) {
    if (extent > 1) shape += concat(shape.empty() ? "" : " x ", extent);
  }
  std::string nodal;
  for (int axis = 0; axis < 3; ++axis) {
    if (item.centring.nodal[axis])
      nodal += concat(nodal.empty() ? ", nodal along " : " and ", "xyz"[axis]);
  }
  return concat(name_of(field), " (", shape, shape.empty() ? "" : " of ", type_name(item.element),
                nodal, ')');
}

/// Whether the elements that two patches share are at the same indices of the grid in both.
bool coincide(const Patch& a, const Patch& b) {
  const Box3 common = intersection(a.box, b.box);
  const Box3 point{common.lo, common.lo + Index3::filled(1)};
  return !common.empty() &&
         std::equal(a.array.strides.begin(), a.array.strides.begin() + 3,
                    b.array.strides.begin()) &&
         overlap(a.select(point), b.select(point));
}

}  // namespace

void FieldSet::clear(const ExchangeOp& op, bool in_place) {
  op_ = op;
  in_place_ = in_place;
  common_ghosts_ = 0;
  items_.clear();
  sources_.clear();
  targets_.clear();
  inferred_.clear();
}

void FieldSet::locate(const Executor& executor, const ExchangeOp& op, const BlockSet& set,
                      std::span<const Field> fields) {
  clear(op, true);
  for (const Field& field : fields) {
    const std::size_t earlier = sources_.size();
    append_patches(field, set, executor, true, sources_);
    const Patch* const patch = first_held(std::span(sources_).subspan(earlier));
    check_elements(field, items_.emplace_back(item_of(field, set.grid, patch)));
  }
}

const char* FieldSet::verb() const {
  switch (op_.label) {
    case Label::accumulate: return "accumulate";
    case Label::sync: return "sync";
    case Label::redistribute: return "redistribute";
    case Label::box_copy: return op_.combine == Combine::assign ? "copy" : "add";
    default: return "fill";
  }
}

void FieldSet::check_elements(const Field& field, const Item& item) const {
  if (op_.combine == Combine::assign || item.components() == 0) return;
  if (!item.element.can_be_summed())
    fail("cannot ", verb(), ' ', summary(field, item), ": such elements cannot be summed");
  if (op_.combine == Combine::mean && item.element.number != Number::floating)
    fail("cannot ", verb(), ' ', summary(field, item), ": a mean needs floating-point numbers");
}

void FieldSet::locate(const Executor& executor, const ExchangeOp& op, const BlockSet& from,
                      std::span<const Field> sources, const BlockSet& to,
                      std::span<const Field> targets) {
  clear(op, false);
  if (sources.size() != targets.size())
    fail("cannot ", verb(), ' ', sources.size(), " fields into ", targets.size());
  const auto add = [&](const Field& field, const BlockSet& set, std::vector<Patch>& patches) {
    inferred_.push_back(append_patches(field, set, executor, &patches == &targets_, patches));
    if (set.on_every_rank) common_ghosts_ = fingerprint(common_ghosts_, inferred_.back());
  };
  for (const Field& source : sources) add(source, from, sources_);
  for (std::size_t i = 0; i < targets.size(); ++i) {
    add(targets[i], to, targets_);
    const Patch* const given =
        first_held(std::span(sources_).subspan(i * from.blocks.size(), from.blocks.size()));
    const Patch* const taken = first_held(std::span(targets_).last(to.blocks.size()));
    const Item source = item_of(sources[i], from.grid, given);
    const Item target = item_of(targets[i], to.grid, taken);
    if (source.centring != target.centring ||
        (given != nullptr && taken != nullptr &&
         (source.element != target.element || source.shape != target.shape))) {
      fail("cannot ", verb(), ' ', summary(sources[i], source), " into ",
           summary(targets[i], target),
           ": their elements, components and centring must be the same");
    }
    const Item& held = given != nullptr ? source : target;
    check_elements(sources[i], items_.emplace_back(Item{held.centring, held.element, held.shape}));
  }
}

std::pair<const Field*, std::size_t> FieldSet::field_and_block(
    std::size_t number, std::span<const Field> sources, std::span<const Field> targets) const {
  const bool is_source = number < sources_.size();
  const std::span<const Field> fields = is_source ? sources : targets;
  const std::size_t blocks = (is_source ? sources_ : targets_).size() / fields.size();
  if (!is_source) number -= sources_.size();
  return {&fields[number / blocks], number % blocks};
}

/// Null if a fill gives the elements that two patches share one value in both.
const char* FieldSet::fault_of_overlap(std::size_t i, std::size_t k, bool same_points,
                                       bool has_ghost_view) const {
  const std::size_t blocks = sources_.size() / items_.size();
  if (has_ghost_view && i % blocks != k % blocks)
    return "and one has the ghost rows of a Field::with_ghosts";
  if (!same_points) return "at different points of the grid";
  const Item& one = items_[i / blocks];
  const Item& other = items_[k / blocks];
  return one.along == other.along && one.odd == other.odd ? nullptr : "and change sign differently";
}

void FieldSet::check_apart(std::span<const Field> sources, std::span<const Field> targets) const {
  const std::size_t first_target = sources_.size();
  const auto name = [&](std::size_t i) {
    const auto [field, block] = field_and_block(i, sources, targets);
    return field->views()[std::min(block, field->views().size() - 1)]->name();
  };

  const auto array_of = [&](std::size_t i) { return patch_at(i).select(patch_at(i).box); };
  Spans spans;
  for (std::size_t i = 0; i < first_target + targets_.size(); ++i) {
    if (!patch_at(i).empty()) spans.add(array_of(i), i);
  }
  spans.for_each_pair(array_of, [&](std::size_t i, std::size_t k) {
    if (!in_place_ && k < first_target) return;  // both are only read
    const Patch& a = patch_at(i);
    const Patch& b = patch_at(k);
    const Field* const field = field_and_block(i, sources, targets).first;
    const Field* const other = field_and_block(k, sources, targets).first;
    if ((field == other && field->views().size() == 1) ||
        !overlap(a.select(a.box), b.select(b.box)))
      return;
    if (op_.combine != Combine::assign) {
      fail("cannot ", verb(), ' ', name(i), " and ", name(k),
           " in one call: they overlap, so some elements would be added twice");
    }
    const bool same_points =
        field->options().centring == other->options().centring && coincide(a, b);
    if (in_place_) {
      if (const char* const fault = fault_of_overlap(
              i, k, same_points, field->has_ghost_view() || other->has_ghost_view()))
        fail("cannot ", verb(), ' ', name(i), " and ", name(k), " in one call: they overlap, ",
             fault);
      return;
    }
    if (i < first_target)
      fail("cannot ", verb(), ' ', name(i), " into itself: it overlaps the target, ", name(k));
    if (field != other || !same_points)
      fail("cannot ", verb(), " into both ", name(i), " and ", name(k), ": they overlap");
  });
}

std::uint64_t FieldSet::signature() const {
  std::uint64_t print = fingerprint(common_ghosts_, op_.combine, op_.flow, op_.axis.value_or(-1),
                                    op_.layers.value_or(-1));
  for (const auto& [centring, element, shape, along, odd] : items_) {
    print = fingerprint(print, centring, element.number, element.scalar_bytes, element.components,
                        shape, along, odd);
  }
  return print;
}

DenseLayout FieldSet::layout() const {
  const Patch* const first = first_held(sources_);
  if (first == nullptr) return {};
  return {first->layout().order,
          std::ranges::any_of(sources_, [](const Patch& patch) { return patch.layout().planar; })};
}

}  // namespace haloark::detail
