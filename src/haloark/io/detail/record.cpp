// These are not inline, so that programs which save nothing compile quickly.
#include "haloark/io/record.hpp"

#include <algorithm>
#include <typeinfo>

#include "haloark/core/detail/checksum.hpp"
#include "haloark/core/detail/fail.hpp"

namespace haloark {
namespace detail {
namespace {

/// A struct has the address of its first member, so the types are told apart.
std::vector<Variable> variables_of(const ValueRecord& record, const std::string& name) {
  const ValueHandle& value = *record.value;
  if (value.address() == nullptr) return {};
  // Hashing an object would take a whole write, so one variable may have only one name.
  const std::uint64_t contents = value.is_object() ? checksum(name) : checksum(value.bytes());
  return {{value.address(), contents, typeid(value).hash_code()}};
}

template <class WithField>
std::vector<Variable> variables_of(const WithField& record, const std::string& /*name*/) {
  if (record.field.views().size() != 1) return {};
  const ViewHandle& view = *record.field.views().front();
  return {{view.variable(), reinterpret_cast<std::uintptr_t>(view.describe().data)}};
}

std::vector<Variable> variables_of(const RangeRecord& record, const std::string& /*name*/) {
  std::vector variables{record.count.variable};
  variables.front().contents = record.count.get();
  for (const NamedAttribute& named : record.attributes)
    variables.push_back(named.attribute.variable());
  return variables;
}

}  // namespace
}  // namespace detail

Record::Record(std::string name, detail::RecordContent content)
    : name_(std::move(name)),
      content_(std::move(content)),
      variables_(std::visit(
          [this](const auto& record) { return detail::variables_of(record, name_); }, content_)) {}

Record Record::with_domain(std::function<Domain<3>()> domain, int dimensions, double unit_si,
                           detail::Variable variable) const {
  Record record = *this;
  const Domain<3> now = domain();
  variable.contents = detail::fingerprint(0, now.lo, now.hi);
  for (const std::vector<double>& edges : now.edges)
    variable.contents = detail::checksum(std::as_bytes(std::span(edges)), variable.contents);

  record.variables_.push_back(variable);
  record.description_.domain = std::move(domain);
  record.description_.dimensions = dimensions;
  record.description_.length_si = unit_si;
  return record;
}

Record Record::with_time(std::function<double()> time, double unit_si,
                         detail::Variable variable) const {
  Record record = *this;
  variable.contents = detail::fingerprint(0, time());
  variable.kind = ~variable.kind;  // it may be that line's count too
  record.variables_.push_back(variable);
  record.description_.time = std::move(time);
  record.description_.time_si = unit_si;
  return record;
}

Record Record::with_unit(const Unit& unit) const {
  Record record = *this;
  record.description_.units[""] = unit;
  return record;
}

Record Record::with_unit(const std::string& attribute, const Unit& unit) const {
  const auto* const species = std::get_if<detail::RangeRecord>(&content_);
  if (species == nullptr ||
      (std::ranges::count(species->attributes, attribute, &NamedAttribute::name) == 0 &&
       std::ranges::count(description_.constants, attribute, &detail::Constant::attribute) == 0))
    detail::fail("a unit is given for \"", attribute, "\", which is no attribute of \"", name_,
                 '"');
  Record record = *this;
  record.description_.units[attribute] = unit;
  return record;
}

Record Record::with_constant(detail::Constant constant) const {
  const auto* const species = std::get_if<detail::RangeRecord>(&content_);
  if (species == nullptr || species->kind != RecordKind::particles)
    detail::fail("a constant is given for \"", name_, "\", which is no species");
  if (constant.attribute.empty()) detail::fail("a constant of \"", name_, "\" has no name");
  if (constant.attribute == "position" || constant.attribute == "positionOffset")
    detail::fail("a constant is one number, so name its axis, as in \"", constant.attribute,
                 "/x\"");
  Record record = *this;
  record.description_.constants.push_back(std::move(constant));
  return record;
}

Record field(std::string name, detail::GridArgument grid, const detail::FieldArgument& data) {
  return {std::move(name), detail::FieldRecord{std::move(grid), data}};
}

Record particles(std::string name, detail::Count count, std::vector<NamedAttribute> attributes,
                 const Portion& portion) {
  return {std::move(name), detail::RangeRecord{RecordKind::particles, std::move(count),
                                               std::move(attributes), portion}};
}

Record particles(std::string name, detail::GridArgument grid, detail::Count count,
                 std::vector<NamedAttribute> attributes, const Portion& portion) {
  return {std::move(name), detail::RangeRecord{RecordKind::particles, std::move(count),
                                               std::move(attributes), portion, std::move(grid)}};
}

Record array(std::string name, detail::Count count, const Attribute& view, const Portion& portion) {
  return {std::move(name),
          detail::RangeRecord{RecordKind::array, std::move(count), {{"", view}}, portion}};
}

}  // namespace haloark
