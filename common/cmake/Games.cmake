# A property, since a project that adds Pawl as a subdirectory does not see its variables.
set_property(GLOBAL PROPERTY PAWL_RELEASE "${Pawl_VERSION}")

# Sets `result` to the sources and the headers beside them.
function(pawl_game_files result)
  set(files "")
  string(GENEX_STRIP "${ARGN}" sources)
  foreach(source IN LISTS sources)
    cmake_path(ABSOLUTE_PATH source NORMALIZE)
    cmake_path(GET source PARENT_PATH folder)
    file(GLOB headers CONFIGURE_DEPENDS ${folder}/*.h ${folder}/*.hpp ${folder}/*.inc)
    list(APPEND files ${source} ${headers})
  endforeach()
  list(REMOVE_DUPLICATES files)
  set(${result} ${files} PARENT_SCOPE)
endfunction()

# Adds the build id of the game `name`, whose sources follow, to `target`. Sets `option` to the
# compiler option that makes PAWL_BUILD_ID name it. The id is a variable in a file of its own, so
# that an edit to one source does not recompile the others.
function(pawl_add_build_id target name option)
  string(MAKE_C_IDENTIFIER pawl_${name}_build_id symbol)
  set(folder ${CMAKE_CURRENT_BINARY_DIR}/build_ids)
  set(stem ${folder}/${target}_${name})
  file(CONFIGURE OUTPUT ${folder}/${name}.h CONTENT [[
#ifndef PAWL_BUILD_ID
#define PAWL_BUILD_ID @symbol@
#ifdef __cplusplus
extern "C"
#else
extern
#endif
const char @symbol@[];
#endif
]] @ONLY)
  pawl_game_files(files ${ARGN})
  file(CONFIGURE OUTPUT ${stem}.txt CONTENT "@files@" @ONLY)
  get_property(release GLOBAL PROPERTY PAWL_RELEASE)
  set(script ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/BuildId.cmake)
  add_custom_command(OUTPUT ${stem}.c DEPENDS ${files} ${stem}.txt ${script}
    COMMAND ${CMAKE_COMMAND} -DLIST_FILE=${stem}.txt -DRELEASE=${release} -DSYMBOL=${symbol}
      -DOUTPUT=${stem}.c -P ${script}
    COMMENT "Hashing the sources of ${name}" VERBATIM)
  target_sources(${target} PRIVATE ${stem}.c)
  set(${option} "-include${folder}/${name}.h" PARENT_SCOPE)
endfunction()

# pawl_add_game(name SOURCES files... [TABLE variable] [LIBRARIES libraries...])
#
# Makes the target name_game, which builds games/name.so in the build folder. The game gets a hidden
# copy of Pawl::sim, so that no host can change its results, and exports only its table: with
# PAWL_EXPORT_GAME in one of its sources, or by giving the name of its `const pawl_game` as TABLE.
# Its build id is a hash of the sources, the headers beside them, and Pawl's release.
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
  pawl_add_build_id(${target} ${name} option ${arg_SOURCES})
  target_compile_options(${target} PRIVATE ${option})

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
