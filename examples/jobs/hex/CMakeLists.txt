cmake_minimum_required(VERSION 3.18)
project(hex C)

add_library(hex src/hex.c src/checksum.c)
target_include_directories(hex PRIVATE include)
install(TARGETS hex EXPORT hex-config)
install(EXPORT hex-config DESTINATION lib/cmake/hex)
