pawl_add_library(client FOLDERS api session local playback view link
  PUBLIC Pawl::proto
  PRIVATE PkgConfig::UV m)

if(PAWL_BUILD_PROGRAMS)
  pawl_add_library(client_options FOLDERS options PUBLIC Pawl::client Pawl::match_cli)
  pawl_add_library(window FOLDERS window PUBLIC Pawl::sim PkgConfig::SDL
    PRIVATE Pawl::cli)
  pawl_add_program(pawl-client FOLDERS program lab LIBRARIES Pawl::client_options Pawl::window
    PkgConfig::UV)
  pawl_add_program(pawl-replay FOLDERS replay LIBRARIES Pawl::proto Pawl::cli PkgConfig::UV m)
  pawl_add_program(pawl-bot FOLDERS bot LIBRARIES Pawl::client_options PkgConfig::UV m)
endif()
