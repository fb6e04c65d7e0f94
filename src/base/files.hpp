#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "base/limits.hpp"

namespace closwright::base {

/// The one way to read a text file: any encoding that `decode_text` knows, at most `most` bytes.
std::string read_text(const std::filesystem::path& path, Bytes most = limits::data_file);

struct OutputFile {
  std::filesystem::path path;
  std::string content;
};

enum class Existing : std::uint8_t { replace, refuse };

/// Writes every file under a temporary name, and gives them their own names only when all are on disk, so
/// none is ever half-written. Missing folders are made. Throws InputError if one cannot be written.
void write_files(const std::vector<OutputFile>& files, Existing existing = Existing::replace);

/// Throws now the InputError that writing `path` would throw after a long run.
void check_writable(const std::filesystem::path& path);

}  // namespace closwright::base
