# pawl_add_game(name SOURCES files... [TABLE variable] [LIBRARIES libraries...])
#
# Makes the target name_game, which builds games/name.so in the build folder. The game gets a hidden
# copy of Pawl::sim, so that no host can change its results, and exports only its table: with
# PAWL_EXPORT_GAME in one of its sources, or by giving the name of its `const pawl_game` as TABLE.
function(pawl_add_game name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "TABLE" "SOURCES;LIBRARIES")
  if(NOT arg_SOURCES OR arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "Usage: pawl_add_game(name SOURCES ... [TABLE variable] [LIBRARIES ...])")
  endif()
  set(target ${name}_game)
  add_library(${target} MODULE ${arg_SOURCES})
  target_link_libraries(${target} PRIVATE Pawl::sim ${arg_LIBRARIES})
  set_target_properties(${target} PROPERTIES
    PREFIX "" OUTPUT_NAME ${name} LIBRARY_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/games
    C_VISIBILITY_PRESET hidden CXX_VISIBILITY_PRESET hidden)

  if(arg_TABLE)
    set(export_source ${CMAKE_CURRENT_BINARY_DIR}/${target}_export.c)
    file(CONFIGURE OUTPUT ${export_source} CONTENT
      "#include <pawl/game.h>\nextern const pawl_game ${arg_TABLE};\nPAWL_EXPORT_GAME(${arg_TABLE})\n")
    target_sources(${target} PRIVATE ${export_source})
  endif()

  if(CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF")
    # Hidden visibility does not reach into archives such as libfixmath's. This list does.
    set(exports ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/game_exports.map)
    target_link_options(${target} PRIVATE "LINKER:--version-script=${exports}")
    set_property(TARGET ${target} APPEND PROPERTY LINK_DEPENDS ${exports})
    # A missing function should fail the link, not the load. Clang leaves its sanitizers to the host.
    if(NOT PAWL_SANITIZE AND NOT CMAKE_C_FLAGS MATCHES "-fsanitize")
      target_link_options(${target} PRIVATE LINKER:--no-undefined)
    endif()
  endif()
endfunction()
