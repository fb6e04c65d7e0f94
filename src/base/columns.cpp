#include "base/columns.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace closwright::base {

std::string columns(const std::vector<std::vector<std::string>>& rows, std::string_view sides) {
  const auto width_of = [](const std::string& cell) {
    return static_cast<std::size_t>(
        std::ranges::count_if(cell, [](char c) { return (static_cast<unsigned char>(c) & 0xc0U) != 0x80; }));
  };
  std::vector<std::size_t> widths(sides.size());
  for (const auto& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i)
      widths.at(i) = std::max(widths.at(i), width_of(printable(row[i])));
  }
  std::string text;
  for (const auto& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) {
      const std::string cell = printable(row[i]);
      const std::string room(widths[i] - width_of(cell), ' ');
      text += i == 0 ? "" : "  ";
      text += sides[i] == '<' ? cell + room : room + cell;
    }
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  return text;
}

}  // namespace closwright::base
