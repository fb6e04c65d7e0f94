# RapidJSON 1.1.0 assigns to a const member, which newer compilers refuse even if nothing calls it.
# The sources that use its documents get a copy of its headers without that assignment.
block()
  set(copy ${PROJECT_BINARY_DIR}/mended)
  file(COPY ${RAPIDJSON_INCLUDE}/rapidjson DESTINATION ${copy} PATTERN document.h EXCLUDE)
  file(READ ${RAPIDJSON_INCLUDE}/rapidjson/document.h text)
  string(REPLACE "{ s = rhs.s; length = rhs.length; }" "= delete;" text "${text}")
  file(CONFIGURE OUTPUT ${copy}/rapidjson/document.h CONTENT "@text@" @ONLY)
  set_source_files_properties(monitor/wire.cpp monitor/prometheus/api.cpp monitor/collect/gnmi_messages.cpp
                              PROPERTIES COMPILE_OPTIONS "-isystem;${copy}")
endblock()
