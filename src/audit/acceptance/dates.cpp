#include <ctime>
#include <filesystem>

#include "audit/acceptance/evidence.hpp"
#include "base/files.hpp"
#include "formats/observed/terminal.hpp"

namespace closwright::audit::acceptance {
namespace {

std::optional<std::int64_t> parse(std::string_view text, const char* form) {
  const std::string own(text);
  std::tm fields{};
  if (strptime(own.c_str(), form, &fields) == nullptr) return std::nullopt;
  const std::int64_t offset = fields.tm_gmtoff;
  return timegm(&fields) - offset;
}

/// ibnetdiscover prints local time and no zone.
std::optional<std::int64_t> date_in(std::string_view line) {
  if (const auto date = parse(line, "# Topology file: generated on %a %b %d %T %Y")) return date;
  // ibdiagnet: 2025-03-31 23:43:18 UTC +0000, after a heading or in a cell.
  if (!line.starts_with("# Running timestamp") && !line.starts_with("\"IBDIAGNET")) return std::nullopt;
  for (std::size_t at = line.find("20"); at != std::string_view::npos; at = line.find("20", at + 1)) {
    if (const auto date = parse(line.substr(at), "%Y-%m-%d %T %Z %z")) return date;
  }
  return std::nullopt;
}

}  // namespace

std::optional<At<std::int64_t>> date_of(const base::Location& sweep) {
  constexpr int heading_lines = 12;
  if (std::error_code ignored; !std::filesystem::is_regular_file(sweep.file, ignored)) return std::nullopt;
  const std::string text = base::read_text(sweep.file);
  for (const formats::Line& line : formats::lines_of(text)) {
    if (line.number < sweep.line) continue;
    if (line.number > sweep.line + heading_lines) break;
    if (const auto date = date_in(line.text)) return At<std::int64_t>{*date, {sweep.file, line.number}};
  }
  return std::nullopt;
}

}  // namespace closwright::audit::acceptance
