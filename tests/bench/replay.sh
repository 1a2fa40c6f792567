# shellcheck shell=bash
# ./dev bench replay: the size, verifying, seeking and memory of a long match of arena.
build_benchmark bench-replay
build/bench/bin/bench-replay "$@"
