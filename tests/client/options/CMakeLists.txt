if(PAWL_BUILD_PROGRAMS)
  pawl_add_tests(client_options FOLDERS . LIBRARIES Pawl::client_options)
endif()
