cmake_minimum_required(VERSION 3.22)
project(Pawl VERSION 0.1.0 LANGUAGES C
  DESCRIPTION "Deterministic lockstep netcode with fixed-point physics")

option(PAWL_BUILD_NETWORK "Build the protocol, client and server libraries" ON)
option(PAWL_BUILD_PROGRAMS "Build pawl-server, pawl-admin, pawl-client, pawl-bot and pawl-replay"
  ${PROJECT_IS_TOP_LEVEL})
option(PAWL_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(PAWL_BUILD_BENCHMARKS "Build the benchmarks, with the tests and the programs" OFF)
option(PAWL_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(PAWL_WERROR "Treat warnings as errors" OFF)

include(common/cmake/Targets.cmake)
include(common/cmake/Dependencies.cmake)
include(common/cmake/Games.cmake)

add_subdirectory(common)
if(PAWL_BUILD_NETWORK)
  add_subdirectory(proto)
  add_subdirectory(server)
  add_subdirectory(client)
endif()
if(PAWL_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
