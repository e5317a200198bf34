# What scripts/demo, scripts/test and .ci/run share.
# shellcheck shell=bash disable=SC2034

root=$(cd "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")/.." && pwd)
jobs=$(env -u OMP_NUM_THREADS nproc)

build_packages=(g++ cmake ninja-build python3 libtrilinos-kokkos-dev libopenmpi-dev openmpi-bin
  libhdf5-openmpi-dev libxxhash-dev nlohmann-json3-dev libcli11-dev libgtest-dev librapidcheck-dev libblosc-dev)
test_packages=(python3-blosc python3-h5py python3-matplotlib python3-numpy python3-xarray python3-xxhash
  time)

export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
export OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe

on_debian() { grep -qsx 'ID=debian' /etc/os-release; }

# Debian's Python packages belong to Debian's Python, which another may shadow.
python=${HALOARK_PYTHON:-$(if on_debian; then echo /usr/bin/python3; else command -v python3; fi)}

# Installs those of the Debian packages that are missing. Elsewhere it only names them.
need_packages() {
  if ! on_debian; then
    echo "This is not Debian, so nothing is installed. It needs the equivalents of: $*"
    return
  fi
  local package missing=() as_root=()
  for package in "$@"; do
    if [[ $(dpkg-query -W -f='${db:Status-Status}' "$package" 2>/dev/null) != installed ]]; then
      missing+=("$package")
    fi
  done
  ((${#missing[@]} > 0)) || return 0

  echo "Installing with apt-get: ${missing[*]}"
  ((EUID == 0)) || as_root=(sudo)
  if ! "${as_root[@]}" apt-get update -qq ||
    ! "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
      apt-get install -y -qq --no-install-recommends "${missing[@]}"; then
    echo "That failed. As root, run: apt-get install ${missing[*]}" >&2
    exit 1
  fi
}

# Sets `build` to HALOARK_BUILD_DIR, or build/PRESET, or a cache folder if that is someone else's.
choose_build_folder() {
  build=${HALOARK_BUILD_DIR:-$root/build/$1}
  if [[ -z ${HALOARK_BUILD_DIR:-} ]] && ! { mkdir -p "$build" 2>/dev/null && [[ -O $build ]]; }; then
    build=${XDG_CACHE_HOME:-$HOME/.cache}/haloark/$(cksum <<<"$root" | cut -d' ' -f1)/$1
  fi
  mkdir -p "$build"
  build=$(cd "$build" && pwd)
}

# build_preset PRESET [TARGET...]
build_preset() {
  choose_build_folder "$1"
  cmake -S "$root" -B "$build" --preset "$1" --log-level=WARNING --no-warn-unused-cli \
    -DPython3_EXECUTABLE="$python" -DHALOARK_WITH_BLOSC="${HALOARK_WITH_BLOSC:-ON}" \
    -DHALOARK_WARNINGS_AS_ERRORS="${HALOARK_WARNINGS_AS_ERRORS:-OFF}"
  shift
  cmake --build "$build" --parallel "$jobs" --target "${@:-all}"
}
