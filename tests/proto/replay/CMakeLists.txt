if(NOT PAWL_BUILD_NETWORK)
  return()
endif()

add_library(test_recording STATIC recording.c ../timeline/random_match.c)
pawl_configure_target(test_recording)
target_link_libraries(test_recording PUBLIC Pawl::proto test_support)

pawl_add_tests(replay FOLDERS cases LIBRARIES test_recording)

# For the tests of pawl-replay: a program that records the tally game, and that game to load.
add_executable(record_tally fixtures/record_tally.c)
target_link_libraries(record_tally PRIVATE test_recording)
add_library(replay_tally MODULE fixtures/tally_module.c)
add_library(replay_leaky MODULE fixtures/leaky_module.c)
target_link_libraries(replay_tally PRIVATE test_support)
target_link_libraries(replay_leaky PRIVATE test_support)
foreach(target record_tally replay_tally replay_leaky)
  pawl_configure_target(${target})
  set_target_properties(${target} PROPERTIES PREFIX ""
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/replay
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/replay)
endforeach()
