#pragma once

#include <filesystem>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.hpp"
#include "base/finding.hpp"

namespace closwright::base {

struct Column {
  std::string_view name;  ///< In lower case, with underscores.
  bool required = true;
};

/// One record of a table. Cells are found by the position of their column in the caller's list.
struct Row {
  Location where;
  std::span<const Column> columns;
  std::vector<std::string> cells;  ///< Trimmed. Empty only for a column that is not required.
  bool decimal_comma = false;

  /// Reads a cell that holds a number or a quantity with `parser`, and gives a fault its file and line.
  template <class Parser>
  [[nodiscard]] auto parse(std::size_t column, const Parser& parser) const {
    return located(where, columns[column].name, [&] { return parser(numeric(column)); });
  }

  /// The cell with a decimal comma turned into a point, where the file's separator allows one.
  [[nodiscard]] std::string numeric(std::size_t column) const;
};

/// The one reader of CSV files, as spreadsheets save them: any encoding that `read_text` knows; commas,
/// semicolons or tabs; columns in any order and letter case; blank rows; title rows above the header.
/// Calls `visit` for each record. What it skips goes to `findings`; what it cannot read throws InputError.
void read_table(const std::filesystem::path& path, std::span<const Column> columns, Findings& findings,
                const std::function<void(const Row&)>& visit);

}  // namespace closwright::base
