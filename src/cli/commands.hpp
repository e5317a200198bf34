#pragma once

#include <memory>

#include "cli/options.hpp"
#include "haloark/comm/detail/communicator.hpp"
#include "haloark/io/detail/file_reader.hpp"

// All of these are collective, throw on every rank, and print to standard output.
namespace haloark::cli {

using namespace detail;

struct Input {
  Format format;
  std::shared_ptr<FileReader> reader;
};

/// Opens one of the command's files, telling its format from its content.
Input open(const Communicator& comm, const Options& options, std::size_t file);

void inspect(const Communicator& comm, const Options& options);
void verify(const Communicator& comm, const Options& options);
void recover(const Communicator& comm, const Options& options);
/// Whether the files are equal.
bool compare(const Communicator& comm, const Options& options);
void convert(const Communicator& comm, const Options& options);

}  // namespace haloark::cli
