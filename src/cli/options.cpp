#include "cli/options.hpp"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cmath>
#include <map>

#include "haloark/core/detail/fail.hpp"
#include "haloark/core/version.hpp"

namespace haloark::cli {
namespace {

using detail::fail;

constexpr double kernel_tolerance = 0.01;

const std::map<std::string, Format> formats{
    {"checkpoint", Format::checkpoint}, {"openpmd", Format::openpmd},
    {"openfpm", Format::openfpm},       {"raw", Format::raw},
    {"specfem", Format::specfem},       {"vtkhdf", Format::vtkhdf}};

/// The words of a call, and the options that they set.
class Call {
 public:
  Call() {
    app_.footer("Exit codes: 0 good or equal, 1 damaged or different, 2 it could not tell.");
    app_.set_version_flag("--version", "haloark " HALOARK_VERSION_STRING);
    app_.require_subcommand(0, 1);

    CLI::App& inspect =
        add_command("inspect", Command::inspect, "List the records, with their statistics");
    add(inspect, "FILE", first_, "")->required();
    inspect.add_flag("--json", options_.json, "Print one JSON object instead of a table");
    add_common_flags(inspect);

    CLI::App& verify = add_command("verify", Command::verify, "Check every byte of a checkpoint");
    add(verify, "FILE", first_, "")->required();

    add(add_command("recover", Command::recover,
                    "Name a checkpoint that a killed job had written whole"),
        "FILE", first_, "The path that it was saved to, or a series' folder")
        ->required();

    CLI::App& compare =
        add_command("compare", Command::compare, "Compare two files, element by element");
    add(compare, "A", first_, "");
    add(compare, "B", second_, "");
    add(compare, "--tolerance", tolerance_,
        "The difference allowed, relative to the larger value or to A's root mean square");
    add(compare, "--absolute-tolerance", options_.absolute_tolerance,
        "A difference that is always allowed");
    add(compare, "--reference", reference_,
        "SPECFEM kernels, in place of A; the tolerance is then 0.01");
    add(compare, "--kernels", kernels_, "Those to check, in place of B");
    add(compare, "--kernel-names", options_.records, "The same as --records")->delimiter(',');
    add_common_flags(compare);

    CLI::App& convert =
        add_command("convert", Command::convert, "Write a file's records in another format");
    add(convert, "IN", first_, "A file, or the folder of a series of checkpoints")->required();
    add(convert, "OUT", second_,
        "Ending in .hark, .h5 or .bp (openPMD), .vtkhdf or .bin (raw), unless --to is given")
        ->required();
    add(convert, "--to", to_, "OUT's format")->check(CLI::IsMember(formats));
    add(convert, "--iteration", options_.iteration,
        "For openPMD; by default a checkpoint's step, or 0");
    convert.add_flag("--force", options_.force, "Replace OUT if it exists, unless it is IN");
    convert.add_flag("--append", options_.append, "Add to the openPMD or VTKHDF series at OUT")
        ->excludes("--force");
    convert.add_flag("--variable-based", options_.variable_based,
                     "Write openPMD with an ADIOS step for each iteration");
    convert.add_flag("--compress", options_.checkpoint.compress,
                     "Compress a checkpoint, without loss");
    add(convert, "--parts", options_.checkpoint.parts,
        "The files of a checkpoint, at most one for each rank")
        ->check(CLI::Range(1, INT_MAX).description(""));
    add_common_flags(convert);

    for (CLI::App* const command : {&verify, &compare, &convert})
      command->add_flag("--progress", options_.progress,
                        "Show progress at once, and without a terminal, as under mpiexec");
  }

  std::optional<Options> parse(int argc, char** argv, bool speak) {
    try {
      app_.parse(argc, argv);
    } catch (const CLI::Success& help) {
      if (speak) app_.exit(help);
      return std::nullopt;
    } catch (const CLI::ParseError& error) {
      fail(error.what());
    }
    if (app_.get_subcommands().empty())
      fail("name a command: inspect, verify, recover, compare or convert (or ask for --help)");
    options_.files = {first_, second_};
    if (options_.command == Command::compare) complete_comparison();
    if (!to_.empty()) options_.to = formats.at(to_);
    if (layouts_.size() > 2) fail("--layout takes one layout, or one for each file");
    for (const std::string& layout : layouts_)
      options_.layouts.push_back(layout == "log" ? RawLayout::log : RawLayout::canonical);
    options_.records.insert(options_.records.end(), records_.begin(), records_.end());
    return options_;
  }

 private:
  CLI::App& add_command(const char* name, Command command, const char* meaning) {
    return *app_.add_subcommand(name, meaning)->callback([this, command] {
      options_.command = command;
    });
  }

  template <class Value>
  static CLI::Option* add(CLI::App& command, const char* name, Value& value, const char* meaning) {
    // Without the check, CLI11 reads an empty argument as 0.
    return command.add_option(name, value, meaning)->check([](const std::string& text) {
      return text.empty() ? "the value is empty" : "";
    });
  }

  void add_common_flags(CLI::App& command) {
    // A list is one word, so that a file's name may follow it.
    const auto add_list = [&](const char* name, auto& values, char delimiter, const char* meaning) {
      return add(command, name, values, meaning)->delimiter(delimiter)->allow_extra_args(false);
    };
    add_list("--records", records_, ',',
             "Only these, and those whose names go on from them with a slash");
    add(command, "--position", options_.openfpm.position,
        "OpenFPM: a position's type, like float32x3");
    add_list("--properties", options_.openfpm.properties, ',',
             "OpenFPM: their types, like float32x3,float64");
    add(command, "--dimension", options_.openfpm.dimension, "OpenFPM: a grid's");
    add_list("--layout", layouts_, ',', "Raw: one for both files, or one for each")
        ->check(CLI::IsMember({"canonical", "log"}));
    add_list("--cells", options_.raw.cells, 'x', "Raw: like 32x24, if the name does not tell");
    add_list("--tile", options_.raw.tile, 'x', "Raw: like 16x8, if the name does not tell");
    add(command, "--type", options_.raw.type, "Raw: a cell's")->capture_default_str();
  }

  void complete_comparison() {
    options_.has_reference = !reference_.empty() || !kernels_.empty();
    if (options_.has_reference) options_.files = {reference_, kernels_};
    if (options_.files[0].empty() || options_.files[1].empty() ||
        (options_.has_reference && !first_.empty())) {
      fail("compare needs two files: A and B, or --reference and --kernels");
    }
    options_.tolerance = tolerance_.value_or(options_.has_reference ? kernel_tolerance : 0);
    for (const double tolerance : {options_.tolerance, options_.absolute_tolerance}) {
      if (!std::isfinite(tolerance) || tolerance < 0)
        fail("a --tolerance must be finite and not negative, not ", tolerance);
    }
  }

  CLI::App app_{
      "Looks into checkpoints, and openPMD, OpenFPM, SPECFEM and raw files. It runs with or "
      "without mpiexec.",
      "haloark"};
  Options options_;
  std::string first_;
  std::string second_;
  std::string reference_;
  std::string kernels_;
  std::string to_;
  std::optional<double> tolerance_;
  std::vector<std::string> records_;
  std::vector<std::string> layouts_;
};

}  // namespace

bool Options::selects(const std::string& name) const {
  return records.empty() || std::ranges::any_of(records, [&](const std::string& chosen) {
           return covers(chosen, name);
         });
}

Raw Options::raw_for(std::size_t file) const {
  Raw format = raw;
  if (!layouts.empty()) format.layout = layouts[std::min(file, layouts.size() - 1)];
  return format;
}

std::optional<Options> parse_options(int argc, char** argv, bool speak) {
  return Call().parse(argc, argv, speak);
}

}  // namespace haloark::cli
