#include "formats/observed/host/perftest.hpp"

#include <algorithm>
#include <utility>

#include "base/limits.hpp"
#include "base/text.hpp"
#include "formats/observed/host/fields.hpp"
#include "formats/observed/host/readers.hpp"

namespace closwright::formats {

std::optional<double> PerftestRun::best_gbps() const {
  std::optional<double> best;
  for (const Row& row : rows) best = std::max(best, row.gbps);
  return best && bidirectional ? *best / 2 : best;
}

namespace host {
namespace {

bool is_heading(std::string_view text) {
  text = base::trim(text);
  const bool verb = text.starts_with("RDMA_") || text.starts_with("Send") || text.starts_with("Atomic");
  return verb && (text.ends_with("BW Test") || text.ends_with("Latency Test"));
}

bool is_header(std::string_view text) { return has(text, "#bytes") && has(text, "#iterations"); }

bool recognises(const Capture& capture) {
  return std::ranges::any_of(capture.lines,
                             [](const Line& line) { return is_header(line.text) || is_heading(line.text); });
}

bool is_program(std::string_view word) {
  word = word.substr(word.rfind('/') + 1);
  return word.starts_with("ib_") && (word.ends_with("_bw") || word.ends_with("_lat"));
}

bool takes_value(std::string_view option, std::string_view next) {
  if (option.size() == 2) return has("cdDfiIlLmMnopqQrsStTuwxy", option.substr(1));
  if (!option.starts_with("--") || has(option, "=")) return false;
  return number_of(next) || option == "--ib-dev" || option == "--connection" ||
         option == "--bind_source_ip" || option == "--output" || option == "--rate_units";
}

/// Takes the server from a command such as "ssh h1 ib_write_bw -d mlx5_0 h2". False for any other text.
bool read_command(std::string_view text, PerftestRun& run) {
  const Words words = words_of(text);
  auto word = std::ranges::find_if(words, is_program);
  if (word == words.end()) return false;
  if (const auto ssh = std::find(words.begin(), word, "ssh"); word - ssh == 2) {
    run.local.host = ssh[1].substr(ssh[1].find('@') + 1);
  }
  for (++word; word != words.end() && word->find_first_of("|>&;#") == std::string_view::npos; ++word) {
    if (word->starts_with("--use_cuda") || word->starts_with("--use_rocm")) run.gpu_memory = true;
    if (*word == "-b" || *word == "--bidirectional") run.bidirectional = true;
    const std::string_view next = word + 1 == words.end() ? "" : word[1];
    if (!word->starts_with('-')) {
      run.remote.host = *word;
    } else if (!next.empty() && takes_value(*word, next)) {
      if (*word == "-d" || *word == "--ib-dev") run.local.device = next;
      ++word;
    }
  }
  return true;
}

/// Its sixteen bytes are printed in decimal.
std::optional<base::Ipv4> address_of(std::string_view gid) {
  const Words bytes = base::split(gid, ':');
  if (bytes.size() != 16 || bytes[10] != "255" || bytes[11] != "255") return std::nullopt;
  base::Ipv4 address = 0;
  for (std::size_t i = 12; i < bytes.size(); ++i) {
    const std::optional<int> byte = index_of(bytes[i]);
    if (!byte || *byte > 255) return std::nullopt;
    address = (address << 8U) | static_cast<base::Ipv4>(*byte);
  }
  return address;
}

/// The first word after "key :", where a line may hold two such fields.
std::string_view setting(std::string_view text, std::string_view key) {
  const Words words = words_of(field_of(after(text, key)).value);
  return words.empty() ? "" : words[0];
}

class RunReader {
 public:
  RunReader(const Capture& capture, std::string host) : host_(std::move(host)) {
    next_.local.host = host_;
    read_command(capture.command, next_);
  }

  bool read(const Line& line) {
    const std::string_view text = base::trim(line.text);
    if (is_heading(text)) {
      read_heading(text, begin(line));
    } else if (is_header(text)) {
      if (runs.empty() || (pending_ && !runs.back().rows.empty()) || runs.back().verb.empty()) begin(line);
      read_header(text);
    } else if (has(text, "ib_") && read_command(text, next_)) {
      pending_ = true;
    } else if (has(text, "CUDA") || has(text, "cuMemAlloc") || has(text, "GPU buffer")) {
      (runs.empty() || !runs.back().rows.empty() ? next_ : runs.back()).gpu_memory = true;
    } else {
      return has(text, "Waiting for client") || has(text, "Conflicting CPU frequency") ||
             (!runs.empty() && (read_row(words_of(text)) || read_setting(text, runs.back())));
    }
    return true;
  }

  std::vector<PerftestRun> runs;

 private:
  PerftestRun& begin(const Line& line) {
    next_.line = line.number;
    runs.push_back(std::exchange(next_, {.local = {host_}}));
    pending_ = false;
    column_ = 0;
    return runs.back();
  }

  static void read_heading(std::string_view text, PerftestRun& run) {
    run.verb = base::lower(text.substr(0, text.find(' ')));
    if (run.verb.starts_with("rdma_")) run.verb.erase(0, 5);
    run.verb = run.verb.substr(0, run.verb.find('_'));
    run.bidirectional = has(text, "Bidirectional");
  }

  void read_header(std::string_view text) {
    constexpr double gbps_per_mib_s = 8.0 * 1024 * 1024 / 1e9;  // Its "MB/sec" are MiB too.
    bandwidth_ = has(text, "BW ");
    scale_ = has(text, "Gb/sec") ? 1 : gbps_per_mib_s;
    const Words names = words_of(text);
    auto name = std::ranges::find(names, "t_typical[usec]");
    if (name == names.end()) name = std::ranges::find(names, "t_avg[usec]");
    column_ = bandwidth_ ? 3 : name - names.begin();
  }

  bool read_row(const Words& words) {
    if (column_ == 0 || words.size() <= column_) return false;
    const std::optional<std::uint64_t> size = count_of(words[0]);
    const std::optional<double> value = number_of(words[column_]);
    if (!size || !value || *value < 0 || std::cmp_greater(*size, base::limits::size)) return false;
    PerftestRun::Row& row = runs.back().rows.emplace_back();
    row.size = static_cast<base::Bytes>(*size);
    (bandwidth_ ? row.gbps : row.latency_us) = bandwidth_ ? *value * scale_ : *value;
    return true;
  }

  bool read_setting(std::string_view text, PerftestRun& run) {
    const auto [key, value] = field_of(text);
    if (key == "local address" || key == "remote address") {
      remote_ = key == "remote address";
      const Words words = words_of(after(value, "LID"));
      if (!words.empty()) (remote_ ? run.remote : run.local).lid = index_of(words[0]).value_or(0);
    }
    if (key == "GID") (remote_ ? run.remote : run.local).address = address_of(value);
    if (key == "Dual-port") run.local.device = setting(text, "Device");
    if (key == "Number of qps") run.queue_pairs = index_of(setting(text, "qps")).value_or(1);
    if (key == "Mtu") run.mtu = index_of(value.substr(0, value.find_first_of("[B")));
    if (key == "Link type") run.link_layer = value;
    if (key == "GID index" || key == "Gid index") run.gid_index = index_of(value);
    return !key.empty() && column_ == 0 && !has(text, "ail") && !has(text, "Couldn't") && !has(text, "rror");
  }

  std::string host_;
  PerftestRun next_;  ///< What is known before a run's heading.
  bool pending_ = false;
  bool remote_ = false;  ///< Whose GID comes next.
  bool bandwidth_ = false;
  double scale_ = 1;
  std::size_t column_ = 0;  ///< Of the figure in a row; 0 before the table.
};

void read(const Capture& capture, Observation& observation) {
  RunReader reader(capture, observation.device);
  for (const Line& line : capture.lines) {
    if (!is_blank(line.text) && !reader.read(line)) observation.skip(line);
  }
  auto content = std::make_shared<Perftest>();
  content->runs = std::move(reader.runs);
  std::size_t rows = 0;
  std::optional<double> best;
  std::optional<double> latency;
  for (const PerftestRun& run : content->runs) {
    rows += run.rows.size();
    best = std::max(best, run.best_gbps());
    for (const PerftestRun::Row& row : run.rows) {
      if (row.latency_us && (!latency || row.latency_us < latency)) latency = row.latency_us;
    }
  }
  observation.figures = {{"runs", content->runs.size()}, {"rows", rows}};
  if (best) observation.figures.emplace_back("peak_gbps", *best);
  if (latency) observation.figures.emplace_back("least_latency_us", *latency);
  observation.content = std::move(content);
}

}  // namespace

Reader perftest_reader() { return {"perftest", recognises, read}; }

}  // namespace host
}  // namespace closwright::formats
