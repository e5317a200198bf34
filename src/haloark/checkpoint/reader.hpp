#pragma once

#include <mpi.h>

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "haloark/checkpoint/checkpoint.hpp"
#include "haloark/io/record_info.hpp"

namespace haloark {

/// How the writers had cut a grid. On their number of ranks, pass `blocks[rank]` to
/// Decomposition::from_boxes to have it again.
template <int Dim>
struct SavedDecomposition {
  Index<Dim> cells{};
  Vector<bool, Dim> periodic{};
  std::vector<std::vector<Box<Dim>>> blocks;  ///< by writer
};

/// An open file of any format, which says what it holds before anything is allocated. It can be
/// moved but not copied.
class Reader {
 public:
  /// \collective
  template <detail::AReadableFormat Format = Checkpoint>
  Reader(MPI_Comm comm, const std::filesystem::path& path, const Format& format = {})
      : comm_(std::make_unique<detail::Communicator>(comm)),
        reader_(open_file(*comm_, path, format, {})) {}

  /// All that the file holds.
  std::vector<RecordInfo> records() const;
  /// Whether it has a record, a species or an openPMD vector of this name. Here and below, a name
  /// may be as short as `load` takes it.
  bool contains(const std::string& name) const;
  /// Throws if there is none, saying what there is. So do the others that take a name.
  RecordInfo record(const std::string& name) const;

  /// How many ranks wrote the file, or 1 if it does not tell.
  int writers() const;
  /// How many elements each writer had, of a species or one of its attributes, an array or a
  /// `rank_value`.
  std::vector<std::int64_t> counts(const std::string& name) const;

  /// That of a field, a species or an attribute. Throws if the file does not tell.
  template <int Dim>
  SavedDecomposition<Dim> decomposition(const std::string& name) const {
    const SavedDecomposition<3> padded = decomposition(name, Dim);
    SavedDecomposition<Dim> saved{
        detail::resized<Dim>(padded.cells), detail::resized<Dim>(padded.periodic), {}};
    for (const auto& boxes : padded.blocks) saved.blocks.push_back(detail::resized<Dim>(boxes));
    return saved;
  }

  /// That of Record::with_domain. Throws if the record was saved without one.
  template <int Dim>
  Domain<Dim> domain(const std::string& name) const {
    const Domain<3> padded = domain(name, Dim);
    Domain<Dim> own{detail::resized<Dim>(padded.lo), detail::resized<Dim>(padded.hi),
                    detail::resized<Dim>(padded.lower_boundary),
                    detail::resized<Dim>(padded.upper_boundary)};
    for (int axis = 0; axis < Dim; ++axis) own.edges[axis] = padded.edges[axis];
    return own;
  }

  /// As haloark::load. \collective
  template <class... List>
    requires detail::RecordList<List...>
  LoadResult load(const Execution& exec, const List&... records) const {
    return load_list(exec, detail::Records{records...});
  }

 private:
  SavedDecomposition<3> decomposition(const std::string& name, int dimensions) const;
  Domain<3> domain(const std::string& name, int dimensions) const;
  LoadResult load_list(const Execution& exec, const detail::Records& records) const;

  std::unique_ptr<detail::Communicator> comm_;
  detail::Handle<detail::FileReader> reader_;
};

}  // namespace haloark
