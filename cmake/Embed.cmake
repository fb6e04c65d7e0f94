# closwright_embed(TARGET FUNCTION FILE...)
#
# Compiles files into TARGET and defines `std::span<const base::EmbeddedFile> closwright::FUNCTION()`.
function(closwright_embed target function)
  string(MAKE_C_IDENTIFIER ${function} stem)
  set(output ${CMAKE_CURRENT_BINARY_DIR}/${stem}.cpp)
  set(writer ${PROJECT_SOURCE_DIR}/cmake/WriteEmbedded.cmake)
  string(JOIN "|" files ${ARGN})
  add_custom_command(
    OUTPUT ${output}
    COMMAND ${CMAKE_COMMAND} -DOUTPUT=${output} -DFUNCTION=${function} -DFILES=${files} -P ${writer}
    DEPENDS ${ARGN} ${writer}
    COMMENT "Embedding ${function}"
    VERBATIM)
  target_sources(${target} PRIVATE ${output})
endfunction()
