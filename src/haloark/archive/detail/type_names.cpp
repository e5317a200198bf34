#include "haloark/archive/detail/type_names.hpp"

#include <cxxabi.h>

#include <cstdlib>
#include <string_view>

namespace haloark::detail {
namespace {

/// What follows the last `separator` that lies outside all template arguments and parameters.
std::string_view after_last(std::string_view name, std::string_view separator) {
  std::size_t start = 0;
  int depth = 0;
  for (std::size_t i = 0; i < name.size(); ++i) {
    if (name[i] == '<' || name[i] == '(' || name[i] == '{') ++depth;
    if (name[i] == '>' || name[i] == ')' || name[i] == '}') --depth;
    if (depth == 0 && name.substr(i).starts_with(separator)) start = i + separator.size();
  }
  return name.substr(start);
}

void erase_all(std::string& text, std::string_view part) {
  for (std::size_t at = text.find(part); at != std::string::npos; at = text.find(part))
    text.erase(at, part.size());
}

}  // namespace

std::string qualified_name(const std::type_info& type) {
  const std::unique_ptr<char, decltype(&std::free)> demangled(
      abi::__cxa_demangle(type.name(), nullptr, nullptr, nullptr), std::free);
  std::string name = demangled ? demangled.get() : type.name();
  erase_all(name, "(anonymous namespace)::");
  for (const std::string_view end_of_function : {")::", ") const::", "}::"})
    name = std::string(after_last(name, end_of_function));
  if (name.starts_with("main::")) name.erase(0, std::string_view("main::").size());
  // These differ between standard libraries.
  for (const std::string_view part : {"__cxx11::", "__1::", "_V2::", "[abi:cxx11]"})
    erase_all(name, part);
  for (std::size_t at = name.find(" >"); at != std::string::npos; at = name.find(" >"))
    name.erase(at, 1);
  return name;
}

std::string bare_name(const std::type_info& type) {
  const std::string whole = qualified_name(type);
  const std::string_view last = after_last(whole, "::");
  return std::string(last.substr(0, last.find('<')));
}

}  // namespace haloark::detail
