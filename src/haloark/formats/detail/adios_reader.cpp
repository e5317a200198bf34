#include "haloark/formats/detail/adios_types.hpp"
#include "haloark/formats/detail/bp_index.hpp"
#include "haloark/io/detail/corrupt_file.hpp"

namespace haloark::detail {
namespace {

using namespace adios;

/// ADIOS's names, by path.
using AdiosNames = std::map<std::string, std::string>;

AdiosNames by_path(const std::map<std::string, adios2::Params>& available) {
  AdiosNames names;
  for (const auto& [name, about] : available) names[clean_path(name)] = name;
  return names;
}

void describe(adios2::IO& io, const std::string& name, Node& node) {
  Shape& shape = node.shape.emplace();
  with_type(io.VariableType(name), [&]<class T>(T /*zero*/) {
    const adios2::Variable<T> variable = io.InquireVariable<T>(name);
    if (variable.ShapeID() == adios2::ShapeID::LocalArray ||
        !is_possible(shape_from(variable.Shape()), element_type<T>()))
      return;
    node.type = element_type<T>();
    shape = shape_from(variable.Shape());
  });
}

Datum datum_of(adios2::IO& io, const std::string& name) {
  const std::string type = io.AttributeType(name);
  Datum datum{};
  if (type == adios2::GetType<std::string>())
    datum.texts = io.InquireAttribute<std::string>(name).Data();
  with_type(type,
            [&]<class T>(T /*zero*/) { datum = Datum::list(io.InquireAttribute<T>(name).Data()); });
  return datum;
}

/// What an engine shows: of the whole file, or of one step.
class Contents {
 public:
  Contents() = default;
  explicit Contents(adios2::IO io)
      : io_(io), variables_(by_path(io.AvailableVariables(/*namesOnly=*/true))) {}

  const AdiosNames& variables() const { return variables_; }

  void list(const std::string& path, ContainerReader::Depth depth, Tree& tree) {
    if (attributes_.empty()) attributes_ = by_path(io_.AvailableAttributes());
    const auto takes = [&](const std::string& node) {
      if (!is_within(node, path)) return false;
      if (depth == ContainerReader::Depth::names)
        tree[node.substr(0, node.find('/', path.size() + 1))];
      return node == path || depth == ContainerReader::Depth::all;
    };
    for (auto at = variables_.lower_bound(path);
         at != variables_.end() && at->first.starts_with(path); ++at) {
      if (takes(at->first)) describe(io_, at->second, tree[at->first]);
    }
    for (auto at = attributes_.upper_bound(path);
         at != attributes_.end() && at->first.starts_with(path); ++at) {
      const std::size_t slash = at->first.rfind('/');
      const std::string node = at->first.substr(0, slash);
      if (takes(node))
        tree[node].attributes[at->first.substr(slash + 1)] = datum_of(io_, at->second);
    }
  }

 private:
  adios2::IO io_;
  AdiosNames variables_;
  AdiosNames attributes_;
};

class AdiosReader final : public ContainerReader {
 public:
  explicit AdiosReader(const std::filesystem::path& path) : ContainerReader(path) {
    check_bp_parts(path);
    bytes_ = bytes_in_bp(path);
    guarded("", [&] {
      io_ = declare("haloark");
      engine_ = io_.Open(path, adios2::Mode::ReadRandomAccess);
      contents_ = Contents(io_);
    });
  }
  AdiosReader(const AdiosReader&) = delete;
  AdiosReader& operator=(const AdiosReader&) = delete;
  ~AdiosReader() override {
    failure_of([&] { engine_.Close(); });  // nothing depends on it
  }

  void list(const std::string& path, Depth depth, Tree& tree) override {
    guarded(path, [&] { contents_.list(path, depth, tree); });
  }

  // Only an engine that goes step by step shows how the attributes have changed.
  void for_each_step(const std::function<void(Tree&)>& visit) override {
    adios2::IO io;
    adios2::Engine engine;
    guarded("", [&] {
      adios_.RemoveIO("steps");
      io = declare("steps");
      io.SetParameter("StreamReader", "On");  // or BP4 shows the last attributes in every step
      engine = io.Open(file(), adios2::Mode::Read);
    });
    const auto close = [](adios2::Engine* open) { failure_of([&] { open->Close(); }); };
    const std::unique_ptr<adios2::Engine, decltype(close)> closer(&engine, close);
    std::map<std::string, int> versions;
    for (bool has_step = true; has_step;) {
      Tree tree;
      guarded("", [&] {
        has_step = engine.BeginStep(adios2::StepMode::Read, /*timeoutSeconds=*/0) ==
                   adios2::StepStatus::OK;
        if (!has_step) return;
        Contents step(io);
        step.list("", Depth::all, tree);
        for (const auto& [path, name] : step.variables()) tree[path].step = versions[path]++;
        engine.EndStep();
      });
      if (has_step) visit(tree);
    }
  }

  void read(const std::string& path, int step, const Slab& slab, std::byte* to) override {
    with_variable(path, [&]<class T>(adios2::Variable<T> variable) {
      // ADIOS leaves alone what no block covers.
      std::fill_n(to, elements_in(slab.count) * sizeof(T), std::byte{});
      variable.SetStepSelection({step, 1});
      if (!variable.Shape().empty())
        variable.SetSelection({dims_of(slab.start), dims_of(slab.count)});
      engine_.Get(variable, reinterpret_cast<T*>(to), adios2::Mode::Sync);
    });
  }

  // BP4 and BP5 number the steps differently in the call for a single one.
  std::vector<Slab> blocks(const std::string& path, int step) override {
    std::vector<Slab> slabs;
    with_variable(path, [&](auto variable) {
      const auto steps = variable.AllStepsBlocksInfo();
      for (const auto& block : steps.at(step))
        slabs.push_back({shape_from(block.Start), shape_from(block.Count)});
    });
    return slabs;
  }

 private:
  std::int64_t file_bytes() const override { return bytes_; }

  adios2::IO declare(const std::string& name) {
    adios2::IO io = adios_.DeclareIO(name);
    // Without these settings ADIOS waits for a writer to finish what is missing, and starts
    // threads to read.
    io.SetParameters({{"OpenTimeoutSecs", "0"}, {"Threads", "1"}});
    // Its POSIX transport would wait for a file that is cut short to grow.
    io.AddTransport("File", {{"Library", "stdio"}});
    return io;
  }

  template <class Work>
  void guarded(const std::string& path, const Work& work) const {
    if (const auto cause = failure_of(work)) fail_reading(path, plain_cause(*cause));
  }

  template <class Visit>
  void with_variable(const std::string& path, const Visit& visit) {
    guarded(path, [&] {
      const std::string& name = contents_.variables().at(path);
      with_type(io_.VariableType(name),
                [&]<class T>(T /*zero*/) { visit(io_.InquireVariable<T>(name)); });
    });
  }

  std::int64_t bytes_ = 0;
  adios2::ADIOS adios_;
  adios2::IO io_;
  adios2::Engine engine_;
  Contents contents_;
};

}  // namespace

std::unique_ptr<ContainerReader> open_adios(const std::filesystem::path& path) {
  return std::make_unique<AdiosReader>(path);
}

}  // namespace haloark::detail
