pawl_add_tests(collide FOLDERS . LIBRARIES Pawl::sim)
