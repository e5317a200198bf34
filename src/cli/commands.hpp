#pragma once

#include <memory>

#include "cli/options.hpp"
#include "haloark/comm/communicator.hpp"
#include "haloark/io/source.hpp"

// All of these are collective, throw on every rank, and print to standard output.
namespace haloark::cli {

using namespace detail;

/// Opens one of the command's files.
std::shared_ptr<Source> open(const Communicator& comm, const Options& options, std::size_t file);

void inspect(const Communicator& comm, const Options& options);
void verify(const Communicator& comm, const Options& options);
/// Whether the files are equal.
bool compare(const Communicator& comm, const Options& options);

}  // namespace haloark::cli
