pawl_add_tests(draw FOLDERS . LIBRARIES Pawl::sim)
