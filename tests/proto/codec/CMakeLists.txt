if(PAWL_BUILD_NETWORK)
  pawl_add_tests(codec FOLDERS . LIBRARIES Pawl::proto PkgConfig::MSGPACK)
endif()
