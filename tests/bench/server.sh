# shellcheck shell=bash
# ./dev bench server: the server's own time and memory under load on loopback, beside its baselines.
build_benchmark bench-server
build/bench/bin/bench-server "$@"
