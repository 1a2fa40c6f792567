pawl_add_tests(client_view FOLDERS . LIBRARIES Pawl::client)
