# ./dev cross builds these files with the Makefile beside them. This target is for the linters.
pawl_sources(sources .)
add_library(cross_scenes OBJECT ${sources})
pawl_configure_target(cross_scenes)
target_link_libraries(cross_scenes PRIVATE Pawl::games)
