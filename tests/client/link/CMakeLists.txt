pawl_add_tests(link FOLDERS . LIBRARIES Pawl::client PkgConfig::UV)
