pawl_add_library(server FOLDERS core room host
  PUBLIC Pawl::proto
  PRIVATE PkgConfig::UV)
