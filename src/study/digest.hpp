#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>

namespace closwright::study {

/// SHA-256, in hexadecimal, of the parts, each after its length: moving a border between two changes it.
std::string digest(std::span<const std::string> parts);

/// As sha256sum gives it for a file with this text.
std::string text_digest(std::string_view text);

/// SHA-256 of a file's bytes; nothing if it is no plain file or cannot be read.
std::optional<std::string> file_digest(const std::filesystem::path& path);

}  // namespace closwright::study
