# dtl 1.20 assigns to a member in a const function, which newer compilers refuse even if nothing calls it.
# The one source that uses dtl gets a copy of its headers without that const.
find_path(DTL_INCLUDE dtl/dtl.hpp REQUIRED)
block()
  set(copy ${PROJECT_BINARY_DIR}/mended)
  file(COPY ${DTL_INCLUDE}/dtl DESTINATION ${copy} PATTERN Diff.hpp EXCLUDE)
  file(READ ${DTL_INCLUDE}/dtl/Diff.hpp text)
  string(REPLACE "enableTrivial () const" "enableTrivial ()" text "${text}")
  file(CONFIGURE OUTPUT ${copy}/dtl/Diff.hpp CONTENT "@text@" @ONLY)
  set_source_files_properties(config/change/diff.cpp PROPERTIES COMPILE_OPTIONS "-isystem;${copy}")
endblock()
