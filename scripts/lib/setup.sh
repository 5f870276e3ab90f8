# shellcheck shell=bash
# Finds and installs what building, running and testing Scree need. The other scripts source this file.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
export CARGO_TARGET_DIR="$root/target"

say() { echo "$*" >&2; }
fail() { say "error: $*" && exit 1; }
has() { command -v "$1" >/dev/null; }
has_apt() { has apt-get && has dpkg; }

# Prints the first of these paths that exists.
first_of() {
    local path
    for path; do [ -e "$path" ] && echo "$path" && return; done
    return 1
}

# What each thing is called by apt, dnf, pacman and brew.
packages_for() {
    case $1 in
    compiler) echo "g++|gcc-c++|gcc|llvm" ;;
    shaderc) echo "libshaderc-dev glslang-dev spirv-tools|libshaderc-devel|shaderc|shaderc" ;;
    loader) echo "libvulkan1|vulkan-loader|vulkan-icd-loader|vulkan-loader" ;;
    lavapipe) echo "mesa-vulkan-drivers|mesa-vulkan-drivers|vulkan-swrast|mesa" ;;
    validation) echo "vulkan-validationlayers|vulkan-validation-layers|vulkan-validation-layers|vulkan-validationlayers" ;;
    python) echo "python3 python3-venv|python3|python|python" ;;
    mpi) echo "openmpi-bin|openmpi|openmpi|open-mpi" ;;
    gdal) echo "gdal-bin|gdal|gdal|gdal" ;;
    shellcheck) echo "shellcheck|ShellCheck|shellcheck|shellcheck" ;;
    *) echo "$1|$1|$1|$1" ;;
    esac
}

is_present() {
    case $1 in
    compiler) has c++ && has cc ;;
    loader) first_of /usr/lib{,64,/*-linux-gnu*}/libvulkan.so.1 {/usr/local,/opt/homebrew}/lib/libvulkan.* ;;
    lavapipe) vulkan_manifest "icd.d/lvp_icd*.json" ;;
    validation) vulkan_manifest explicit_layer.d/VkLayer_khronos_validation.json ;;
    python) python3 -c "import ensurepip, venv" ;;
    mpi) has mpirun ;;
    gdal) has gdalinfo ;;
    chromium) has chromium || has chromium-browser ;;
    *) has "$1" ;;
    esac >/dev/null 2>&1
}

vulkan_manifest() {
    local folder
    for folder in /usr/share /usr/local/share /etc /opt/homebrew/share; do
        compgen -G "$folder/vulkan/$1" | grep "$(uname -m)" || compgen -G "$folder/vulkan/$1" || continue
        return
    done
    return 1
}

# Installs those of the named things that are missing, or says how to.
need() {
    local thing missing=()
    for thing; do is_present "$thing" || missing+=("$thing"); done
    [ ${#missing[@]} -gt 0 ] || return 0
    if has_apt; then
        # shellcheck disable=SC2046 # One word for each package.
        apt_install $(package_names 1 "${missing[@]}") || fail "install the packages above, then run this again"
        return
    fi
    say "Scree needs: ${missing[*]}. Install them, then run this again."
    say "  Fedora: sudo dnf install $(package_names 2 "${missing[@]}")"
    say "  Arch:   sudo pacman -S $(package_names 3 "${missing[@]}")"
    say "  macOS:  brew install $(package_names 4 "${missing[@]}")"
    exit 1
}

package_names() {
    local column=$1 thing
    shift
    for thing; do packages_for "$thing"; done | cut -d'|' -f"$column" | xargs
}

as_root() {
    if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

apt_install() {
    if [ "$(id -u)" != 0 ] && ! has sudo; then
        say "There is no sudo here. As root, run: apt-get install $*"
        return 1
    fi
    say "Installing with apt-get: $*"
    # One source that is down should not keep the others from being used.
    [ -n "${apt_is_updated:-}" ] || as_root apt-get update -qq >&2 || true
    apt_is_updated=1
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq --yes --no-install-recommends "$@" >/dev/null
}

# Points SHADERC_LIB_DIR at the system's shaderc, which saves building it from source for about ten minutes.
use_shaderc() {
    local folder="$CARGO_TARGET_DIR/shaderc"
    [ -z "${SHADERC_LIB_DIR:-}" ] || return 0
    if [ ! -e "$folder/libshaderc_shared.so" ] && [ ! -e "$folder/from-source" ]; then
        mkdir -p "$folder"
        # shellcheck disable=SC2046 # One word for each package.
        link_shaderc "$folder" || { has_apt && apt_install $(package_names 1 shaderc) && link_shaderc "$folder"; } || {
            say "No shaderc library here can be linked, so Cargo will build one."
            need cmake git make python
            touch "$folder/from-source"
        }
    fi
    if [ -e "$folder/libshaderc_shared.so" ]; then
        export SHADERC_LIB_DIR="$folder"
    else
        # CMake 4 otherwise refuses shaderc's older build files.
        export CMAKE_POLICY_VERSION_MINIMUM=3.5
    fi
}

# Debian 12's shaderc libraries leave out glslang, whose own libraries differ from release to release. So this writes a
# linker script that names whichever are there, and keeps the first one with which a small program links and runs.
link_shaderc() {
    local folder=$1 name path libraries archives=""
    for name in shaderc_combined glslang MachineIndependent OSDependent GenericCodeGen OGLCompiler SPIRV \
        SPIRV-Tools-opt SPIRV-Tools; do
        path=$(cc -print-file-name="lib$name.a")
        [ ! -e "$path" ] || archives+=" $path"
    done
    for libraries in "$archives" "$(cc -print-file-name=libshaderc_shared.so)" "$(cc -print-file-name=libshaderc.so)"; do
        [[ $libraries = */libshaderc* ]] || continue
        echo "GROUP($libraries)" >"$folder/libshaderc_shared.so"
        echo 'void *shaderc_compiler_initialize(void), *shaderc_compile_into_spv();
              void *(*volatile compile)() = shaderc_compile_into_spv;
              int main(void) { return !shaderc_compiler_initialize(); }' |
            cc -x c - -L"$folder" -lshaderc_shared -lstdc++ -lm -o "$folder/probe" 2>/dev/null &&
            LD_BIND_NOW=1 "$folder/probe" 2>/dev/null && rm "$folder/probe" && return
    done
    rm -f "$folder/libshaderc_shared.so" "$folder/probe"
    return 1
}

prepare_build() {
    has cargo || PATH="$HOME/.cargo/bin:$PATH"
    has cargo || fail "Scree is built with Rust, which https://rustup.rs installs"
    # Lavapipe is only a fallback, so where it cannot be installed unasked, any driver will do.
    if has_apt || ! vulkan_manifest "icd.d/*.json" >/dev/null; then
        need compiler loader lavapipe "$@"
    else
        need compiler loader "$@"
    fi
    use_shaderc
}

# The pinned Python packages that tests and lints use, in target/python.
prepare_python() {
    local folder="$CARGO_TARGET_DIR/python" pins="$root/tests/requirements.txt"
    cmp -s "$pins" "$folder/requirements.txt" && return
    need python
    say "Installing with pip into $folder: $(sed '/^#/d; s/[=; ].*//' "$pins" | uniq | xargs)"
    python3 -m venv --clear "$folder"
    "$folder/bin/pip" install --quiet --disable-pip-version-check --no-compile --requirement "$pins"
    cp "$pins" "$folder/requirements.txt"
}

# Puts actionlint on PATH. Debian 12 has no package of it, so it comes from conda-forge if there is a tool to fetch it.
prepare_actionlint() {
    local folder="$CARGO_TARGET_DIR/actionlint" tool
    PATH="$folder/bin:$PATH"
    has actionlint && return
    for tool in micromamba mamba conda; do
        has "$tool" || continue
        say "Installing with $tool into $folder: actionlint"
        "$tool" create --yes --quiet --prefix "$folder" --override-channels --channel conda-forge actionlint >&2 ||
            fail "$tool could not install actionlint. Put actionlint on PATH, then run this again"
        return
    done
    return 1
}
