# shellcheck shell=bash
# ./dev bench: one benchmark, or all. Each is a script, tests/bench/NAME.sh, which is given the
# options and may use what is defined here.
source .ci/common.sh

# build_benchmark TARGET...: into build/bench/bin/, so that build/bin/ never changes.
build_benchmark() {
    need_benchmark_tools
    configure_with_benchmarks build/bench -DPAWL_WERROR=OFF
    cmake --build build/bench --target "$@" >&2
}

scripts=(tests/bench/*.sh)
if [[ $# -gt 0 && $1 != -* ]]; then
    if [[ ! $1 =~ ^[a-z]+$ || ! -f tests/bench/$1.sh ]]; then
        names=$(basename --multiple --suffix .sh "${scripts[@]}")
        die 2 "there is no benchmark \"$1\"; choose from: ${names//$'\n'/ }"
    fi
    scripts=("tests/bench/$1.sh")
    shift
fi
for script in "${scripts[@]}"; do
    # shellcheck source=/dev/null
    (source "$script" "$@")
done
