# shellcheck shell=bash
# ./dev bench net: the real server and clients over simulated links, in virtual time.
build_benchmark bench-net
build/bench/bin/bench-net "$@"
