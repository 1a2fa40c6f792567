pawl_add_tests(swarm FOLDERS . LIBRARIES Pawl::games)
