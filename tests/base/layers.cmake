# cmake -DCHECKER=cmake/CheckIncludes.cmake -DSCRATCH=folder -P layers.cmake
# Runs the include check on a made-up folder `low`, which may use `base` but not `high`.
cmake_minimum_required(VERSION 3.25)

function(expect verdict include)
  file(REMOVE_RECURSE ${SCRATCH})
  file(MAKE_DIRECTORY ${SCRATCH}/base ${SCRATCH}/high)
  file(WRITE ${SCRATCH}/low/deep/file.cpp "#include <vector>\n${include}\n")
  execute_process(
    COMMAND ${CMAKE_COMMAND} -DFOLDER=${SCRATCH}/low -DALLOWED=low,base -P ${CHECKER}
    RESULT_VARIABLE status
    ERROR_VARIABLE message)
  file(REMOVE_RECURSE ${SCRATCH})
  if(status EQUAL 0)
    set(found accepted)
  elseif(message MATCHES "may include only")
    set(found refused)
  endif()
  if(NOT found STREQUAL verdict)
    message(SEND_ERROR "'${include}' should be ${verdict}.\n${message}")
  endif()
endfunction()

expect(accepted "#include \"base/text.hpp\"")
expect(accepted "#include <fmt/core.h>")
expect(refused "#include \"high/thing.hpp\"")
expect(refused "  #  include <high/thing.hpp>")
expect(refused "#include \"base/../high/thing.hpp\"")
