#pragma once

#include <mpi.h>

#include <filesystem>
#include <functional>
#include <memory>
#include <span>

#include "haloark/device/execution.hpp"
#include "haloark/io/record.hpp"

namespace haloark::detail {

class FileReader;
class DataProvider;

/// A format is a struct of options with collective functions in this namespace.
template <class Options>
concept AFormat =
    requires(const Communicator& comm, const std::filesystem::path& path, const Options& options,
             DataProvider& provider) { write_file(comm, path, options, provider); };

/// One that does not describe itself may take hints from the records that are `wanted`.
template <class Options>
concept AReadableFormat =
    requires(const Communicator& comm, const std::filesystem::path& path, const Options& options,
             std::span<const Record> wanted) { open_file(comm, path, options, wanted); };

/// Collective. Checks the records, and hands them to `write`.
void save_with(const Execution& exec, const Communicator& comm, const Records& records,
               const std::function<void(DataProvider&)>& write);

}  // namespace haloark::detail
