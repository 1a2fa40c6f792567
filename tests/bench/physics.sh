# shellcheck shell=bash
# ./dev bench physics: Pawl's engine beside Box2D and Chipmunk.
build_benchmark bench-physics
build/bench/bin/bench-physics "$@"
