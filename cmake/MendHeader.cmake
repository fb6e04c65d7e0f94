# closwright_mend_header(INCLUDE folder HEADER library/name FROM text TO text SOURCES file...)
#
# Gives those sources a copy of the library's headers, with one text replaced in one of them.
function(closwright_mend_header)
  cmake_parse_arguments(PARSE_ARGV 0 ARG "" "INCLUDE;HEADER;FROM;TO" "SOURCES")
  cmake_path(GET ARG_HEADER PARENT_PATH library)
  cmake_path(GET ARG_HEADER FILENAME name)
  set(copy ${PROJECT_BINARY_DIR}/mended)
  file(COPY ${ARG_INCLUDE}/${library} DESTINATION ${copy} PATTERN ${name} EXCLUDE)
  file(READ ${ARG_INCLUDE}/${ARG_HEADER} text)
  string(REPLACE "${ARG_FROM}" "${ARG_TO}" text "${text}")
  file(CONFIGURE OUTPUT ${copy}/${ARG_HEADER} CONTENT "@text@" @ONLY)
  set_source_files_properties(${ARG_SOURCES} PROPERTIES COMPILE_OPTIONS "-isystem;${copy}")
endfunction()
