pawl_add_tests(input FOLDERS . LIBRARIES Pawl::sim)
