# How every library and program of Pawl is compiled.

set(PAWL_PROGRAM_DIR "${PROJECT_BINARY_DIR}/bin" CACHE PATH "Where the programs are written")

set(PAWL_WARNINGS
  -Wall -Wextra -Wpedantic -Wconversion -Wsign-conversion -Wshadow -Wstrict-prototypes
  -Wmissing-prototypes -Wold-style-definition -Wcast-qual -Wvla -Wundef -Wformat=2
  -Wwrite-strings -Wimplicit-fallthrough)

function(pawl_configure_target target)
  set_target_properties(${target} PROPERTIES
    C_STANDARD 11 C_STANDARD_REQUIRED ON C_EXTENSIONS OFF
    C_VISIBILITY_PRESET hidden POSITION_INDEPENDENT_CODE ON)
  target_compile_options(${target} PRIVATE ${PAWL_WARNINGS} $<$<BOOL:${PAWL_WERROR}>:-Werror>)
  # libuv's header needs the POSIX types that strict C11 hides.
  target_compile_definitions(${target} PRIVATE _GNU_SOURCE PAWL_VERSION="${PROJECT_VERSION}")
  # Private headers are included by their path from the root, which the layer check reads.
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR})
  if(PAWL_SANITIZE)
    set(flags -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
    target_compile_options(${target} PRIVATE ${flags})
    target_link_options(${target} PRIVATE ${flags})
  endif()
endfunction()

# Sets `result` to the C files in and below the given folders.
function(pawl_sources result)
  list(TRANSFORM ARGN APPEND "/*.c" OUTPUT_VARIABLE patterns)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${patterns})
  set(${result} ${sources} PARENT_SCOPE)
endfunction()

# pawl_add_library(name FOLDERS ... [PUBLIC libraries] [PRIVATE libraries]) makes Pawl::name.
function(pawl_add_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "FOLDERS;PUBLIC;PRIVATE")
  pawl_sources(sources ${arg_FOLDERS})
  add_library(pawl_${name} STATIC ${sources})
  add_library(Pawl::${name} ALIAS pawl_${name})
  pawl_configure_target(pawl_${name})
  target_include_directories(pawl_${name} PUBLIC
    $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
  target_link_libraries(pawl_${name} PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
endfunction()

# pawl_add_program(name FOLDERS ... LIBRARIES ...)
function(pawl_add_program name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "FOLDERS;LIBRARIES")
  pawl_sources(sources ${arg_FOLDERS})
  add_executable(${name} ${sources})
  pawl_configure_target(${name})
  target_link_libraries(${name} PRIVATE ${arg_LIBRARIES})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PAWL_PROGRAM_DIR})
endfunction()
