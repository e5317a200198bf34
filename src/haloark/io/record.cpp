// These are not inline, so that programs which save nothing compile quickly.
#include "haloark/io/record.hpp"

namespace haloark {

Record::Record(std::string name, Content content)
    : name_(std::move(name)), content_(std::move(content)) {}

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
