pawl_add_library(client FOLDERS api session view link
  PUBLIC Pawl::proto
  PRIVATE PkgConfig::UV m)
