#include "haloark/comm/detail/gpu_support.hpp"

#include <gtest/gtest.h>
#include <mpi.h>

#include <cstdint>
#include <map>
#include <string>

#include "haloark/comm/detail/control_variables.hpp"
#include "support/mpi_shim.hpp"
#include "support/mpi_t_shim.hpp"
#include "support/ranks.hpp"

namespace {

using haloark::detail::Gpu;

std::map<std::string, void*> played_symbols;

template <class Function>
void play_symbol(const std::string& name, Function* function) {
  played_symbols[name] = reinterpret_cast<void*>(function);
}

void* find_played_symbol(const char* name) {
  const auto found = played_symbols.find(name);
  return found != played_symbols.end() ? found->second : nullptr;
}

// The bits of ucs_memory_type_t.
constexpr std::uint64_t ucx_host = 0x01;
constexpr std::uint64_t ucx_cuda = 0x02;
constexpr std::uint64_t ucx_rocm = 0x08;
constexpr std::uint64_t ucx_level_zero = 0x80;

struct PlayedUcx {
  std::uint64_t memory_types = 0;
  std::int8_t start_status = 0;
  int open_objects = 0;
} played_ucx;

void play_ucx(std::uint64_t memory_types) {
  played_ucx = {memory_types};
  play_symbol(
      "ucp_get_version", +[](unsigned* major, unsigned* minor, unsigned* release) {
        *major = 1;
        *minor = 18;
        *release = 0;
      });
  play_symbol(
      "ucp_config_read", +[](const char* prefix, const char*, void**) -> std::int8_t {
        EXPECT_STREQ(prefix, "MPI");
        ++played_ucx.open_objects;
        return 0;
      });
  play_symbol(
      "ucp_init_version", +[](unsigned, unsigned, const void*, const void*, void**) {
        if (played_ucx.start_status == 0) ++played_ucx.open_objects;
        return played_ucx.start_status;
      });
  play_symbol(
      "ucp_context_query", +[](void*, void* attributes) -> std::int8_t {
        auto* const words = static_cast<std::uint64_t*>(attributes);
        if (words[0] == 4) words[3] = played_ucx.memory_types;
        return 0;
      });
  for (const char* const name : {"ucp_config_release", "ucp_cleanup"})
    play_symbol(name, +[](void*) { --played_ucx.open_objects; });
}

void play_query(const std::string& api, bool answer) {
  play_symbol("MPIX_Query_" + api + "_support", answer ? +[] { return 1; } : +[] { return 0; });
}

class Evidence : public testing::Test {
 protected:
  void TearDown() override {
    EXPECT_EQ(support::tool_shim().open_sessions, 0);
    EXPECT_EQ(support::tool_shim().open_handles, 0);
    EXPECT_EQ(played_ucx.open_objects, 0);
    support::tool_shim() = {};
    support::shim().mpi_version.clear();
    played_symbols.clear();
  }

  static void set(const std::string& name, int value) { variables()[name] = value; }

  static std::map<std::string, int>& variables() {
    auto& played = support::tool_shim().variables;
    return played.has_value() ? *played : played.emplace();
  }

  /// One that was built for CUDA, has it on, and says so.
  static void play_open_mpi(int version, const std::string& pml,
                            std::initializer_list<std::string> btls = {}) {
    support::shim().mpi_version = "Open MPI v" + std::to_string(version) + ".1.4, package: x";
    variables() = {{"opal_built_with_cuda_support", 1}, {"opal_cuda_support", 1}};
    set("pml_" + pml + (pml == "cm" ? "_free_list_inc" : "_priority"), 20);
    set("mtl_ofi_priority", 25);  // it stays, even where no MTL is used
    for (const std::string& btl : btls) set("btl_" + btl + "_exclusivity", 0);
    play_query("cuda", true);
  }

  static std::string verdict(Gpu gpu = Gpu::cuda) {
    const auto [supported, reason] = haloark::detail::examine_mpi(gpu, find_played_symbol);
    return (supported ? "yes: " : "no: ") + reason;
  }
};

TEST_F(Evidence, OpenMpiThatWasBuiltForCudaMayHaveItOff) {
  play_ucx(ucx_host | ucx_cuda);
  for (const int version : {4, 5}) {
    for (const char* const pml : {"ob1", "ucx"}) {
      play_open_mpi(version, pml, {"smcuda"});
      set("opal_cuda_support", 0);
      EXPECT_EQ(verdict(), "no: Open MPI has opal_cuda_support off");
    }
  }
}

TEST_F(Evidence, OpenMpiIsBelievedWhenItDeniesSupport) {
  play_ucx(ucx_host | ucx_cuda);
  play_open_mpi(5, "ucx");
  play_query("cuda", false);
  EXPECT_EQ(verdict(), "no: Open MPI reports no CUDA support");
  set("opal_built_with_cuda_support", 0);
  set("opal_cuda_support", 0);
  EXPECT_EQ(verdict(), "no: Open MPI reports no CUDA support");
}

TEST_F(Evidence, OpenMpi4NeedsABtlThatTakesCuda) {
  play_open_mpi(4, "ob1", {"self", "smcuda", "vader"});
  EXPECT_EQ(verdict(),
            "yes: Open MPI has opal_cuda_support on, and PML ob1 with BTLs self,smcuda,vader");
  play_open_mpi(4, "ob1", {"self", "tcp"});
  EXPECT_EQ(verdict(), "yes: Open MPI has opal_cuda_support on, and PML ob1 with BTLs self,tcp");
  variables().erase("opal_cuda_support");
  EXPECT_EQ(verdict(), "no: Open MPI does not say whether opal_cuda_support is on");
  play_open_mpi(4, "ob1", {"vader", "tcp"});
  EXPECT_EQ(verdict(),
            "no: Open MPI has PML ob1 with BTLs vader,tcp, and needs smcuda to send CUDA memory");
  play_open_mpi(4, "ob1", {"self"});
  EXPECT_TRUE(verdict().starts_with("no: "));
  EXPECT_EQ(verdict(Gpu::hip), "no: Open MPI does not say whether it has ROCm support");
}

TEST_F(Evidence, OpenMpi5CopiesThroughItsAcceleratorOverAnyBtl) {
  play_open_mpi(5, "ob1", {"self", "sm", "vader"});
  play_query("rocm", false);
  EXPECT_EQ(verdict(), "yes: Open MPI runs its CUDA accelerator, and PML ob1 with BTLs self,sm");
  EXPECT_EQ(verdict(Gpu::hip), "no: Open MPI reports no ROCm support");
  EXPECT_EQ(verdict(Gpu::sycl), "no: Open MPI does not say whether it has Level Zero support");
  play_query("rocm", true);
  set("opal_cuda_support", 0);
  EXPECT_EQ(verdict(Gpu::hip),
            "yes: Open MPI runs its ROCm accelerator, and PML ob1 with BTLs self,sm");
}

TEST_F(Evidence, UcxIsAskedAboutEachGpuWhereItIsThePml) {
  const std::map<Gpu, std::pair<std::uint64_t, std::string>> gpus{
      {Gpu::cuda, {ucx_cuda, "CUDA"}},
      {Gpu::hip, {ucx_rocm, "ROCm"}},
      {Gpu::sycl, {ucx_level_zero, "Level Zero"}}};
  for (const int version : {4, 5}) {
    play_open_mpi(version, "ucx", {"smcuda"});
    for (const auto& [gpu, type] : gpus) {
      play_ucx(ucx_host | type.first);
      EXPECT_EQ(verdict(gpu),
                "yes: Open MPI's PML is UCX, which reports " + type.second + " support");
      play_ucx(~type.first);
      EXPECT_EQ(verdict(gpu),
                "no: Open MPI's PML is UCX, which reports no " + type.second + " support");
    }
  }
}

TEST_F(Evidence, AUcxThatIsAbsentOldOrFailingIsNone) {
  const std::string silent =
      "no: Open MPI's PML is UCX, which does not say whether it has CUDA support";
  play_open_mpi(5, "ucx");
  EXPECT_EQ(verdict(), silent);
  play_ucx(0);
  EXPECT_EQ(verdict(), silent);
  play_ucx(ucx_host | ucx_cuda);
  played_ucx.start_status = -3;
  EXPECT_EQ(verdict(), silent);
}

TEST_F(Evidence, AnMtlOrAnUnknownPmlIsNone) {
  const std::string unknown = "no: Open MPI does not say which PML carries its messages";
  play_ucx(ucx_host | ucx_cuda);
  play_open_mpi(5, "cm");
  EXPECT_EQ(verdict(), "no: Open MPI's MTL is ofi, which does not say whether it has CUDA support");
  play_open_mpi(5, "pami");
  EXPECT_EQ(verdict(), unknown);
  play_open_mpi(5, "ob1");
  set("pml_ucx_priority", 51);
  EXPECT_EQ(verdict(), unknown);
  play_open_mpi(5, "ob1");
  support::tool_shim().starts = false;
  EXPECT_EQ(verdict(), unknown);
}

TEST_F(Evidence, MpichIsBelievedWithoutMpiT) {
  support::shim().mpi_version = "MPICH Version:\t4.2.0";
  variables();
  EXPECT_EQ(verdict(), "no: MPI does not say whether it has CUDA support");
  play_query("cuda", false);
  play_query("hip", true);
  play_query("ze", true);
  EXPECT_EQ(verdict(), "no: MPI reports no CUDA support");
  EXPECT_EQ(verdict(Gpu::hip), "yes: MPI reports ROCm support");
  EXPECT_EQ(verdict(Gpu::sycl), "yes: MPI reports Level Zero support");
  EXPECT_EQ(support::tool_shim().thread_level, -1);
}

TEST_F(Evidence, CrayMpichFollowsItsVariable) {
  support::shim().mpi_version = "MPI VERSION    : CRAY MPICH version 8.1.28.29 (ANL base 3.4a2)";
  play_query("cuda", true);
  for (const char* const setting : {"0", static_cast<const char*>(nullptr)}) {
    const support::ScopedVariable disabled("MPICH_GPU_SUPPORT_ENABLED", setting);
    EXPECT_EQ(verdict(), "no: Cray MPICH lacks MPICH_GPU_SUPPORT_ENABLED=1");
  }
  const support::ScopedVariable enabled("MPICH_GPU_SUPPORT_ENABLED", "1");
  EXPECT_EQ(verdict(Gpu::hip), "yes: Cray MPICH has MPICH_GPU_SUPPORT_ENABLED=1");
}

TEST_F(Evidence, MpiTIsAskedForTheThreadLevelThatMpiHas) {
  play_open_mpi(5, "ob1");
  verdict();
  int level = -1;
  MPI_Query_thread(&level);
  EXPECT_EQ(support::tool_shim().thread_level, level);
}

// All else here trusts that Open MPI keeps only the variables of the PML that it chose.
TEST_F(Evidence, ARealOpenMpiShowsOnePml) {
#ifdef OPEN_MPI
  const haloark::detail::ControlVariables real;
  int shown = 0;
  for (const char* const name : {"pml_ob1_priority", "pml_ucx_priority", "pml_cm_free_list_inc"})
    shown += real.flag(name).has_value() ? 1 : 0;
  EXPECT_EQ(shown, 1);
  EXPECT_TRUE(real.flag("opal_cuda_support").has_value());
#else
  GTEST_SKIP() << "needs Open MPI";
#endif
}

}  // namespace
