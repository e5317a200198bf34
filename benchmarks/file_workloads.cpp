#include "file_workloads.hpp"

#include <cstdlib>
#include <cstring>
#include <exception>
#include <stdexcept>
#include <utility>

namespace bench {
namespace {

namespace fs = std::filesystem;

/// A new folder that all ranks share, removed at the end.
class Scratch {
 public:
  explicit Scratch(Site site) : site_(std::move(site)) {
    std::string name = site_.folder / "haloark-bench-XXXXXX";
    if (is_first() && mkdtemp(name.data()) == nullptr) name.front() = '\0';
    MPI_Bcast(name.data(), static_cast<int>(name.size()), MPI_CHAR, 0, site_.comm);
    if (name.front() == '\0') throw std::runtime_error("cannot write in " + site_.folder.string());
    site_.folder = name;
  }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() {
    // A rank that fails cannot count on the others to come.
    std::error_code ignored;
    if (std::uncaught_exceptions() > 0) {
      fs::remove_all(site_.folder, ignored);
    } else {
      remove(site_.folder);
    }
  }

  fs::path file_of(const Keeper& keeper) const {
    return site_.folder / (keeper.name + site_.extension);
  }

  void remove(const fs::path& path) const {
    MPI_Barrier(site_.comm);
    std::error_code ignored;
    if (is_first()) fs::remove_all(path, ignored);
    MPI_Barrier(site_.comm);
  }
  void wait_for_all() const { MPI_Barrier(site_.comm); }

 private:
  bool is_first() const { return rank_in(site_.comm) == 0; }

  Site site_;
};

class Writing : public Workload {
 public:
  Writing(const Site& site, std::vector<Keeper> keepers, std::function<void()> wait)
      : scratch_(site), keepers_(std::move(keepers)), wait_(std::move(wait)) {
    for (const Keeper& keeper : keepers_) {
      contenders.push_back({keeper.name, [this, &keeper] {
                              last_ = &keeper;
                              keeper.write(scratch_.file_of(keeper));
                            }});
    }
  }
  Writing(const Writing&) = delete;
  Writing& operator=(const Writing&) = delete;
  ~Writing() override { wait_(); }

  bool repeats() const override { return false; }

  void prepare() override {
    wait_();
    if (last_ != nullptr) scratch_.remove(scratch_.file_of(*last_));
  }

  void reset() override {
    prepare();
    for (const Keeper& keeper : keepers_) keeper.payload->fill();
  }

  bool is_right() override {
    if (last_ == nullptr) return false;
    last_->payload->spoil();
    wait_();
    scratch_.wait_for_all();
    last_->read(scratch_.file_of(*last_));
    return last_->payload->is_filled();
  }

 private:
  Scratch scratch_;
  std::vector<Keeper> keepers_;
  std::function<void()> wait_;
  const Keeper* last_ = nullptr;
};

class Reading : public Workload {
 public:
  Reading(const Site& site, std::vector<Keeper> keepers)
      : scratch_(site), keepers_(std::move(keepers)) {
    for (const Keeper& keeper : keepers_) {
      keeper.payload->fill();
      keeper.write(scratch_.file_of(keeper));
      contenders.push_back({keeper.name, [this, &keeper] {
                              last_ = &keeper;
                              keeper.read(scratch_.file_of(keeper));
                            }});
    }
    scratch_.wait_for_all();
  }

  void reset() override {
    for (const Keeper& keeper : keepers_) keeper.payload->spoil();
  }
  bool is_right() override { return last_ != nullptr && last_->payload->is_filled(); }

 private:
  Scratch scratch_;
  std::vector<Keeper> keepers_;
  const Keeper* last_ = nullptr;
};

}  // namespace

std::unique_ptr<Workload> writing(const Site& site, std::vector<Keeper> keepers) {
  return std::make_unique<Writing>(site, std::move(keepers), [] {});
}

std::unique_ptr<Workload> reading(const Site& site, std::vector<Keeper> keepers) {
  return std::make_unique<Reading>(site, std::move(keepers));
}

std::unique_ptr<Workload> stalling(const Site& site, std::vector<Keeper> keepers,
                                   std::function<void()> wait) {
  return std::make_unique<Writing>(site, std::move(keepers), std::move(wait));
}

Keeper memcpy_keeper(MPI_Comm comm, const std::string& name) {
  const auto own = std::make_shared<HostPayload>(comm);
  const auto aside = std::make_shared<HostPayload>(comm);
  const auto copy = [](const auto& to, const auto& from) {
    return [=](const fs::path& /*path*/) {
      std::memcpy(to->numbers().data(), from->numbers().data(), file_bytes_a_rank);
    };
  };
  return {name, own, copy(aside, own), copy(own, aside)};
}

}  // namespace bench
