cmake_minimum_required(VERSION 3.18)
project(verify-hex C)
enable_testing()

option(SEA_ENABLE_FUZZ "Build a fuzzer for each job that has one" OFF)
set(SEAHORN_ROOT /usr CACHE PATH "Where SeaHorn is installed")
set(HEX_ROOT ${CMAKE_SOURCE_DIR}/hex)
if(SEA_ENABLE_FUZZ)
  find_package(hex REQUIRED)
endif()

add_subdirectory(seahorn)
