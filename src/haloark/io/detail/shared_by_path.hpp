#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <mutex>

namespace haloark::detail {

/// The process's one T for a file, by whatever name. It lasts while somebody holds it.
template <class T>
std::shared_ptr<T> shared_by_path(const std::filesystem::path& path) {
  static std::mutex mutex;
  static std::map<std::filesystem::path, std::weak_ptr<T>> all;
  const std::scoped_lock lock(mutex);
  std::erase_if(all, [](const auto& known) { return known.second.expired(); });
  std::weak_ptr<T>& known = all[std::filesystem::weakly_canonical(path)];
  std::shared_ptr<T> shared = known.lock();
  if (!shared) known = shared = std::make_shared<T>();
  return shared;
}

}  // namespace haloark::detail
