# shellcheck shell=bash
# Building for a system of the packages: linux-x86_64, linux-aarch64 or windows-x86_64. Each has its
# tools and its build in build-package/SYSTEM/. The functions work on $system.

OLDEST_GLIBC=2.28
toolchain=$ROOT/packaging/Toolchain.cmake

choose_system() {
  system=$1
  work=$ROOT/build-package/$system
  tools=$work/tools
}

# Debian ships these for its own glibc alone, so they are built again from its sources.
build_static_libraries() {
  local sources=$work/sources codename archive
  codename=$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)
  rm -rf "$sources"
  mkdir -p "$sources/lists/partial"
  # shellcheck disable=SC2016
  apt-get indextargets --no-release-info --format 'deb-src $(REPO_URI) $(RELEASE) $(COMPONENT)' \
    'Created-By: Packages' "Release: $codename" | sort -u >"$sources/sources.list"
  local apt=(apt-get -qq -o "Dir::Etc::SourceList=$sources/sources.list" -o Dir::Etc::SourceParts=-
    -o "Dir::State::Lists=$sources/lists" -o "Dir::Cache=$sources" -o "APT::Sandbox::User=$(id -un)")
  "${apt[@]}" update
  (cd "$sources" && "${apt[@]}" source --tar-only benchmark fmtlib utf8proc)
  for archive in "$sources"/*.orig.tar.?z; do
    mkdir "$archive.d"
    tar -xf "$archive" -C "$archive.d" --strip-components=1
    cmake -S "$archive.d" -B "$archive.d/build" -G Ninja --toolchain "$toolchain" --no-warn-unused-cli \
      -DTWINBENCH_SYSTEM="$system" -DBUILD_SHARED_LIBS=OFF -DHAVE_STD_REGEX=ON \
      --log-level=ERROR -Wno-dev -DCMAKE_BUILD_TYPE=Release -DCMAKE_INSTALL_PREFIX="$tools/static" \
      -DCMAKE_INSTALL_LIBDIR=lib -DCMAKE_POLICY_VERSION_MINIMUM=3.5 -DFMT_TEST=OFF -DFMT_DOC=OFF \
      -DBENCHMARK_ENABLE_TESTING=OFF -DBENCHMARK_ENABLE_WERROR=OFF >/dev/null
    cmake --build "$archive.d/build" --target install --parallel "$(nproc)" >/dev/null
  done
  rm -rf "$sources"
}

# Only the OpenCL watcher links the loader, and needs no more of it than the functions' names.
make_loader_names() {
  local names
  names=$(nm --dynamic --defined-only /usr/lib/x86_64-linux-gnu/libOpenCL.so.1 |
    sed -n 's/.* T \(cl[A-Za-z0-9]*\).*/\1/p')
  if [[ $system == windows-* ]]; then
    printf 'EXPORTS\n%s\n' "$names" >"$work/OpenCL.def"
    (cd "$work" && PATH=$tools/bin:$PATH x86_64-w64-mingw32-dlltool -D OpenCL.dll -d OpenCL.def \
      -l "$tools/static/lib/libOpenCL.a")
  else
    awk '{ print "void " $1 "(void) {}" }' <<<"$names" | "$tools/bin/${system#*-}-conda-linux-gnu-gcc" \
      -xc - -shared -fPIC -Wl,-soname,libOpenCL.so.1 -o "$tools/static/lib/libOpenCL.so"
  fi
}

fetch_tools() {
  case $system in
    linux-x86_64) from_conda_forge "$tools" gxx_impl_linux-64=13 "sysroot_linux-64=$OLDEST_GLIBC" ;;
    linux-aarch64) from_conda_forge "$tools" gxx_impl_linux-aarch64=14 "sysroot_linux-aarch64=$OLDEST_GLIBC" ;;
    windows-x86_64) from_conda_forge "$tools" gxx_impl_win-64=14 ;;
  esac
  [[ ! -e $tools/static/done ]] || return 0
  # conda-forge's compiler would make every program search the compiler's folder for libraries.
  find "$tools/lib/gcc" -name specs -exec sed -i "s|-rpath $tools/lib||" {} +
  install_packages "${BUILD_PACKAGES[@]}"
  build_static_libraries
  ln -sf /usr/include/{boost,CL,CLI,nlohmann,rapidjson} "$tools/static/include"
  make_loader_names
  touch "$tools/static/done"
}

# build_system TARGET [CMAKE OPTIONS]
build_system() {
  local target=$1
  shift
  fetch_tools >&2
  find_nvcc
  cmake -S "$ROOT" -B "$work" --preset package --log-level=NOTICE -DTWINBENCH_SYSTEM="$system" \
    -DTWINBENCH_OLDEST_GLIBC=$OLDEST_GLIBC "$@" >&2
  cmake --build "$work" --target "$target" --parallel "$(nproc)" >&2
}
