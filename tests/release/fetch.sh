# shellcheck shell=bash
# The other systems' OpenCL drivers, for the tests of the packages. Each is fetched once, and only
# unpacked: installing it would change this machine.

# Debian's PoCL for arm64 in a root of its own, with a qemu that needs nothing of this machine's.
fetch_arm_root() (
  local folder=$ROOT/build-package/arm-root package
  [[ ! -e $folder/complete ]] || return 0
  rm -rf "$folder"
  mkdir -p "$folder"/{apt/{lists,archives}/partial,dev,proc,sys,tmp}
  cd "$folder/apt/archives" || return
  local apt=(apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64
    -o "Dir::State=$folder/apt" -o Dir::State::status=/dev/null -o "Dir::Cache=$folder/apt"
    -o Dir::Cache::archives=archives -o "APT::Sandbox::User=$(id -un)")
  "${apt[@]}" update
  "${apt[@]}" install --yes --download-only --no-install-recommends pocl-opencl-icd ocl-icd-libopencl1
  apt-get download -qq -o "APT::Sandbox::User=$(id -un)" qemu-user-static
  for package in *.deb; do dpkg -x "$package" "$folder"; done
  rm -rf "$folder/apt"
  touch "$folder/complete"
)

# Intel's runtime for processors, with Khronos's loader, as Intel publishes them for Windows.
fetch_intels_runtime() {
  local folder=$ROOT/build-package/intel-windows
  [[ ! -e $folder/complete ]] || return 0
  /usr/bin/python3 -m venv --clear "$folder/env"
  "$folder/env/bin/pip" install --quiet --platform win_amd64 --only-binary :all: --upgrade \
    --target "$folder" intel-opencl-rt==2026.2.1
  touch "$folder/complete"
}
