pawl_add_library(proto FOLDERS .
  PUBLIC Pawl::sim
  PRIVATE PkgConfig::MSGPACK PkgConfig::SODIUM PkgConfig::ZSTD PkgConfig::UV)
