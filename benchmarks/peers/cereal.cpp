// cereal at its best: a stream that keeps its memory, and each array as one block.
#include <cereal/archives/binary.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/vector.hpp>
#include <memory>
#include <sstream>

#include "peers.hpp"

namespace bench {

Contender cereal_serializer(const HostObjects& source, const HostObjects& target) {
  const auto pass = [](auto archive, const HostObjects& objects) {
    archive(*objects.probes);
    for (const std::span<double> array : objects.arrays)
      archive(cereal::binary_data(array.data(), array.size_bytes()));
  };
  return {"cereal", [=, stream = std::make_shared<std::stringstream>()] {
            stream->seekp(0);
            pass(cereal::BinaryOutputArchive(*stream), source);
            stream->seekg(0);
            pass(cereal::BinaryInputArchive(*stream), target);
          }};
}

}  // namespace bench
