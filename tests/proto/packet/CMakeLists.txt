pawl_add_tests(packet FOLDERS . LIBRARIES Pawl::proto)
