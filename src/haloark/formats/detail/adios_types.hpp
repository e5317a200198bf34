#pragma once

#include <adios2.h>

#include <algorithm>
#include <complex>
#include <exception>
#include <regex>
#include <string>

#include "haloark/formats/detail/container.hpp"

namespace haloark::detail::adios {

inline adios2::Dims dims_of(const Shape& shape) { return {shape.begin(), shape.end()}; }
inline Shape shape_from(const adios2::Dims& dims) { return {dims.begin(), dims.end()}; }

/// Calls `visit` with a zero of the type that ADIOS calls `name`, if that is a number.
template <class Visit>
void with_type(const std::string& name, const Visit& visit) {
  const auto consider = [&]<class T>(T zero) {
    if (adios2::GetType<T>() == name) visit(zero);
  };
  for_each_scalar(consider);
  consider(char{});
  consider(std::complex<float>{});
  consider(std::complex<double>{});
}

/// The same for one of our types, in which two components make a complex number.
template <class Visit>
void with_element(const ElementType& type, const Visit& visit) {
  if (type.components == 1) return with_scalar(type, visit);
  type.scalar_bytes == 4 ? visit(std::complex<float>{}) : visit(std::complex<double>{});
}

/// ADIOS's messages have colours, a date, the failing function and several lines.
inline std::string plain_cause(const std::string& message) {
  static const std::regex decoration(
      R"(\x1b\[[0-9;]*m|\[\w{3} \w{3} [^\]]*\] |\[ADIOS2 \w+\]|\[Rank \d+\]|<\w[\w:]*> )");
  static const std::regex spaces(R"([\s:]*\s[\s:]*)");
  const std::string plain =
      std::regex_replace(std::regex_replace(message.substr(0, 1000), decoration, ""), spaces, " ");
  const std::size_t first = plain.find_first_not_of(' ');
  return first == std::string::npos ? ""
                                    : plain.substr(first, plain.find_last_not_of(' ') + 1 - first);
}

}  // namespace haloark::detail::adios
