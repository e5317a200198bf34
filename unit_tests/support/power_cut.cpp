#include "support/power_cut.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <fstream>
#include <set>
#include <utility>
#include <vector>

namespace support {
namespace {

namespace fs = std::filesystem;
using Kind = FileEvent::Kind;

/// Files go by their numbers here, since inodes are used again. The root's is 1.
class Disk {
 public:
  explicit Disk(std::uint64_t root_inode) : numbers_{{0, 0}, {root_inode, 1}} {}

  void add(FileEvent event) {
    if (event.kind == Kind::create) {
      numbers_[event.names[0].file] = ++created_;
      if (event.is_folder) folders_.insert(created_);
    }
    event.file = numbers_[event.file];
    for (FileEvent::Name& name : event.names)
      name = {numbers_[name.folder], name.text, numbers_[name.file]};
    if (event.kind != Kind::sync) return changes_.push_back({event});
    for (auto& [earlier, is_safe] : changes_) {
      is_safe |=
          event.file != 0 && (earlier.file == event.file || earlier.names[0].folder == event.file ||
                              earlier.names[1].folder == event.file);
    }
  }

  std::vector<DiskState> possible_states() const {
    std::set<DiskState> trees;
    for (const Entries& entries :
         outcomes<Entries>([](const FileEvent& event) { return event.kind != Kind::write; })) {
      DiskState tree;
      list(entries, 1, "", tree);
      trees.insert(tree);
    }
    std::vector<DiskState> all;
    for (const DiskState& tree : trees)
      std::ranges::move(with_contents(tree), std::back_inserter(all));
    return all;
  }

 private:
  using Entries = std::map<std::pair<std::uint64_t, std::string>, std::uint64_t>;

  struct Change {
    FileEvent event;
    bool is_safe = false;
  };

  static void apply(const FileEvent& event, Entries& entries) {
    for (const auto& [folder, text, file] : event.names) {
      entries[{folder, text.data()}] = file;
      if (file == 0) entries.erase({folder, text.data()});
    }
  }

  static void apply(const FileEvent& event, std::string& bytes) {
    bytes.resize(std::max(bytes.size(), event.number + event.size));
    bytes.replace(event.number, event.size, event.bytes.data(), event.size);
  }

  template <class State, class Matters>
  std::set<State> outcomes(const Matters& matters) const {
    std::set<State> states{State()};
    for (const auto& [event, is_safe] : changes_) {
      if (!matters(event)) continue;
      for (State state : is_safe ? std::exchange(states, {}) : std::set(states)) {
        apply(event, state);
        states.insert(state);
      }
    }
    return states;
  }

  // NOLINTNEXTLINE(misc-no-recursion): once for each level
  void list(const Entries& entries, std::uint64_t folder, const fs::path& path,
            DiskState& tree) const {
    for (const auto& [place, file] : entries) {
      if (place.first != folder) continue;
      tree.files[path / place.second] = {file, folders_.contains(file)};
      list(entries, file, path / place.second, tree);
    }
  }

  std::vector<DiskState> with_contents(const DiskState& tree) const {
    std::vector states{tree};
    for (const auto& [path, file] : tree.files) {
      const std::uint64_t number = file.number;
      const auto contents =
          outcomes<std::string>([&](const FileEvent& event) { return event.file == number; });
      for (const DiskState& state : std::exchange(states, {})) {
        for (const std::string& bytes : contents)
          states.emplace_back(state).files[path].bytes = bytes;
      }
    }
    return states;
  }

  std::map<std::uint64_t, std::uint64_t> numbers_;  // by inode
  std::uint64_t created_ = 1;
  std::set<std::uint64_t> folders_;
  std::vector<Change> changes_;
};

}  // namespace

void DiskState::restore(const fs::path& folder) const {
  fs::create_directory(folder);
  for (const auto& [path, file] : files) {
    if (file.is_folder) {
      fs::create_directory(folder / path);
    } else {
      std::ofstream(folder / path, std::ios::binary) << file.bytes;
    }
  }
  const auto start = fs::file_time_type::clock::now() - std::chrono::minutes(10);
  for (const auto& [path, file] : files)
    fs::last_write_time(folder / path, start + std::chrono::seconds(file.number));
}

// Only a sync rules states out, so a cut just before one leaves all that an earlier cut could.
std::map<DiskState, std::int64_t> states_after_power_cuts(const fs::path& root,
                                                          std::span<const FileEvent> events) {
  struct stat status{};
  ::stat(root.c_str(), &status);
  Disk disk(status.st_ino);
  std::map<DiskState, std::int64_t> states;
  std::int64_t reported = 0;
  const auto cut = [&] {
    for (const DiskState& state : disk.possible_states()) states[state] = reported;
  };
  for (const FileEvent& event : events) {
    if (event.kind == Kind::sync) cut();
    if (event.kind == Kind::report) {
      reported = std::max(reported, event.number);
    } else {
      disk.add(event);
    }
  }
  cut();
  return states;
}

}  // namespace support
