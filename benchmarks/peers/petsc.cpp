// PETSc as a contender: a DMDA with a box stencil, whose local vectors are updated in place.
#include <petscdmda.h>

#include <stdexcept>

#include "peers.hpp"

namespace bench {
namespace {

void check(PetscErrorCode code) {
  if (code == 0) return;
  const char* text = nullptr;
  PetscErrorMessage(code, &text, nullptr);
  throw std::runtime_error(std::string("PETSc failed: ") + (text != nullptr ? text : "no reason"));
}

class PetscFill {
 public:
  explicit PetscFill(const HaloGrid& grid) {
    PETSC_COMM_WORLD = grid.comm;  // further ranks sit the case out
    check(PetscOptionsSetValue(nullptr, "-no_signal_handler", nullptr));
    check(PetscInitializeNoArguments());

    // PETSc's x varies fastest, so the axis that is cut is its z.
    constexpr DMBoundaryType periodic = DM_BOUNDARY_PERIODIC;
    check(DMDACreate3d(grid.comm, periodic, periodic, periodic, DMDA_STENCIL_BOX, grid.n, grid.n,
                       2 * grid.n, 1, 1, 2, /*dof=*/1, grid.width, nullptr, nullptr, nullptr,
                       &array_));
    check(DMSetUp(array_));
    for (double* const field : grid.fields) {
      Vec& local = fields_.emplace_back();
      check(DMCreateLocalVector(array_, &local));
      check(VecPlaceArray(local, field));
    }
  }
  PetscFill(const PetscFill&) = delete;
  PetscFill& operator=(const PetscFill&) = delete;
  ~PetscFill() {
    for (Vec& local : fields_) {
      VecResetArray(local);
      VecDestroy(&local);
    }
    DMDestroy(&array_);
    PetscFinalize();
  }

  void run() const {
    for (Vec local : fields_) {
      check(DMLocalToLocalBegin(array_, local, INSERT_VALUES, local));
      check(DMLocalToLocalEnd(array_, local, INSERT_VALUES, local));
    }
  }

 private:
  DM array_ = nullptr;
  std::vector<Vec> fields_;
};

}  // namespace

Contender petsc_fill(const HaloGrid& grid) {
  return {"petsc", [fill = std::make_shared<PetscFill>(grid)] { fill->run(); }};
}

}  // namespace bench
