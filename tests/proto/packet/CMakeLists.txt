if(NOT PAWL_BUILD_NETWORK)
  return()
endif()

pawl_add_tests(packet FOLDERS . LIBRARIES Pawl::proto)
