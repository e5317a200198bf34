#pragma once

#include <cstddef>
#include <vector>

#include "haloark/io/detail/file_reader.hpp"
#include "haloark/io/detail/local_record.hpp"

namespace haloark::detail {

/// The record that `local` asks for, or one record for each of its components. What it throws says
/// what the file has.
std::vector<std::size_t> match(FileReader& reader, const LocalRecord& local);

/// The rows of a record that this rank takes.
Box3 rows_of(const Portion& portion, const WriterRanges& ranges, const Communicator& comm);
Box3 rows_of(std::optional<int> writer, const WriterRanges& ranges, const Communicator& comm);

/// Turns a field's patches from global points into boxes of the stored record, leaving out the wall
/// layers that it lacks.
void place_in(const Entry& stored, LocalRecord& local);

}  // namespace haloark::detail
