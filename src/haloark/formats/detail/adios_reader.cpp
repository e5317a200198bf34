#include "haloark/formats/detail/adios_types.hpp"
#include "haloark/formats/detail/bp_index.hpp"
#include "haloark/io/detail/corrupt_file.hpp"

namespace haloark::detail {
namespace {

using namespace adios;

class AdiosReader final : public ContainerReader {
 public:
  explicit AdiosReader(const std::filesystem::path& path)
      : ContainerReader(path), io_(adios_.DeclareIO("haloark")) {
    check_bp_parts(path);
    bytes_ = bytes_in_bp(path);
    guarded("", [&] {
      // Without these settings ADIOS waits for a writer to finish what is missing, and starts
      // threads to read.
      io_.SetParameters({{"OpenTimeoutSecs", "0"}, {"Threads", "1"}});
      // Its POSIX transport would wait for a file that is cut short to grow.
      io_.AddTransport("File", {{"Library", "stdio"}});
      engine_ = io_.Open(path, adios2::Mode::ReadRandomAccess);
      for (const auto& [name, about] : io_.AvailableVariables(/*namesOnly=*/true)) {
        names_[clean_path(name)] = name;
      }
    });
  }
  AdiosReader(const AdiosReader&) = delete;
  AdiosReader& operator=(const AdiosReader&) = delete;
  ~AdiosReader() override {
    failure_of([&] { engine_.Close(); });  // nothing depends on it
  }

  Tree tree() override {
    Tree found;
    for (const auto& variable : names_) {
      guarded(variable.first, [&] { describe(variable.second, found[variable.first]); });
    }
    guarded("", [&] {
      for (const auto& [name, about] : io_.AvailableAttributes()) {
        const std::string path = clean_path(name);
        const std::size_t slash = path.rfind('/');
        if (slash == std::string::npos) continue;
        found[path.substr(0, slash)].attributes[path.substr(slash + 1)] = datum_of(name);
      }
    });
    return found;
  }

  void read(const std::string& path, const Slab& slab, std::byte* to) override {
    with_variable(path, [&]<class T>(adios2::Variable<T> variable) {
      // ADIOS leaves alone what no block covers.
      std::fill_n(to, elements_in(slab.count) * sizeof(T), std::byte{});
      if (!variable.Shape().empty())
        variable.SetSelection({dims_of(slab.start), dims_of(slab.count)});
      engine_.Get(variable, reinterpret_cast<T*>(to), adios2::Mode::Sync);
    });
  }

  std::vector<Slab> blocks(const std::string& path) override {
    std::vector<Slab> slabs;
    with_variable(path, [&](const auto& variable) {
      for (const auto& block : engine_.BlocksInfo(variable, 0)) {
        slabs.push_back({shape_from(block.Start), shape_from(block.Count)});
      }
    });
    return slabs;
  }

 private:
  template <class Work>
  void guarded(const std::string& path, const Work& work) const {
    if (const auto cause = failure_of(work)) fail_reading(path, plain_cause(*cause));
  }

  template <class Visit>
  void with_variable(const std::string& path, const Visit& visit) {
    guarded(path, [&] {
      const std::string& name = names_.at(path);
      with_type(io_.VariableType(name),
                [&]<class T>(T /*zero*/) { visit(io_.InquireVariable<T>(name)); });
    });
  }

  void describe(const std::string& name, Node& node) {
    Shape& shape = node.shape.emplace();
    with_type(io_.VariableType(name), [&]<class T>(T /*zero*/) {
      const adios2::Variable<T> variable = io_.InquireVariable<T>(name);
      if (variable.ShapeID() == adios2::ShapeID::LocalArray) return;
      node.type = element_type<T>();
      shape = shape_from(variable.Shape());
    });
    check_size(node, bytes_);
  }

  Datum datum_of(const std::string& name) {
    const std::string type = io_.AttributeType(name);
    Datum datum{};
    if (type == adios2::GetType<std::string>())
      datum.texts = io_.InquireAttribute<std::string>(name).Data();
    with_type(type, [&]<class T>(T /*zero*/) {
      datum = Datum::list(io_.InquireAttribute<T>(name).Data());
    });
    return datum;
  }

  std::int64_t bytes_ = 0;
  adios2::ADIOS adios_;
  adios2::IO io_;
  adios2::Engine engine_;
  std::map<std::string, std::string> names_;  // of the variables, by path
};

}  // namespace

std::unique_ptr<ContainerReader> open_adios(const std::filesystem::path& path) {
  return std::make_unique<AdiosReader>(path);
}

}  // namespace haloark::detail
