#include "file_workloads.hpp"

#include <cstdlib>
#include <cstring>
#include <exception>
#include <stdexcept>
#include <utility>

#include "scratch_folder.hpp"

namespace bench {
namespace {

namespace fs = std::filesystem;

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
