# The tally game with one fault each, as shared objects for the end-to-end tests.
foreach(name counter clock pointer uninitialised)
  add_library(faulty_${name} MODULE game.c ${name}.c)
  pawl_configure_target(faulty_${name})
  target_link_libraries(faulty_${name} PRIVATE test_support)
  set_target_properties(faulty_${name} PROPERTIES PREFIX "" OUTPUT_NAME ${name}
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/faulty)
endforeach()
