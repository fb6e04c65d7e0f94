#include "base/csv_writer.hpp"

#include <algorithm>

namespace closwright::base {
namespace {

/// Apostrophes are looked past, so that a name which really starts with '= survives the round trip.
bool needs_guard(std::string_view cell) {
  const std::size_t first = cell.find_first_not_of('\'');
  return first != std::string_view::npos &&
         std::string_view("=+-@\t\r").find(cell[first]) != std::string_view::npos;
}

bool needs_quotes(std::string_view cell) {
  return std::ranges::any_of(cell,
                             [](char c) { return c == ',' || c == ';' || c == '"' || (c >= 0 && c < ' '); });
}

}  // namespace

void CsvWriter::row(std::span<const std::string_view> cells) {
  for (const std::string_view& cell : cells) {
    if (&cell != cells.data()) text_ += ',';
    const bool quoted = needs_quotes(cell);
    if (quoted) text_ += '"';
    if (needs_guard(cell)) text_ += '\'';
    if (quoted) {
      for (const char c : cell) text_.append(c == '"' ? 2 : 1, c);
      text_ += '"';
    } else {
      text_ += cell;
    }
  }
  text_ += '\n';
}

std::string CsvWriter::finish() && {
  const bool ascii = std::ranges::all_of(text_, [](char c) { return static_cast<unsigned char>(c) < 0x80; });
  if (!ascii) text_.insert(0, "\xef\xbb\xbf");
  return std::move(text_);
}

std::string_view unguard_cell(std::string_view cell) {
  return cell.starts_with('\'') && needs_guard(cell) ? cell.substr(1) : cell;
}

}  // namespace closwright::base
