#include "haloark/formats/detail/openpmd_place.hpp"

#include <algorithm>
#include <cctype>

#include "haloark/core/detail/fail.hpp"
#include "haloark/formats/detail/openpmd_names.hpp"
#include "haloark/formats/detail/tree.hpp"

namespace haloark::detail {
namespace {

/// A name that a conversion brings is mended, since the old one is kept beside it.
std::string legal(std::string name, const Entry& entry) {
  const auto is_illegal = [](unsigned char letter) {
    return letter >= 128 || (std::isalnum(letter) == 0 && letter != '_');
  };
  if (entry.former_name.empty() && (name.empty() || std::ranges::any_of(name, is_illegal))) {
    fail("cannot save \"", entry.name,
         "\" as openPMD, whose names have only letters, digits and _");
  }
  std::ranges::replace_if(name, is_illegal, '_');
  return name.empty() ? "_" : name;
}

}  // namespace

std::int64_t parts_in(const Entry& entry) {
  return entry.is_complex() ? 1 : entry.element.components;
}

std::string iteration_path(std::int64_t number, const OpenPmd& format) {
  return format.variable_based ? "/data" : concat("/data/", number);
}

RecordPlace::RecordPlace(const Entry& entry, const OpenPmd& format)
    : iteration(format.iteration.value_or(0)) {
  const bool is_species = entry.kind == RecordKind::particles;
  std::string owner = entry.species.empty() ? "particles" : entry.species;
  std::string rest = entry.attribute_name();
  const auto full = parse_full_name(is_species ? entry.species : entry.name);
  const bool is_full = full && full->section == section_for(entry);
  if (is_full) {
    iteration = full->iteration;
    (is_species ? owner : rest) = full->rest;
  }
  const std::size_t slash = parts_in(entry) == 1 ? rest.rfind('/') : std::string::npos;
  // Real files have names like "Hydrogen1+" and "rho_H+", which are kept.
  const auto step_to = [&](const std::string& name) {
    const bool is_kept = is_full && name != "." && clean_path(name) == '/' + name &&
                         name.find('/') == std::string::npos;
    return '/' + (is_kept ? name : legal(name, entry));
  };
  record = step_to(rest.substr(0, slash)).substr(1);
  if (slash != std::string::npos) component = step_to(rest.substr(slash + 1));
  parent = concat(iteration_path(iteration, format), '/', section_for(entry),
                  is_species ? step_to(owner) : "");
  if (is_species && locates() && component.empty() && parts_in(entry) == 1) component = "/x";
}

}  // namespace haloark::detail
