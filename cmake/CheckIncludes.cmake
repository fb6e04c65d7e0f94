# cmake -DFOLDER=src/x -DALLOWED=x,base -P CheckIncludes.cmake
# Fails if a file in FOLDER includes a header of a sibling folder that ALLOWED does not list.
cmake_minimum_required(VERSION 3.25)

string(REPLACE "," ";" allowed "${ALLOWED}")
file(GLOB_RECURSE files ${FOLDER}/*.cpp ${FOLDER}/*.hpp)
foreach(path IN LISTS files)
  file(STRINGS ${path} includes REGEX "^[ \t]*#[ \t]*include")
  foreach(line IN LISTS includes)
    if(line MATCHES "[\"<]([^/\">]+)/")
      set(used ${CMAKE_MATCH_1})
      if(line MATCHES "\\.\\./" OR (IS_DIRECTORY ${FOLDER}/../${used} AND NOT used IN_LIST allowed))
        message(FATAL_ERROR "${path}: ${line}\nThis folder may include only: ${ALLOWED}. See src/CMakeLists.txt.")
      endif()
    endif()
  endforeach()
endforeach()
