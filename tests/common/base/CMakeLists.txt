pawl_add_tests(base FOLDERS . LIBRARIES Pawl::sim)
