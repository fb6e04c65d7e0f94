#include "study/cache.hpp"

#include <algorithm>
#include <array>
#include <fstream>

#include "description/trace.hpp"
#include "study/digest.hpp"

namespace closwright::study {
namespace {

namespace fs = std::filesystem;

/// A Chakra trace is named by a prefix or a folder, so every trace file there counts.
void add_trace_files(const fs::path& place, std::vector<fs::path>& files) {
  std::error_code fault;
  const fs::path folder = fs::is_directory(place, fault) ? place : place.parent_path();
  for (fs::directory_iterator entry(folder.empty() ? "." : folder, fault);
       !fault && entry != fs::directory_iterator(); entry.increment(fault)) {
    if (entry->path().extension() == ".et") files.push_back(entry->path());
  }
}

std::vector<fs::path> side_files(const description::Description& description) {
  std::vector<fs::path> files(description.files.begin() + 1, description.files.end());
  for (const description::Job& job : description.jobs) {
    if (const auto* trace = std::get_if<description::Trace>(&job.work)) add_trace_files(trace->path, files);
  }
  std::ranges::sort(files);
  return files;
}

std::string checksum(const std::string& key, const std::string& line) {
  return digest(std::array{key, line});
}

}  // namespace

std::optional<std::string> Cache::key(const Run& run, const std::string& text,
                                      const description::Description& description) {
  if (folder_.empty()) return std::nullopt;
  static const std::optional<std::string> program = file_digest("/proc/self/exe");
  if (!program) return std::nullopt;
  const std::string_view task =
      run.plan_only ? "plan" : simulation::engine_names.at(static_cast<std::size_t>(run.engine));
  std::vector<std::string> parts{*program, std::string(task), run.file.string(), text, digest(run.overrides)};
  if (run.engine_only) parts[1] += " engine";
  if (run.port_loads) parts[1] += " loads";
  for (const fs::path& path : side_files(description)) {
    const std::optional<std::string> content = digest_of(path);
    if (!content) return std::nullopt;
    parts.insert(parts.end(), {path.string(), *content});
  }
  return digest(parts);
}

std::optional<std::string> Cache::digest_of(const fs::path& path) {
  std::error_code ignored;
  const fs::file_time_type changed = fs::last_write_time(path, ignored);
  const std::uintmax_t size = fs::file_size(path, ignored);
  const std::scoped_lock lock(reading_);
  Known& known = known_[path];
  if (!known.digest || known.changed != changed || known.size != size)
    known = {changed, size, file_digest(path)};
  return known.digest;
}

std::optional<std::string> Cache::find(const std::string& key) const {
  std::ifstream file(folder_ / (key + ".run"), std::ios::binary);
  std::string sum;
  std::string line;
  if (!std::getline(file, sum) || !std::getline(file, line) || sum != checksum(key, line))
    return std::nullopt;
  return line;
}

bool Cache::keep(const std::string& key, const std::string& line) {
  const std::scoped_lock lock(writing_);
  try {
    base::write_files({{folder_ / (key + ".run"), checksum(key, line) + "\n" + line + "\n"}});
  } catch (const base::InputError&) {
    return false;
  }
  return true;
}

}  // namespace closwright::study
