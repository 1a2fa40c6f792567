pawl_add_tests(pile FOLDERS . LIBRARIES Pawl::games)
