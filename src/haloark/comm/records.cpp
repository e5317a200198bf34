#include "haloark/comm/records.hpp"

#include <climits>
#include <cstdint>

#include "haloark/core/fail.hpp"

namespace haloark::detail {
namespace {

class RecordType {
 public:
  explicit RecordType(std::size_t bytes) {
    MPI_Type_contiguous(static_cast<int>(bytes), MPI_BYTE, &type_);
    MPI_Type_commit(&type_);
  }
  RecordType(const RecordType&) = delete;
  RecordType& operator=(const RecordType&) = delete;
  ~RecordType() { MPI_Type_free(&type_); }

  MPI_Datatype handle() const { return type_; }

 private:
  MPI_Datatype type_ = MPI_DATATYPE_NULL;
};

/// Counts and starts as MPI 3 takes them.
struct Extents {
  void assign(std::span<const std::size_t> sizes) {
    for (const std::size_t size : sizes) {
      if (size > INT_MAX - total)
        fail("a plan cannot have more than ", INT_MAX, " entries on one rank");
      counts.push_back(static_cast<int>(size));
      starts.push_back(static_cast<int>(total));
      total += size;
    }
  }

  std::vector<int> counts;
  std::vector<int> starts;
  std::size_t total = 0;
};

static_assert(sizeof(std::size_t) == sizeof(std::uint64_t));

}  // namespace

void gather_records(const Communicator& comm, const void* own, std::size_t count,
                    std::size_t record_bytes, bool everywhere, const Landing& landing) {
  std::vector<std::size_t> sizes(comm.size());
  check_mpi(MPI_Allgather(&count, 1, MPI_UINT64_T, sizes.data(), 1, MPI_UINT64_T, comm.handle()),
            "MPI_Allgather");
  Extents in;
  void* all = nullptr;
  comm.together(
      [&] {
        in.assign(sizes);
        if (everywhere || comm.rank() == 0) all = landing(in.total);
      },
      Met::yes);
  const RecordType type(record_bytes);
  const int mine = in.counts[comm.rank()];
  check_mpi(everywhere ? MPI_Allgatherv(own, mine, type.handle(), all, in.counts.data(),
                                        in.starts.data(), type.handle(), comm.handle())
                       : MPI_Gatherv(own, mine, type.handle(), all, in.counts.data(),
                                     in.starts.data(), type.handle(), 0, comm.handle()),
            "gathering a plan");
}

void deal_records(const Communicator& comm, const void* own, std::span<const std::size_t> counts,
                  std::size_t record_bytes, const Landing& landing) {
  std::vector<std::size_t> sizes(comm.size());
  check_mpi(
      MPI_Alltoall(counts.data(), 1, MPI_UINT64_T, sizes.data(), 1, MPI_UINT64_T, comm.handle()),
      "MPI_Alltoall");
  Extents out;
  Extents in;
  void* arrivals = nullptr;
  comm.together([&] {
    out.assign(counts);
    in.assign(sizes);
    arrivals = landing(in.total);
  });
  const RecordType type(record_bytes);
  check_mpi(MPI_Alltoallv(own, out.counts.data(), out.starts.data(), type.handle(), arrivals,
                          in.counts.data(), in.starts.data(), type.handle(), comm.handle()),
            "MPI_Alltoallv");
}

}  // namespace haloark::detail
