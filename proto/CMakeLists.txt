pawl_add_library(proto FOLDERS .
  PUBLIC Pawl::sim
  PRIVATE PkgConfig::MSGPACK PkgConfig::SODIUM PkgConfig::ZSTD PkgConfig::UV)
target_include_directories(pawl_proto SYSTEM PRIVATE ${PAWL_XXHASH_INCLUDE_DIR})
