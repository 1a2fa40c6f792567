if(NOT PAWL_BUILD_NETWORK)
  return()
endif()

pawl_add_tests(channel FOLDERS . LIBRARIES Pawl::proto)
