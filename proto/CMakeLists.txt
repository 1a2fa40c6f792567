pawl_add_library(proto FOLDERS access address channel codec content loop message packet replay report timeline
  PUBLIC Pawl::sim
  PRIVATE PkgConfig::MSGPACK PkgConfig::SODIUM PkgConfig::ZSTD PkgConfig::UV)
target_include_directories(pawl_proto SYSTEM PRIVATE ${PAWL_XXHASH_INCLUDE_DIR})

if(PAWL_BUILD_PROGRAMS)
  pawl_add_library(match_cli FOLDERS cli PUBLIC Pawl::proto Pawl::cli)
endif()
