# What the tests of several parts share. Include it as "tests/support/tally_game.h".
pawl_sources(sources ${CMAKE_CURRENT_SOURCE_DIR})
add_library(test_support STATIC ${sources})
pawl_configure_target(test_support)
target_link_libraries(test_support PUBLIC Pawl::sim)
