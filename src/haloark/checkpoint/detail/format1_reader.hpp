#pragma once

#include <string>
#include <string_view>

#include "haloark/checkpoint/detail/checkpoint_reader.hpp"
#include "haloark/checkpoint/detail/piece_table.hpp"

namespace haloark::detail {

struct Format1Fields {
  std::uint64_t writers = 0;
  std::uint64_t directory_offset = 0;
  std::uint64_t pieces = 0;
  std::uint64_t json_bytes = 0;
  std::uint64_t directory_checksum = 0;
};

/// Format 1 is one file with one directory, which every rank holds.
class Format1Reader final : public CheckpointReader {
 public:
  static std::string read_directory(const File& file, const AnyHeader& header);
  Format1Reader(const std::filesystem::path& path, File file, const AnyHeader& header,
                std::string_view directory);

  WriterRanges ranges(std::size_t record) const override;
  void verify(const Communicator& comm) override;

 private:
  void for_each_piece(std::size_t record, std::span<const Box3> boxes,
                      const VisitPiece& visit) override;
  void check_pieces(const Format1Fields& fields, std::span<const StoredPiece> pieces) const;

  File file_;
  PieceTable pieces_;
};

}  // namespace haloark::detail
