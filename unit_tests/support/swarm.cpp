#include "support/swarm.hpp"

#include <algorithm>

#include "support/ranks.hpp"

namespace support {
namespace {

std::uint8_t flag_of(std::int64_t number) { return static_cast<std::uint8_t>(scramble(number)); }
float moment_of(std::int64_t number, int i) { return static_cast<float>(fraction(number, 3 + i)); }

}  // namespace

double fraction(std::int64_t id, int part) {
  return static_cast<double>(scramble(16 * id + part + 1) >> 44U) / (1 << 20);
}

Vec3 scattered(std::int64_t id) { return {fraction(id, 0), fraction(id, 1), fraction(id, 2)}; }

Swarm::Swarm(std::int64_t first, std::int64_t size, const std::function<Vec3(std::int64_t)>& place)
    : count(size),
      x("x", {size}),
      id("id", {size}),
      flag("flag", {size}),
      moments("moments", {size, 3}, Layout::left) {
  std::vector<Vec3> places;
  std::vector<std::uint8_t> flags;
  std::vector<float> all_moments;
  for (std::int64_t number = first; number < first + size; ++number) {
    places.push_back(place(number));
    flags.push_back(flag_of(number));
    for (int i = 0; i < 3; ++i) all_moments.push_back(moment_of(number, i));
  }
  x.assign(places);
  id.assign(counting(size, first_id + first));
  flag.assign(flags);
  moments.assign(all_moments);
}

haloark::MigrationResult Swarm::migrate(haloark::Migration<3>& migration) {
  const haloark::MigrationResult result = migration.run(count, x, id, flag, moments);
  count = result.count;
  return result;
}

std::vector<std::int64_t> Swarm::numbers() const {
  std::vector<std::int64_t> found = id.first(count);
  const auto flags = flag.first(count);
  const auto all_moments = moments.first(3 * count);
  int garbled = 0;
  for (std::size_t p = 0; p < count; ++p) {
    const std::int64_t number = found[p] -= first_id;
    garbled += flags[p] != flag_of(number) ? 1 : 0;
    for (int i = 0; i < 3; ++i) garbled += all_moments[3 * p + i] != moment_of(number, i) ? 1 : 0;
  }
  EXPECT_EQ(garbled, 0);
  return found;
}

bool Swarm::is_complete(std::int64_t total) const {
  std::vector<std::int64_t> all = gather_all(numbers());
  std::ranges::sort(all);
  return all == counting<std::int64_t>(total);
}

}  // namespace support
