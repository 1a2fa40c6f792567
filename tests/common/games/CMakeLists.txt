pawl_add_tests(games FOLDERS . LIBRARIES Pawl::games)
