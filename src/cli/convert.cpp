#include <algorithm>
#include <iostream>

#include "cli/destination.hpp"
#include "cli/file_provider.hpp"
#include "cli/statistics.hpp"
#include "cli/table.hpp"
#include "haloark/formats/detail/capacity.hpp"
#include "haloark/formats/detail/openpmd_layout.hpp"
#include "haloark/formats/detail/openpmd_names.hpp"
#include "haloark/formats/detail/raw_file.hpp"
#include "haloark/formats/openpmd.hpp"
#include "haloark/formats/specfem.hpp"
#include "haloark/io/detail/corrupt_file.hpp"

namespace haloark::cli {
namespace {

namespace fs = std::filesystem;

Format target_of(const Options& options) {
  if (options.to) return *options.to;
  const fs::path extension = options.files[1].extension();
  if (extension == ".hark") return Format::checkpoint;
  if (extension == ".bin") return Format::raw;
  if (extension == ".h5" || extension == ".bp" || extension == ".bp4" || extension == ".bp5")
    return Format::openpmd;
  fail("the name ", options.files[1],
       " does not tell a format: end it in .hark, .h5, .bp or .bin, or give --to");
}

class Converter {
 public:
  Converter(const Communicator& comm, const Options& options)
      : comm_(comm),
        options_(options),
        target_(target_of(options)),
        input_(open(comm, options, 0)),
        reader_(*input_.reader) {
    if (target_ != Format::checkpoint &&
        (options.checkpoint.compress || options.checkpoint.parts != Checkpoint::automatic))
      fail("--compress and --parts are for an OUT that is a checkpoint");
    const std::vector<Entry>& entries = reader_.catalogue().entries;
    for (const std::string& name : reader_.catalogue().passed_over) {
      if (options.selects(name)) losses_.push_back(name + ", since it " + unreadable);
    }
    for (std::size_t record = 0; record < entries.size(); ++record) {
      const Entry& entry = entries[record];
      if (options.selects(entry.name) && (!entry.is_filler || target_ == Format::openpmd)) {
        conversions_.push_back({record, adapted(entry)});
      }
    }
    drop_unfit();
    note_lost_descriptions();
  }

  void write() {
    using Cut = FileProvider::Cut;
    const Cut cut = target_ == Format::openfpm ? Cut::in_step : Cut::evenly;
    FileProvider provider(comm_, reader_, conversions_,
                          target_ == Format::checkpoint ? Cut::by_writer : cut);
    const OpenPmd openpmd = target_ == Format::openpmd ? openpmd_options() : OpenPmd{};
    comm_.run_collectively([&] {
      if (comm_.rank() == 0)
        check_destination(destination(provider.catalogue, openpmd), input_, options_.force);
    });
    try {
      write(options_.files[1], provider, openpmd);
    } catch (const Error& error) {
      if (reduced(comm_, provider.met_damage() ? 1 : 0, MPI_MAX) == 1)
        throw CorruptFile(error.what());
      throw;
    }
    for (const std::string& loss : losses_) std::cout << "left out: " << printable(loss) << '\n';
    std::cout << "wrote " << conversions_.size()
              << (conversions_.size() == 1 ? " record to " : " records to ")
              << printable(options_.files[1]) << how_to_read(provider.catalogue) << '\n';
  }

 private:
  Entry adapted(Entry entry) {
    if (target_ != Format::openpmd && !entry.former_name.empty()) {
      entry.name = entry.former_name;
      entry.species =
          entry.name.starts_with(entry.former_species + '/') ? entry.former_species : "";
    } else if (target_ == Format::openpmd && input_.format != Format::openpmd &&
               !parse_full_name(entry.name)) {
      entry.former_name = entry.name;
      entry.former_species = entry.species;
    }
    if (target_ != Format::checkpoint && entry.within_walls() != entry.box()) {
      losses_.push_back("the ghosts of " + entry.name + " beyond its walls");
      entry.shape = entry.info().shape;
      entry.walls = {};
    }
    if (target_ != Format::checkpoint && !entry.component_shape.empty())
      losses_.push_back("the indices of the components of " + entry.name +
                        ", which are numbered last index fastest");
    if (target_ == Format::specfem && entry.kind == RecordKind::field && entry.axes() == 1)
      entry.kind = RecordKind::array;
    return entry;
  }

  /// The one species, or else the first field.
  Entry leader() const {
    const Entry* found = nullptr;
    for (const auto& [record, entry] : conversions_) {
      if (!is_position(entry)) continue;
      if (found != nullptr && found->species != entry.species) {
        fail("OpenFPM holds one species: choose ", found->species, " or ", entry.species,
             " with --records");
      }
      found = &entry;
    }
    for (const auto& [record, entry] : conversions_) {
      if (found == nullptr && entry.kind == RecordKind::field) found = &entry;
    }
    return found != nullptr ? *found : Entry{};
  }

  void drop_unfit() {
    Catalogue all;
    for (const Conversion& conversion : conversions_) all.entries.push_back(conversion.entry);
    const Entry first = target_ == Format::openfpm ? leader() : Entry{};
    std::string last_reason;
    std::erase_if(conversions_, [&](const Conversion& conversion) {
      const std::string reason = unfit(conversion.entry, all, first);
      if (reason.empty()) return false;
      losses_.push_back(conversion.entry.name + ", since " + (last_reason = reason));
      return true;
    });
    if (conversions_.empty() && !all.entries.empty()) {
      fail("nothing in ", reader_.path(), " can be written to ", options_.files[1], ", since ",
           last_reason);
    }
    if (conversions_.empty() && !losses_.empty()) fail("cannot convert ", losses_.front());
    if (target_ == Format::raw && conversions_.size() > 1) {
      fail("a raw file holds one field: choose one, such as ", conversions_[0].entry.name, " or ",
           conversions_[1].entry.name, ", with --records");
    }
  }

  std::string unfit(const Entry& entry, const Catalogue& all, const Entry& first) const {
    switch (target_) {
      case Format::openpmd: return unfit_for_openpmd(entry, all);
      case Format::openfpm: return unfit_for_openfpm(entry, first);
      case Format::raw: return unfit_for_raw(entry);
      case Format::specfem: return unfit_for_specfem(entry);
      case Format::checkpoint: break;
    }
    return "";
  }

  void note_lost_descriptions() {
    const bool describes = target_ == Format::checkpoint || target_ == Format::openpmd;
    // Only what has come from openPMD has a `dt`.
    const auto has_foreign_metadata = [](const Conversion& conversion) {
      return conversion.entry.metadata.contains("dt");
    };
    if (!describes)
      losses_.emplace_back(target_ == Format::specfem
                               ? "units and other attributes, if any"
                               : "the records' names, and units and other attributes");
    if (target_ == Format::openpmd && std::ranges::any_of(conversions_, has_foreign_metadata)) {
      losses_.emplace_back("attributes beyond openPMD's base standard");
    }
    if (input_.format == Format::openpmd)
      losses_.emplace_back(
          "the file's own attributes, and the bounds that its particle patches had");
    if (target_ != Format::checkpoint && !reader_.catalogue().grids.empty())
      losses_.emplace_back("the writers' decomposition");
  }

  /// A checkpoint's own number of that name.
  std::optional<Wide> number_named(const std::string& name) const {
    const auto record = reader_.find(name);
    if (!record || reader_.entry(*record).axes() > 0 ||
        reader_.entry(*record).element.components > 1)
      return std::nullopt;
    const Statistics statistics = statistics_of(comm_, reader_, *record).front();
    return statistics.least == statistics.greatest && std::abs(statistics.least) < 0x1p62L
               ? std::optional(statistics.least)
               : std::nullopt;
  }

  OpenPmd openpmd_options() const {
    const auto step =
        static_cast<std::int64_t>(std::max<Wide>(number_named("step").value_or(0), 0));
    const auto dt = static_cast<double>(number_named("dt").value_or(1));
    const std::int64_t iteration = options_.iteration.value_or(step);
    return {.iteration = iteration,
            .time = static_cast<double>(
                number_named("time").value_or(static_cast<double>(iteration) * dt)),
            .dt = dt};
  }

  /// OUT, with the iteration in place of `%T`.
  fs::path destination(const Catalogue& written, const OpenPmd& openpmd) const {
    const fs::path& out = options_.files[1];
    if (target_ != Format::openpmd || !is_pattern(out)) return out;
    return path_for(out, OpenPmdLayout(written, openpmd, out, /*date=*/"").iteration);
  }

  void write(const fs::path& path, DataProvider& provider, const OpenPmd& openpmd) const {
    switch (target_) {
      case Format::checkpoint: return write_file(comm_, path, options_.checkpoint, provider);
      case Format::openpmd: return write_file(comm_, path, openpmd, provider);
      case Format::openfpm: return write_file(comm_, path, options_.openfpm, provider);
      case Format::raw: return write_file(comm_, path, options_.raw_for(1), provider);
      case Format::specfem: return write_file(comm_, path, Specfem{}, provider);
    }
  }

  /// The flags that say what the new file does not.
  std::string how_to_read(const Catalogue& written) const {
    if (target_ == Format::raw) return "; read it with " + raw_flags(written);
    return target_ == Format::openfpm ? "; read it with " + openfpm_flags(written) : "";
  }

  std::string raw_flags(const Catalogue& written) const {
    const auto word_for = [](const std::vector<std::int64_t>& sizes) {
      std::string word = shape_text(sizes, static_cast<int>(sizes.size()));
      std::erase(word, ' ');
      return word;
    };
    const Entry& field = written.entries.front();
    const Raw format = options_.raw_for(1);
    const std::string layout =
        format.layout == RawLayout::log
            ? "log --tile " + word_for(tile_to_write(options_.files[1], format, written))
            : "canonical";
    return concat("--cells ", word_for(field.shape), " --type ", type_name(field.element),
                  " --layout ", layout);
  }

  static std::string openfpm_flags(const Catalogue& written) {
    ElementType position{.components = 0};
    for (const std::size_t record : openfpm_members(written, true)) {
      const ElementType& part = written.entries[record].element;
      position = {part.number, part.scalar_bytes, position.components + part.components};
    }
    std::string flags = position.components > 0
                            ? "--position " + type_name(position)
                            : concat("--dimension ", written.entries.front().axes());
    for (bool is_first = true; const std::size_t record : openfpm_members(written, false)) {
      flags += std::exchange(is_first, false) ? " --properties " : ",";
      flags += type_name(written.entries[record].element);
    }
    return flags;
  }

  const Communicator& comm_;
  const Options& options_;
  Format target_;
  Input input_;
  FileReader& reader_;
  std::vector<Conversion> conversions_;
  std::vector<std::string> losses_;
};

}  // namespace

void convert(const Communicator& comm, const Options& options) { Converter(comm, options).write(); }

}  // namespace haloark::cli
