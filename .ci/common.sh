# shellcheck shell=bash
# What the commands of ./dev share. They run from the root of the repository.
set -euo pipefail

say() {
    echo "dev: $*" >&2
}

# die STATUS MESSAGE
die() {
    say "${@:2}"
    exit "$1"
}

source .ci/install.sh

# need_build_tools [FURTHER_NEED]...
# shellcheck disable=SC2120
need_build_tools() {
    need \
        "gcc          has_program ${CC:-cc}" \
        "libc6-dev    has_header stdio.h" \
        "cmake        has_program cmake" \
        "ninja-build  has_program ninja" \
        "pkg-config   has_program pkg-config" \
        "libfixmath-dev     has_header libfixmath/fix16.h" \
        "libxxhash-dev      has_header xxhash.h" \
        "libuv1-dev         has_library libuv" \
        "libmsgpack-c-dev|libmsgpack-dev  has_library msgpack-c msgpack" \
        "libsodium-dev      has_library libsodium" \
        "libzstd-dev        has_library libzstd" \
        "libcjson-dev       has_library libcjson" \
        "libsdl2-dev        has_library sdl2" \
        "libsdl2-ttf-dev    has_library SDL2_ttf" \
        "libsdl2-image-dev  has_library SDL2_image" \
        "fonts-dejavu-core  has_font DejaVuSans.ttf" \
        "$@"
}

# configure PRESET [CMAKE_OPTION]...
configure() {
    cmake --preset "$1" --log-level=WARNING "${@:2}" >/dev/null
}

# build_programs TARGET...: for people who want to play, so a new compiler's warning does not stop it.
build_programs() {
    need_build_tools
    configure release -DPAWL_BUILD_TESTS=OFF -DPAWL_WERROR=OFF
    cmake --build --preset release --target "$@" >&2
}
