pawl_add_tests(channel FOLDERS . LIBRARIES Pawl::proto)
