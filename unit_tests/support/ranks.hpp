#pragma once

#include <mpi.h>

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace support {

int rank(MPI_Comm comm = MPI_COMM_WORLD);
int ranks(MPI_Comm comm = MPI_COMM_WORLD);
inline int next_rank() { return (rank() + 1) % ranks(); }
inline int previous_rank() { return (rank() + ranks() - 1) % ranks(); }
inline bool is_last_rank() { return rank() == ranks() - 1; }

/// Collective.
bool on_all_ranks(bool holds);
/// Collective. Every rank's numbers, by rank.
std::vector<std::int64_t> gather_all(const std::vector<std::int64_t>& own);
/// Holds this rank back for long enough that the others get ahead.
void fall_behind();

/// The first `count` ranks. It is false on the others, and on all if there are too few.
class FirstRanks {
 public:
  explicit FirstRanks(int count);
  FirstRanks(const FirstRanks&) = delete;
  FirstRanks& operator=(const FirstRanks&) = delete;
  ~FirstRanks();

  explicit operator bool() const { return comm_ != MPI_COMM_NULL; }
  MPI_Comm comm() const { return comm_; }

 private:
  MPI_Comm comm_ = MPI_COMM_NULL;
};

/// Collective. An empty folder that all ranks share, removed at the end.
class Folder {
 public:
  Folder();
  Folder(const Folder&) = delete;
  Folder& operator=(const Folder&) = delete;
  ~Folder();

  std::filesystem::path operator/(const std::string& name) const { return path_ / name; }
  std::vector<std::string> names() const;

 private:
  std::filesystem::path path_;
};

/// Sets an environment variable, or with null unsets it, until the end of the scope.
class ScopedVariable {
 public:
  ScopedVariable(const char* name, const char* value);
  ScopedVariable(const ScopedVariable&) = delete;
  ScopedVariable& operator=(const ScopedVariable&) = delete;
  ~ScopedVariable();

 private:
  const char* name_;
  std::optional<std::string> before_;
};

}  // namespace support

#define NEEDS_RANKS(count) \
  if (support::ranks() < (count)) GTEST_SKIP() << "needs " << (count) << " ranks"
