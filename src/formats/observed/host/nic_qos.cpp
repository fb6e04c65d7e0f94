#include "formats/observed/host/nic_qos.hpp"

#include <algorithm>
#include <utility>

#include "base/text.hpp"
#include "formats/observed/host/fields.hpp"
#include "formats/observed/host/readers.hpp"

namespace closwright::formats::host {
namespace {

bool recognises(const Capture& capture) {
  return any_line_has(capture, "Priority trust state:") ||
         (any_line_has(capture, "PFC configuration:") && any_line_has(capture, "tsa:"));
}

/// "07,06,05," up to the first item that is no number, such as "max_buffer_size=4151520".
std::vector<int> list_of(const Words& items) {
  std::vector<int> numbers;
  for (const std::string_view item : items) {
    const std::optional<int> number = index_of(base::trim(item));
    if (!number) break;
    numbers.push_back(*number);
  }
  return numbers;
}

std::string_view item_after(std::string_view text, std::string_view mark) {
  const std::string_view rest = after(text, mark);
  return base::trim(rest.substr(0, rest.find_first_of(",%")));
}

bool read_dscps(std::string_view value, NicQos& qos) {
  const std::optional<int> priority = index_of(value.substr(0, value.find_first_of(" \t")));
  const std::vector<int> dscps = list_of(base::split(after(value, "dscp:"), ','));
  const auto beyond = [&](int dscp) { return std::cmp_greater_equal(dscp, qos.priority_of_dscp.size()); };
  if (!priority || std::cmp_greater_equal(*priority, NicQos::priorities) ||
      std::ranges::any_of(dscps, beyond)) {
    return false;
  }
  for (const int dscp : dscps) qos.priority_of_dscp.at(dscp) = priority;
  return true;
}

/// A row of the table under "PFC configuration".
bool read_row(const Words& words, NicQos& qos) {
  const std::vector<int> row = list_of({words.begin() + 1, words.end()});
  if (row.size() != NicQos::priorities) return false;
  if (words[0] == "enabled") {
    std::ranges::transform(row, qos.pfc.emplace().begin(), [](int flag) { return flag != 0; });
  }
  if (words[0] == "buffer") qos.buffer_of_priority = row;
  return words[0] == "enabled" || words[0] == "buffer" || words[0] == "priority";
}

bool read_line(std::string_view text, NicQos& qos) {
  const auto [key, value] = field_of(text);
  if (key.empty()) return read_row(words_of(text), qos);
  if (key == "prio") return read_dscps(value, qos);
  if (key == "DCBX mode") {
    qos.dcbx = value;
  } else if (key == "Priority trust state") {
    qos.trust = base::lower(value);
  } else if (key.starts_with("Receive buffer size")) {
    const std::vector<int> sizes = list_of(base::split(value, ','));
    qos.buffers.assign(sizes.begin(), sizes.end());
  } else if (key == "Cable len" && number_of(value)) {
    qos.cable = base::Length{*number_of(value)};
  } else if (key == "tc" && index_of(value.substr(0, 1))) {
    qos.classes.push_back({*index_of(value.substr(0, 1)), std::string(item_after(value, "tsa:")),
                           std::string(item_after(value, "ratelimit:")), index_of(item_after(value, "bw:"))});
  } else if ((key == "priority" || key == "up") && !qos.classes.empty() && index_of(value)) {
    qos.classes.back().priorities.push_back(*index_of(value));
  } else {
    return key == "dscp2prio mapping" || key == "PFC configuration" || key == "default priority" ||
           key == "skprio";
  }
  return true;
}

void read(const Capture& capture, Observation& observation) {
  auto qos = std::make_shared<NicQos>();
  qos->interface = subject_of(capture, {"-i", "--interface"});
  for (const Line& line : capture.lines) {
    if (!is_blank(line.text) && !read_line(line.text, *qos)) observation.skip(line);
    if (has(line.text, "Priority trust state")) qos->trust_line = line.number;
    if (has(line.text, "dscp2prio mapping")) qos->map_line = line.number;
    if (qos->pfc && qos->pfc_line == 0) qos->pfc_line = line.number;
  }
  const auto mapped = std::ranges::count_if(qos->priority_of_dscp, &std::optional<int>::has_value);
  observation.figures = {{"traffic_classes", qos->classes.size()}, {"mapped_dscps", mapped}};
  if (qos->pfc) observation.figures.emplace_back("pfc_priorities", std::ranges::count(*qos->pfc, true));
  observation.content = std::move(qos);
}

}  // namespace

Reader nic_qos_reader() { return {"mlnx-qos", recognises, read}; }

}  // namespace closwright::formats::host
