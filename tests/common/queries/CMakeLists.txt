pawl_add_tests(queries FOLDERS . LIBRARIES Pawl::sim)
