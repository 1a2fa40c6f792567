# shellcheck shell=bash
# ./dev cross: the same scenes under two compilers and on three architectures. See tests/cross/.
source .ci/common.sh

# links_statically COMPILER
links_statically() {
    "$1" -static -x c - -o /dev/null <<<'int main(void) { return 0; }'
}

needs=(
    "gcc             has_program cc"
    "libc6-dev       has_header stdio.h"
    "clang           has_program clang"
    "make            has_program make"
    "python3         has_program python3"
    "qemu-user       has_program qemu-arm"
    "libfixmath-dev  has_header libfixmath/fix16.h"
    "libxxhash-dev   has_header xxhash.h"
)
for target in x86_64-linux-gnu:amd64 aarch64-linux-gnu:arm64 arm-linux-gnueabihf:armhf; do
    triple=${target%:*}
    if [[ $triple != "$(uname -m)"-* ]]; then
        needs+=("gcc-${triple//_/-}  has_program $triple-gcc"
            "libc6-dev-${target#*:}-cross  links_statically $triple-gcc")
    fi
done
need "${needs[@]}"
need_python_tools
build/venv/bin/python tests/cross/check.py "$@"
