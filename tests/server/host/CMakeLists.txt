pawl_add_tests(host FOLDERS . LIBRARIES Pawl::server Pawl::client test_support PkgConfig::UV)
