#include "importer/writing.hpp"

#include <fmt/core.h>

#include "base/text.hpp"

namespace closwright::importer {

std::string yaml_string(std::string_view text) {
  std::string quoted = "\"";
  for (const char c : text) {
    if (c == '"' || c == '\\') quoted += '\\';
    quoted += c;
  }
  return quoted + '"';
}

std::string yaml_comment(std::string_view text, bool item) {
  constexpr std::size_t width = 110;
  const std::string safe = base::printable(text);
  std::string comment;
  std::string line = item ? "# -" : "#";
  bool has_word = false;
  for (const std::string_view word : base::split(safe, ' ')) {
    if (has_word && line.size() + 1 + word.size() > width) {
      comment += line + '\n';
      line = item ? "#  " : "#";
    }
    line += fmt::format(" {}", word);
    has_word = true;
  }
  return comment + line + '\n';
}

std::filesystem::path side_file(const std::filesystem::path& out, std::string_view name) {
  return out.parent_path() / fmt::format("{}-{}", out.stem().string(), name);
}

}  // namespace closwright::importer
