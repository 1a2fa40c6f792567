# shellcheck shell=bash
# ./dev build: the optimised programs.
source .ci/common.sh

build_programs "${@:-all}"
say "the programs are in build/bin/, and the games' shared objects in build/release/games/"
