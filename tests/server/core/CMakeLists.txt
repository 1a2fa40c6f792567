if(NOT PAWL_BUILD_NETWORK)
  return()
endif()

pawl_add_tests(server_core FOLDERS . LIBRARIES Pawl::server Pawl::client test_support)
