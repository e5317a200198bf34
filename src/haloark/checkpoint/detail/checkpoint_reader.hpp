#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "haloark/checkpoint/detail/format.hpp"
#include "haloark/comm/detail/communicator.hpp"
#include "haloark/io/detail/file.hpp"
#include "haloark/io/detail/file_reader.hpp"

namespace haloark::detail {

/// Reads the pieces of a checkpoint. Each version of the format has its own way to find them.
class CheckpointReader : public FileReader {
 public:
  /// Collective.
  static std::shared_ptr<CheckpointReader> open(const Communicator& comm,
                                                const std::filesystem::path& path);

  void allow_narrowing() { converts_ = Converts::checked; }
  Converts converts() const override { return converts_; }
  bool reads_any_box() const override { return false; }

  void check_stored(std::size_t record, std::span<const Box3> wanted) override;
  void read(std::size_t record, std::span<const Box3> wanted, const TileSink& sink) override;

  /// Collective. Reads every byte once.
  virtual void verify(const Communicator& comm) = 0;

 protected:
  using FileReader::FileReader;
  using VisitPiece = std::function<void(const StoredPiece&, const File&)>;

  /// Visits once each piece that meets any of the boxes.
  virtual void for_each_piece(std::size_t record, std::span<const Box3> boxes,
                              const VisitPiece& visit) = 0;
  void verify_piece(const StoredPiece& piece, const File& file);

 private:
  void read_piece(const StoredPiece& piece, const File& file, const TileSink& sink);
  [[noreturn]] void refuse_box(std::size_t record, const Box3& box);

  Converts converts_ = Converts::widening;
  std::vector<std::byte> compressed_;
  std::vector<std::byte> expanded_;
  std::vector<std::byte> discarded_;
};

}  // namespace haloark::detail
