#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "haloark/formats/detail/container.hpp"
#include "haloark/formats/openpmd.hpp"
#include "haloark/io/detail/file_reader.hpp"

namespace haloark::detail {

/// One component of an openPMD record, and where it is.
struct StoredComponent {
  Entry entry;
  std::filesystem::path file;
  std::string path;
  std::optional<WriterRanges> ranges{};
};

struct OpenPmdListing {
  std::vector<OpenPmd::Iteration> iterations;
  std::vector<StoredComponent> components;
  std::set<std::string> passed_over;
};

/// Adds what one file holds. It takes files as real programs write them, not only as they should.
void list_openpmd(ContainerReader& container, OpenPmdListing& listing);

}  // namespace haloark::detail
