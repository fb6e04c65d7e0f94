#pragma once

#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.hpp"
#include "base/finding.hpp"

/// What operators collect from a running cluster: outputs of commands, configs and sheets.
namespace closwright::formats {

struct Line {
  std::string_view text;
  int number = 0;
};

/// The output of one command, without colour codes, pager marks and prompts. A file may hold several.
struct Capture {
  std::filesystem::path path;
  std::string device;   ///< From a prompt, or else empty.
  std::string command;  ///< The same.
  std::span<const Line> lines;

  [[nodiscard]] base::Location at(const Line& line) const { return {path.string(), line.number}; }

  /// The lines as one text, for a parser of JSON or XML.
  [[nodiscard]] std::string text() const;
};

/// The base of each kind's own records.
struct Content {
  Content() = default;
  Content(const Content&) = default;
  Content(Content&&) = default;
  Content& operator=(const Content&) = default;
  Content& operator=(Content&&) = default;
  virtual ~Content() = default;
};

struct Observation {
  struct Unread {
    int line = 0;
    std::string text;
  };

  std::string kind;
  base::Location where;
  /// The switch or server that it was taken on: by its content, or else its prompt. Otherwise empty, and
  /// `where` may still tell, by the name of the file or of its folder.
  std::string device;
  std::vector<std::pair<std::string, double>> figures;  ///< For `inspect`, by their JSON fields.
  std::vector<Unread> unread;                           ///< The lines that were not understood.
  base::Findings findings;                              ///< What the reader doubts.
  std::shared_ptr<const Content> content;

  void skip(const Line& line) { unread.push_back({line.number, std::string(line.text)}); }

  template <class T>
  [[nodiscard]] const T* as() const {
    return dynamic_cast<const T*>(content.get());
  }
};

/// One kind of text. To add one, write its file and add a line to readers.cpp.
struct Reader {
  std::string_view kind;

  /// By content alone, and quickly.
  bool (*recognises)(const Capture&) = nullptr;

  /// Gets an observation with `kind`, `where` and `device` set. Throws InputError for what cannot be used at
  /// all.
  void (*read)(const Capture&, Observation&) = nullptr;
};

std::span<const Reader> readers();

struct Observations {
  std::vector<Observation> all;                ///< In the order of the paths, a folder's files by name.
  std::vector<std::filesystem::path> unknown;  ///< Files of no known kind.
};

/// Reads files, and folders whole.
Observations observe(std::span<const std::filesystem::path> paths);

}  // namespace closwright::formats
