#include <algorithm>

#include "base/text.hpp"
#include "formats/observed/host/fields.hpp"
#include "formats/observed/host/gpu_topology.hpp"
#include "formats/observed/host/readers.hpp"

namespace closwright::formats::host {
namespace {

bool is_gpu(std::string_view word) { return word.starts_with("GPU") && index_of(word.substr(3)); }

bool is_way(std::string_view word) {
  return word == "X" || word == "SYS" || word == "NODE" || word == "PHB" || word == "PXB" || word == "PIX" ||
         word == "SOC" || word == "C2C" || (word.starts_with("NV") && index_of(word.substr(2)));
}

/// A file keeps the codes that underline the header, often without their escape character.
Words header_words(std::string_view text) {
  Words words = words_of(text);
  if (!words.empty() && words[0].ends_with("[4mGPU0")) words[0] = "GPU0";
  return words;
}

bool is_header(const Line& line) {
  if (!has(line.text, "GPU0")) return false;
  const Words words = header_words(line.text);
  return words.size() > 1 && words[0] == "GPU0" && !is_way(words[1]) &&
         (words[1] == "GPU1" || has(line.text, "Affinity"));
}

bool recognises(const Capture& capture) {
  const auto header = std::ranges::find_if(capture.lines, is_header);
  return std::any_of(header, capture.lines.end(), [](const Line& line) {
    const Words words = words_of(line.text);
    return words.size() > 1 && words[0] == "GPU0" && words[1] == "X";
  });
}

/// The columns of the matrix, which end where the affinities begin.
Words columns_of(std::string_view header) {
  Words words = header_words(header);
  words.erase(std::ranges::find(words, "CPU"), words.end());
  return words;
}

bool read_row(const Words& words, const Words& columns, GpuTopology& topology) {
  if (columns.empty() || words.size() <= columns.size()) return false;
  const std::span<const std::string_view> ways = std::span(words).subspan(1, columns.size());
  if (!std::ranges::all_of(ways, is_way)) return false;
  if (!is_gpu(words[0])) return true;
  GpuTopology::Device& gpu = topology.gpus.emplace_back();
  gpu.name = words[0];
  if (const std::size_t numa = columns.size() + 2; numa < words.size()) gpu.numa = index_of(words[numa]);
  std::vector<std::string>& to_gpus = topology.to_gpus.emplace_back();
  std::vector<std::string>& to_nics = topology.to_nics.emplace_back();
  for (std::size_t i = 0; i < ways.size(); ++i)
    (is_gpu(columns[i]) ? to_gpus : to_nics).emplace_back(ways[i]);
  return true;
}

bool read_legend(std::string_view text, GpuTopology& topology) {
  const auto [key, value] = field_of(text);
  const auto nic = std::ranges::find(topology.nics, key, &GpuTopology::Device::name);
  if (nic != topology.nics.end() && !value.empty()) {
    nic->name = value;
    return true;
  }
  const Words words = words_of(text);
  return key.ends_with("Legend") || (words.size() > 2 && words[1] == "=");
}

void read(const Capture& capture, Observation& observation) {
  auto topology = std::make_shared<GpuTopology>();
  Words columns;
  int headers = 0;
  for (const Line& line : capture.lines) {
    if (is_blank(line.text)) continue;
    if (is_header(line) && ++headers == 1) {
      columns = columns_of(line.text);
      for (const std::string_view column : columns) {
        if (!is_gpu(column)) topology->nics.push_back({std::string(column)});
      }
    } else if (headers != 1 ||
               (!read_row(words_of(line.text), columns, *topology) && !read_legend(line.text, *topology))) {
      observation.skip(line);
    }
  }
  observation.figures = {{"gpus", topology->gpus.size()}, {"nics", topology->nics.size()}};
  observation.content = std::move(topology);
}

}  // namespace

Reader gpu_topology_reader() { return {"nvidia-smi-topo", recognises, read}; }

}  // namespace closwright::formats::host
