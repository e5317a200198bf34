# For a self-hosted runner labelled "gpu", with CUDA, an MPI, the packages that scripts/common.sh
# names and a CUDA build of Kokkos in /opt/kokkos/cuda.
name: gpu

# Not for pull requests: a stranger's code must not run on a self-hosted machine.
on:
  push:
    branches: [main]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  cuda:
    runs-on: [self-hosted, linux, gpu]
    timeout-minutes: 90
    env:
      HALOARK_REQUIRE_GPU: "1"
    steps:
      - uses: actions/checkout@v4
      - name: Build
        run: |
          cmake --preset cuda -DHALOARK_WARNINGS_AS_ERRORS=ON
          cmake --build --preset cuda
      - name: Test, with the transport that MPI allows
        run: ctest --preset cuda -L gpu
      - name: Test, staged
        run: HALOARK_TRANSPORT=staged ctest --preset cuda -L gpu
      - name: Test under compute-sanitizer
        working-directory: build/cuda/unit_tests
        run: |
          compute-sanitizer --error-exitcode 1 ./local_kokkos
          mpiexec -n 2 compute-sanitizer --error-exitcode 1 ./mpi_kokkos '--gtest_filter=-Endurance.*:Large.*:Driven.*'
      - name: Benchmark
        run: mpiexec -n 2 build/cuda/bin/haloark-bench
