#include "haloark/io/source.hpp"

#include <algorithm>

#include "haloark/core/fail.hpp"

namespace haloark::detail {
namespace {

class DenseReceiver final : public Receiver {
 public:
  DenseReceiver(const Tile& target, std::byte* bytes, const ElementType& element)
      : target_(target), array_(target.image(bytes, element)) {}

  std::byte* place(const Tile& tile) override {
    inbox_.resize(tile.box.size() * array_.element.bytes());
    return inbox_.data();
  }

  void take(const Tile& tile) override {
    const Box3 common = intersection(tile.box, target_.box);
    if (common.empty()) return;
    copy_on_host(within(array_, shifted(common, -target_.box.lo)),
                 within(tile.image(inbox_.data(), array_.element), shifted(common, -tile.box.lo)));
  }

 private:
  Tile target_;
  Descriptor array_;
  std::vector<std::byte> inbox_;
};

}  // namespace

std::optional<std::size_t> Source::find(const std::string& name) const {
  if (records_.empty()) {
    for (std::size_t i = 0; const Entry& stored : catalogue_.entries)
      records_.emplace(stored.name, i++);
  }
  const auto found = records_.find(name);
  return found == records_.end() ? std::nullopt : std::optional(found->second);
}

std::size_t Source::record_named(const std::string& name) const {
  if (const auto record = find(name)) return *record;
  if (catalogue_.passed_over.contains(name)) {
    fail("in ", path_, ", \"", name, "\" is not a plain array of numbers, and cannot be read");
  }
  constexpr std::size_t most = 40;
  const std::vector<Entry>& entries = catalogue_.entries;
  std::string names = entries.empty() ? "none" : "";
  for (std::size_t i = 0; i < std::min(entries.size(), most); ++i) {
    names += concat(i > 0 ? ", \"" : "\"", entries[i].name, '"');
  }
  if (entries.size() > most) names += concat(" and ", entries.size() - most, " more");
  fail(path_, " has no record \"", name, "\"; it has ", names);
}

void Source::read_into(std::size_t record, const Tile& tile, std::byte* bytes) {
  DenseReceiver receiver(tile, bytes, entry(record).element);
  read(record, {&tile.box, 1}, receiver);
}

void Source::read_by_slabs(std::size_t record, std::span<const Box3> wanted, Receiver& receiver,
                           const std::function<void(const Tile&, std::byte*)>& fetch) const {
  const Entry& stored = entry(record);
  // What is compressed is inflated anew for each slab that meets it.
  const bool grows = !reads_any_box() && receiver.tile_bytes() <= Receiver::cached_bytes;
  const std::int64_t slab_bytes = receiver.tile_bytes() * (grows ? 16 : 1);
  for (const Box3& box : wanted) {
    for_each_slab({box, stored.order}, slab_bytes / stored.element.bytes(), [&](const Tile& tile) {
      fetch(tile, receiver.place(tile));
      receiver.take(tile);
    });
  }
}

}  // namespace haloark::detail
