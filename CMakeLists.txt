cmake_minimum_required(VERSION 3.25)
project(closwright VERSION 0.1.0 LANGUAGES CXX)

include(cmake/Toolchain.cmake)
include(cmake/Layers.cmake)
include(cmake/Embed.cmake)

find_package(CLI11 2 REQUIRED)
find_package(fmt 9 REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)
find_package(Threads REQUIRED)
find_package(yaml-cpp 0.7 REQUIRED)
find_library(CSV_LIBRARY csv REQUIRED)
find_library(XLSX_LIBRARY xlsxwriter REQUIRED)
find_library(ZIP_LIBRARY zip REQUIRED)
find_library(PUGIXML_LIBRARY pugixml REQUIRED)
find_library(NETTLE_LIBRARY nettle REQUIRED)
# Optional. Only the header is needed: the library is loaded when a launcher has started several ranks.
find_path(MPI_INCLUDE mpi.h PATH_SUFFIXES openmpi openmpi-${CMAKE_SYSTEM_PROCESSOR})
find_library(NLOPT_LIBRARY nlopt REQUIRED)
find_path(PROTOZERO_INCLUDE protozero/pbf_reader.hpp REQUIRED)

add_subdirectory(src)

option(BUILD_TESTING "Build the tests" ON)
if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()
