#include "haloark/io/detail/stored_grid.hpp"

#include "haloark/io/detail/corrupt_file.hpp"
#include "haloark/plan/detail/listed_partition.hpp"
#include "haloark/plan/detail/tiling.hpp"

namespace haloark::detail {

StoredGrid StoredGrid::of(std::shared_ptr<const Partition> partition) {
  return {partition->grid(), partition->has_gaps(), partition->regular_ranks(),
          partition->block_count(),
          [kept = std::move(partition)]() -> const Partition& { return *kept; }};
}

void StoredGrid::list_lazily(std::function<std::vector<Block>()> fetch,
                             const std::filesystem::path& path) {
  const auto known = std::make_shared<std::unique_ptr<ListedPartition>>();
  partition = [known, fetch = std::move(fetch), path, whole = grid,
               gaps = has_gaps]() -> const Partition& {
    if (*known) return **known;
    std::vector<Block> all = fetch();
    const int writers = all.empty() ? 0 : all.back().rank + 1;
    Tiling tiling({{}, whole.cells});
    for (const Block& block : all) tiling.add(block.box);
    require_sound(gaps || tiling.is_exact(), path, "a grid's blocks overlap or leave a gap");
    auto listed = std::make_unique<ListedPartition>(whole, std::move(all));
    for (int writer = 0; gaps && writer < writers; ++writer) {
      const auto overlap = failure_of([&] { listed->check_apart(writer); });
      require_sound(!overlap, path, overlap.value_or(""));
    }
    return *(*known = std::move(listed));
  };
}

Box3 StoredGrid::hull_of(int writer) const {
  Box3 around;
  for (const Box3& box : partition().boxes_of(writer)) {
    if (!box.empty()) around = around.empty() ? box : hull(around, box);
  }
  return around;
}

}  // namespace haloark::detail
