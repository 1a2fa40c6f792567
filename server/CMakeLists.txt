pawl_add_library(server FOLDERS core room host
  PUBLIC Pawl::proto
  PRIVATE PkgConfig::UV)

if(PAWL_BUILD_PROGRAMS)
  find_package(Threads REQUIRED)
  pawl_add_program(pawl-server FOLDERS program LIBRARIES Pawl::server Pawl::match_cli Threads::Threads)
  pawl_add_program(pawl-keys FOLDERS keys LIBRARIES Pawl::match_cli)
endif()
