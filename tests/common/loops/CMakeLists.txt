pawl_add_tests(loops FOLDERS . LIBRARIES Pawl::games)
