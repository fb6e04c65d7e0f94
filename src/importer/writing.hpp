#pragma once

#include <filesystem>
#include <string>
#include <string_view>

/// What every importer needs to write a description.
namespace closwright::importer {

/// Printable text as a YAML string.
std::string yaml_string(std::string_view text);

/// Any text as comment lines. With `item`, it is one entry of a list.
std::string yaml_comment(std::string_view text, bool item = false);

/// The path of a side file: for out/c.yaml and "cables.csv", out/c-cables.csv.
std::filesystem::path side_file(const std::filesystem::path& out, std::string_view name);

}  // namespace closwright::importer
