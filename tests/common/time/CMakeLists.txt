pawl_add_tests(time FOLDERS . LIBRARIES Pawl::sim)
