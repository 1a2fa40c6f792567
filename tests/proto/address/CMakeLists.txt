pawl_add_tests(address FOLDERS . LIBRARIES Pawl::proto PkgConfig::UV)
