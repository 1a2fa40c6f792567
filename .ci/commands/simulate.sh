# shellcheck shell=bash
# ./dev simulate: the seeded simulator, optimised. It has its own folder, so build/bin/ never changes.
source .ci/common.sh

# shellcheck disable=SC2119
need_test_tools
configure release -B build/simulate -DPAWL_PROGRAM_DIR="$PWD/build/simulate/bin" -DPAWL_WERROR=OFF
cmake --build build/simulate --target simulate >&2
exec build/simulate/tests/simulate "$@"
