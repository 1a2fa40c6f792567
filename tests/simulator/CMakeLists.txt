if(NOT PAWL_BUILD_NETWORK)
  return()
endif()

pawl_sources(sources harness)
add_library(simulator STATIC ${sources})
pawl_configure_target(simulator)
target_link_libraries(simulator PUBLIC Pawl::client Pawl::server test_support)

pawl_add_tests(simulator FOLDERS scenarios LIBRARIES simulator)
