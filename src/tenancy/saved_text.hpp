#pragma once

#include <string>

namespace closwright::tenancy {

/// A file's text as UTF-8 with its own line ends, and what it takes to save it as it was.
struct SavedText {
  /// Throws InputError, naming `file`, for bytes that are not text.
  SavedText(const std::string& saved, std::string file);

  /// Throws InputError if `text` now holds a character that the file's encoding lacks.
  [[nodiscard]] std::string bytes() const;

  std::string text;
  std::string name;

 private:
  const char* encoding_ = nullptr;
  bool marked_ = false;
  bool lone_returns_ = false;  ///< Its lines end in \r alone, for which `text` has \n.
};

}  // namespace closwright::tenancy
