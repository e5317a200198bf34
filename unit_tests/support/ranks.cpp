#include "support/ranks.hpp"

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <numeric>
#include <stdexcept>
#include <thread>

namespace support {
namespace {

void set_variable(const char* name, const char* value) {
  value != nullptr ? setenv(name, value, 1) : unsetenv(name);
}

}  // namespace

int rank(MPI_Comm comm) {
  int number = 0;
  MPI_Comm_rank(comm, &number);
  return number;
}

int ranks(MPI_Comm comm) {
  int count = 0;
  MPI_Comm_size(comm, &count);
  return count;
}

bool on_all_ranks(bool holds) {
  int all = holds ? 1 : 0;
  MPI_Allreduce(MPI_IN_PLACE, &all, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD);
  return all == 1;
}

std::vector<std::int64_t> gather_all(const std::vector<std::int64_t>& own) {
  const auto count = static_cast<int>(own.size());
  std::vector<int> counts(ranks());
  MPI_Allgather(&count, 1, MPI_INT, counts.data(), 1, MPI_INT, MPI_COMM_WORLD);
  std::vector<int> starts(ranks());
  std::exclusive_scan(counts.begin(), counts.end(), starts.begin(), 0);
  std::vector<std::int64_t> all(starts.back() + counts.back());
  MPI_Allgatherv(own.data(), count, MPI_INT64_T, all.data(), counts.data(), starts.data(),
                 MPI_INT64_T, MPI_COMM_WORLD);
  return all;
}

void fall_behind() { std::this_thread::sleep_for(std::chrono::milliseconds(30)); }

FirstRanks::FirstRanks(int count) {
  const bool member = rank() < count && count <= ranks();
  MPI_Comm_split(MPI_COMM_WORLD, member ? 0 : MPI_UNDEFINED, rank(), &comm_);
}

FirstRanks::~FirstRanks() {
  if (comm_ != MPI_COMM_NULL) MPI_Comm_free(&comm_);
}

Folder::Folder() {
  std::string name = std::filesystem::temp_directory_path() / "haloark-test-XXXXXX";
  if (rank() == 0 && mkdtemp(name.data()) == nullptr)
    throw std::runtime_error("cannot create " + name);
  MPI_Bcast(name.data(), static_cast<int>(name.size()), MPI_CHAR, 0, MPI_COMM_WORLD);
  path_ = name;
}

Folder::~Folder() {
  MPI_Barrier(MPI_COMM_WORLD);
  std::error_code ignored;
  if (rank() == 0) std::filesystem::remove_all(path_, ignored);
}

std::vector<std::string> Folder::names() const {
  MPI_Barrier(MPI_COMM_WORLD);
  std::vector<std::string> found;
  for (const auto& entry : std::filesystem::directory_iterator(path_)) {
    found.push_back(entry.path().filename());
  }
  std::ranges::sort(found);
  MPI_Barrier(MPI_COMM_WORLD);
  return found;
}

ScopedVariable::ScopedVariable(const char* name, const char* value) : name_(name) {
  if (const char* const before = std::getenv(name)) before_ = before;
  set_variable(name, value);
}

ScopedVariable::~ScopedVariable() { set_variable(name_, before_ ? before_->c_str() : nullptr); }

}  // namespace support
