# The system's xxHash library is the oracle for the state hash, which Pawl inlines and streams.
pkg_check_modules(XXHASH REQUIRED IMPORTED_TARGET libxxhash)
pawl_add_tests(sim FOLDERS . LIBRARIES test_support PkgConfig::XXHASH)
