if(PAWL_BUILD_PROGRAMS)
  pawl_add_tests(client_window FOLDERS . LIBRARIES Pawl::window)
endif()
