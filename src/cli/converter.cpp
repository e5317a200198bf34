#include "cli/converter.hpp"

#include <algorithm>

#include "cli/destination.hpp"
#include "cli/file_provider.hpp"
#include "cli/progress.hpp"
#include "cli/statistics.hpp"
#include "cli/table.hpp"
#include "haloark/formats/detail/capacity.hpp"
#include "haloark/formats/detail/openpmd_names.hpp"
#include "haloark/formats/detail/raw_file.hpp"
#include "haloark/formats/openpmd.hpp"
#include "haloark/formats/specfem.hpp"
#include "haloark/formats/vtkhdf.hpp"
#include "haloark/io/detail/corrupt_file.hpp"
#include "haloark/io/detail/destination.hpp"

namespace haloark::cli {
namespace {

namespace fs = std::filesystem;

/// By iteration, for a format that takes one at a time.
using Steps = std::map<std::optional<std::int64_t>, std::vector<Conversion>>;

/// VTK wants the same arrays in every step, and writers leave out those of an empty species.
void complete_empty_species(Steps& steps) {
  const auto plain = [](const std::string& species) {
    return parse_full_name(species).value_or(FullName{0, "", species}).rest;
  };
  std::map<std::string, std::map<std::string, Entry>> attributes;
  for (const auto& [iteration, conversions] : steps) {
    for (const auto& [record, entry] : conversions) {
      if (entry.kind == RecordKind::particles && !entry.box().empty())
        attributes[plain(entry.species)].emplace(entry.attribute_name(), entry);
    }
  }
  for (auto& [iteration, conversions] : steps) {
    std::map<std::string, std::size_t> empty;
    std::erase_if(conversions, [&](const Conversion& conversion) {
      const Entry& entry = conversion.entry;
      if (entry.kind != RecordKind::particles || !entry.box().empty() ||
          !attributes.contains(plain(entry.species)))
        return false;
      empty[entry.species] = conversion.record;
      return true;
    });
    for (const auto& [species, record] : empty) {
      for (const auto& [name, model] : attributes[plain(species)])
        conversions.push_back(
            {record, {concat(species, '/', name), model.kind, model.element, {0}, species}});
    }
  }
}

class Converter {
 public:
  Converter(const Communicator& comm, const Options& options, Format target, Converted& result)
      : comm_(comm),
        options_(options),
        target_(target),
        input_(open(comm, options, 0)),
        reader_(*input_.reader),
        result_(result),
        losses_(result.losses) {
    const std::vector<Entry>& entries = reader_.catalogue().entries;
    for (const std::string& name : reader_.catalogue().passed_over) {
      if (options.selects(name)) losses_.push_back(name + ", since it " + unreadable);
    }
    for (std::size_t record = 0; record < entries.size(); ++record) {
      const Entry& entry = entries[record];
      if (options.selects(entry.name) && (!entry.is_filler || target_ == Format::openpmd ||
                                          (target_ == Format::vtkhdf && is_position(entry)))) {
        conversions_.push_back({record, entry});
      }
    }
    check_iteration();
    restore_names();
    for (Conversion& conversion : conversions_) conversion.entry = adapted(conversion.entry);
    drop_unfit();
    note_lost_descriptions();
  }

  void write() {
    Progress progress(comm_, options_, "converting " + printable(options_.files[0].filename()));
    progress.follow(reader_);
    // These formats take one iteration at a time.
    const bool goes_by_steps =
        target_ == Format::vtkhdf ||
        (target_ == Format::openpmd &&
         (options_.variable_based || options_.append || is_pattern(options_.files[1])));
    Steps steps;
    for (const Conversion& conversion : conversions_) {
      const auto full = parse_full_name(reader_.entry(conversion.record).name);
      steps[goes_by_steps && full ? std::optional(full->iteration) : std::nullopt].push_back(
          conversion);
    }
    if (steps.empty()) steps[std::nullopt];
    if (target_ == Format::vtkhdf) complete_empty_species(steps);
    const bool has_draft = result_.steps == 0 && (steps.size() > 1 || result_.step_in_name) &&
                           !options_.append && !is_pattern(options_.files[1]);
    if (has_draft) start_draft();
    std::vector<std::optional<double>> times;
    for (const auto& [iteration, conversions] : steps) times.push_back(seconds_of(conversions));
    // Many writers leave every iteration's time at 0.
    const bool has_times = std::ranges::adjacent_find(times, std::greater_equal{}) == times.end();
    for (std::size_t i = 0; const auto& [iteration, conversions] : steps) {
      write(conversions, iteration,
            has_times || !iteration ? times[i] : static_cast<double>(*iteration));
      ++i;
    }
  }

 private:
  void write(const std::vector<Conversion>& conversions, std::optional<std::int64_t> iteration,
             std::optional<double> seconds) {
    using Cut = FileProvider::Cut;
    const Cut cut =
        target_ == Format::openfpm || target_ == Format::vtkhdf ? Cut::in_step : Cut::evenly;
    FileProvider provider(comm_, reader_, conversions,
                          target_ == Format::checkpoint ? Cut::by_writer : cut);
    OpenPmd openpmd = is_series() ? openpmd_options() : OpenPmd{};
    if (iteration) openpmd.iteration = iteration;
    const bool is_file_based = is_series() && is_pattern(options_.files[1]);
    openpmd.append = !is_file_based && (options_.append || result_.steps > 0);
    const fs::path file = is_file_based ? path_for(options_.files[1], openpmd.iteration.value_or(0))
                                        : options_.files[1];
    comm_.run_collectively([&] {
      if (comm_.rank() == 0) check_destination(file, input_, options_.force || openpmd.append);
    });
    try {
      const fs::path& out = result_.draft.empty() ? options_.files[1] : result_.draft;
      target_ == Format::vtkhdf
          ? write_file(comm_, is_file_based ? file : out,
                       VtkHdf{.time = seconds, .append = openpmd.append}, provider)
          : write(out, provider, openpmd);
    } catch (const Error& error) {
      if (reduced(comm_, provider.met_damage() ? 1 : 0, MPI_MAX) == 1)
        throw CorruptFile(error.what());
      throw;
    }
    ++result_.steps;
    result_.records += conversions.size();
    result_.how_to_read = how_to_read(provider.catalogue);
  }

  void check_iteration() const {
    for (const Conversion& conversion : conversions_) {
      const auto full = parse_full_name(conversion.entry.name);
      if (full && full->iteration != options_.iteration.value_or(full->iteration))
        fail("--iteration numbers a checkpoint's records, and ", conversion.entry.name,
             " has its number: to choose an iteration, give --records ", full->iteration);
    }
  }

  /// Those that they had before they became openPMD, unless several iterations would then share
  /// one.
  void restore_names() {
    if (target_ == Format::openpmd) return;
    for (std::set<std::string> names; const auto& [record, entry] : conversions_) {
      if (target_ != Format::vtkhdf && !entry.former_name.empty() &&
          !names.insert(entry.former_name).second)
        return;
    }
    for (auto& [record, entry] : conversions_) {
      if (entry.former_name.empty()) continue;
      entry.name = entry.former_name;
      entry.species =
          entry.name.starts_with(entry.former_species + '/') ? entry.former_species : "";
    }
  }

  void start_draft() {
    std::string draft;
    comm_.run_collectively([&] {
      if (comm_.rank() != 0) return;
      if (!fs::exists(options_.files[1] / "md.idx")) check_names_a_file(options_.files[1]);
      const fs::path& folder =
          result_.draft_folder.emplace(destination_of(options_.files[1])).path();
      fs::create_directory(folder);
      inherit_access(folder, options_.files[1]);
      draft = folder / options_.files[1].filename();
    });
    comm_.broadcast(draft, 0);
    result_.draft = draft;
  }

  bool is_series() const { return target_ == Format::openpmd || target_ == Format::vtkhdf; }

  std::optional<double> seconds_of(const std::vector<Conversion>& conversions) const {
    if (target_ != Format::vtkhdf) return std::nullopt;
    for (const Conversion& conversion : conversions) {
      if (const auto seconds = conversion.entry.seconds()) return seconds;
    }
    const bool has_step =
        reader_.find("time") || reader_.find("step") || options_.iteration || result_.step_in_name;
    return has_step ? std::optional(openpmd_options().time) : std::nullopt;
  }

  Entry adapted(Entry entry) {
    if (!entry.background.empty() && (is_series() || target_ == Format::checkpoint)) {
      losses_.push_back("the points of " + entry.name + " that were never written");
    } else if (!entry.background.empty()) {
      entry.has_gaps = false;
      entry.grid = Entry::no_grid;
    }
    if (target_ == Format::openpmd && input_.format != Format::openpmd &&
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
    all.grids = reader_.catalogue().grids;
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
      case Format::vtkhdf: return unfit_for_vtkhdf(entry, all);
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
      losses_.emplace_back(target_ == Format::specfem || target_ == Format::vtkhdf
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
    const auto step = static_cast<std::int64_t>(
        std::max<Wide>(number_named("step").value_or(result_.step_in_name.value_or(0)), 0));
    const auto dt = static_cast<double>(number_named("dt").value_or(1));
    const std::int64_t iteration = options_.iteration.value_or(step);
    return {.iteration = iteration,
            .time = static_cast<double>(
                number_named("time").value_or(static_cast<double>(iteration) * dt)),
            .dt = dt,
            .variable_based = options_.variable_based};
  }

  void write(const fs::path& path, DataProvider& provider, const OpenPmd& openpmd) const {
    switch (target_) {
      case Format::checkpoint: return write_file(comm_, path, options_.checkpoint, provider);
      case Format::openpmd: return write_file(comm_, path, openpmd, provider);
      case Format::openfpm: return write_file(comm_, path, options_.openfpm, provider);
      case Format::raw: return write_file(comm_, path, options_.raw_for(1), provider);
      case Format::specfem: return write_file(comm_, path, Specfem{}, provider);
      case Format::vtkhdf: break;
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
  Converted& result_;
  std::vector<std::string>& losses_;
  std::vector<Conversion> conversions_;
};

}  // namespace

void convert_file(const Communicator& comm, const Options& options, Format target,
                  Converted& result) {
  Converter(comm, options, target, result).write();
}

}  // namespace haloark::cli
