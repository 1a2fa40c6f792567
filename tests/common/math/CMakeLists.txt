pawl_add_tests(math FOLDERS . LIBRARIES Pawl::sim)
