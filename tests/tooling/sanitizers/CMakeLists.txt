# Proof that a sanitizer's finding inside a Criterion test fails the run. Criterion exits 0 after
# some of them, unless the compiler's flags and the test preset's environment are both right.
if(NOT PAWL_SANITIZE)
  return()
endif()

add_executable(planted_faults planted_faults.c)
pawl_configure_target(planted_faults)
target_link_libraries(planted_faults PRIVATE PkgConfig::CRITERION)

function(expect_finding fault report)
  add_test(NAME sanitizers_fail_a_test_with_${fault}
    COMMAND ${CMAKE_COMMAND} -DPROGRAM=$<TARGET_FILE:planted_faults> -DFAULT=${fault}
      -DREPORT=${report} -P ${CMAKE_CURRENT_SOURCE_DIR}/ExpectFinding.cmake)
endfunction()

expect_finding(leak "detected memory leaks")
expect_finding(heap_overflow "heap-buffer-overflow")
expect_finding(undefined_behaviour "signed integer overflow")
