/* Writes a target's first inputs into a folder. */
#include "tests/fuzz/harness/fuzz.h"

int main(int argc, char **argv) {
    FUZZ_REQUIRE(argc == 2);
    fuzz_write_seeds(&(fuzz_seeds){.folder = argv[1]});
    return 0;
}
