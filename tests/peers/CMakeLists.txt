# The engines that both the comparison and the benchmark use. The benchmark adds the others.
pkg_check_modules(BOX2D REQUIRED IMPORTED_TARGET box2d)

# Without sanitizers: the C++ compiler's may not be the C compiler's.
add_library(peer_box2d_2 OBJECT engines/box2d_2.cpp)
set(warnings ${PAWL_WARNINGS})
list(FILTER warnings EXCLUDE REGEX "prototypes|old-style")
target_compile_options(peer_box2d_2 PRIVATE ${warnings} $<$<BOOL:${PAWL_WERROR}>:-Werror>)
set_target_properties(peer_box2d_2 PROPERTIES
  CXX_STANDARD 17 CXX_EXTENSIONS OFF POSITION_INDEPENDENT_CODE ON)
target_include_directories(peer_box2d_2 PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(peer_box2d_2 PRIVATE Pawl::sim PkgConfig::BOX2D)

add_library(peer_engines STATIC engines/pawl.c $<TARGET_OBJECTS:peer_box2d_2>)
pawl_configure_target(peer_engines)
target_link_libraries(peer_engines PUBLIC Pawl::sim PRIVATE PkgConfig::BOX2D)

pawl_add_tests(box2d_comparison FOLDERS comparison LIBRARIES peer_engines)
# The C compiler's sanitizer runtime, as for every other test.
set_target_properties(test_box2d_comparison PROPERTIES LINKER_LANGUAGE C)
