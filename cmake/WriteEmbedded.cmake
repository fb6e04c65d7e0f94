# Writes the source file that closwright_embed (Embed.cmake) compiles.
cmake_minimum_required(VERSION 3.25)

string(REPLACE "|" ";" files "${FILES}")
set(entries "")
foreach(path IN LISTS files)
  get_filename_component(name ${path} NAME)
  file(SIZE ${path} size)
  file(READ ${path} hex HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" escaped "${hex}")
  string(APPEND entries "      {\"${name}\", {\"${escaped}\", ${size}}},\n")
endforeach()

string(REGEX MATCH "^(.*)::(.*)$" unused ${FUNCTION})
file(WRITE ${OUTPUT} "#include \"base/embedded.hpp\"
namespace closwright::${CMAKE_MATCH_1} {
std::span<const base::EmbeddedFile> ${CMAKE_MATCH_2}() {
  static constexpr base::EmbeddedFile files[] = {
${entries}  };
  return files;
}
}
")
