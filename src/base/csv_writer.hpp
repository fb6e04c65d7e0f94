#pragma once

#include <initializer_list>
#include <span>
#include <string>
#include <string_view>

namespace closwright::base {

/// Builds a CSV file that a spreadsheet opens as it was meant. A cell that would run as a formula gets a
/// leading apostrophe, and a file with more than ASCII gets a byte-order mark.
class CsvWriter {
 public:
  void row(std::span<const std::string_view> cells);
  void row(std::initializer_list<std::string_view> cells) { row(std::span(cells.begin(), cells.size())); }

  [[nodiscard]] std::string finish() &&;

 private:
  std::string text_;
};

/// A cell without the apostrophe that CsvWriter puts before a formula.
std::string_view unguard_cell(std::string_view cell);

}  // namespace closwright::base
