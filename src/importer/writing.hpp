#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "base/files.hpp"
#include "base/finding.hpp"

/// What every importer needs to write a description.
namespace closwright::importer {

/// Printable text as a YAML string.
std::string yaml_string(std::string_view text);

/// Any text as comment lines. With `item`, it is one entry of a list.
std::string yaml_comment(std::string_view text, bool item = false);

/// The path of a side file: for out/c.yaml and "cables.csv", out/c-cables.csv.
std::filesystem::path side_file(const std::filesystem::path& out, std::string_view name);

/// The comment at the top of a description: where it comes from, and what is not carried over.
std::string heading(std::string_view what, const std::vector<std::filesystem::path>& sources,
                    const base::Findings& findings);

void refuse_overwriting(const std::vector<std::filesystem::path>& sources,
                        const std::vector<base::OutputFile>& files);

}  // namespace closwright::importer
