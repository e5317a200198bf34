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
    steps:
      - uses: actions/checkout@v4
      - name: Build
        run: |
          cmake --preset cuda -DHALOARK_WARNINGS_AS_ERRORS=ON
          cmake --build --preset cuda
      - name: Test and time
        run: scripts/gpu-check build/cuda --report "$GITHUB_STEP_SUMMARY"
