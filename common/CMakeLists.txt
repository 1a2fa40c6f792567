pawl_add_library(sim FOLDERS base math time input physics sim PUBLIC Pawl::fixmath m)
target_include_directories(pawl_sim SYSTEM PRIVATE ${PAWL_XXHASH_INCLUDE_DIR})

# Only files named *_avx2.c may use AVX2, and their callers ask the processor first.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  file(GLOB_RECURSE avx2_sources CONFIGURE_DEPENDS *_avx2.c)
  set_source_files_properties(${avx2_sources} PROPERTIES COMPILE_OPTIONS -mavx2)
endif()

if(PAWL_BUILD_PROGRAMS OR PAWL_BUILD_TESTS)
  pawl_add_library(games FOLDERS games PUBLIC Pawl::sim PRIVATE m)
endif()
if(PAWL_BUILD_PROGRAMS)
  pawl_add_library(cli FOLDERS cli
    PUBLIC Pawl::games PkgConfig::CJSON
    PRIVATE PkgConfig::UV)
endif()
