if(NOT PAWL_BUILD_NETWORK)
  return()
endif()

pawl_add_tests(address FOLDERS . LIBRARIES Pawl::proto PkgConfig::UV)
