pawl_add_tests(host FOLDERS . LIBRARIES Pawl::server test_support PkgConfig::UV)
