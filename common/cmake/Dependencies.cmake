# The system's libraries. Each is looked for only if a part that is being built needs it.

# libfixmath has no pkg-config file, and Debian names its archive liblibfixmath.a.
find_path(PAWL_FIXMATH_INCLUDE_DIR libfixmath/fix16.h REQUIRED)
find_library(PAWL_FIXMATH_LIBRARY NAMES libfixmath fixmath REQUIRED)
add_library(Pawl::fixmath UNKNOWN IMPORTED GLOBAL)
set_target_properties(Pawl::fixmath PROPERTIES
  IMPORTED_LOCATION ${PAWL_FIXMATH_LIBRARY}
  INTERFACE_INCLUDE_DIRECTORIES ${PAWL_FIXMATH_INCLUDE_DIR})

# xxHash is inlined from its header, which is several times faster than its library.
find_path(PAWL_XXHASH_INCLUDE_DIR xxhash.h REQUIRED)

if(PAWL_BUILD_NETWORK OR PAWL_BUILD_TESTS)
  find_package(PkgConfig REQUIRED)
endif()
if(PAWL_BUILD_NETWORK)
  pkg_check_modules(UV REQUIRED IMPORTED_TARGET libuv)
  pkg_search_module(MSGPACK REQUIRED IMPORTED_TARGET msgpack-c msgpack)
  pkg_check_modules(SODIUM REQUIRED IMPORTED_TARGET libsodium)
  pkg_check_modules(ZSTD REQUIRED IMPORTED_TARGET libzstd)
endif()
if(PAWL_BUILD_PROGRAMS)
  pkg_check_modules(CJSON REQUIRED IMPORTED_TARGET libcjson)
  pkg_check_modules(MICROHTTPD REQUIRED IMPORTED_TARGET libmicrohttpd)
  pkg_check_modules(INIH REQUIRED IMPORTED_TARGET inih)
  pkg_check_modules(CURL REQUIRED IMPORTED_TARGET libcurl>=7.68)
  pkg_check_modules(SDL REQUIRED IMPORTED_TARGET sdl2 SDL2_ttf SDL2_image)
endif()
if(PAWL_BUILD_TESTS)
  pkg_check_modules(CRITERION REQUIRED IMPORTED_TARGET criterion)
endif()
