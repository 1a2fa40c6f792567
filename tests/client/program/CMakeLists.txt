if(PAWL_BUILD_PROGRAMS)
  pawl_add_tests(client_program FOLDERS . LIBRARIES Pawl::cli Pawl::client)
  target_sources(test_client_program PRIVATE
    ${PROJECT_SOURCE_DIR}/client/program/command_text.c
    ${PROJECT_SOURCE_DIR}/client/program/net_graph.c
    ${PROJECT_SOURCE_DIR}/client/program/pacer.c
    ${PROJECT_SOURCE_DIR}/client/program/script.c)
endif()
