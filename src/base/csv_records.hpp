#pragma once

#include <csv.h>

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "base/csv_writer.hpp"
#include "base/text.hpp"

namespace closwright::base {

/// Splits text into records with libcsv, a line at a time so that each record knows its line. The text must
/// end with a line end.
class CsvRecords {
 public:
  CsvRecords(std::string_view text, char separator, int first_line) : rest_(text), next_line_(first_line) {
    csv_init(&parser_, CSV_REPALL_NL);
    csv_set_delim(&parser_, static_cast<unsigned char>(separator));
    csv_set_space_func(&parser_, [](unsigned char c) { return c == ' ' ? 1 : 0; });
  }
  CsvRecords(const CsvRecords&) = delete;
  CsvRecords& operator=(const CsvRecords&) = delete;
  ~CsvRecords() { csv_free(&parser_); }

  /// Reads the next record. False at the end of the text, or where a quote is never closed.
  bool next() {
    cells.clear();
    line = next_line_;
    complete_ = false;
    while (!complete_ && !rest_.empty()) {
      const std::size_t length = rest_.find('\n') + 1;
      csv_parse(&parser_, rest_.data(), length, on_cell, on_record, this);
      rest_.remove_prefix(length);
      ++next_line_;
    }
    return complete_;
  }

  [[nodiscard]] bool unclosed() const { return !complete_ && next_line_ > line; }
  [[nodiscard]] bool blank() const { return std::ranges::all_of(cells, &std::string::empty); }

  std::vector<std::string> cells;
  int line = 0;

 private:
  static void on_cell(void* bytes, std::size_t size, void* self) {
    const std::string_view cell = size == 0 ? "" : std::string_view(static_cast<const char*>(bytes), size);
    static_cast<CsvRecords*>(self)->cells.emplace_back(unguard_cell(trim(cell)));
  }
  static void on_record(int /*terminator*/, void* self) { static_cast<CsvRecords*>(self)->complete_ = true; }

  csv_parser parser_{};
  std::string_view rest_;
  int next_line_;
  bool complete_ = false;
};

}  // namespace closwright::base
