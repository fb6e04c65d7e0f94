#include "formats/observed/own_files.hpp"

#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <map>
#include <utility>

#include "base/text.hpp"
#include "formats/observed/host/fields.hpp"

namespace closwright::formats {
namespace {

using host::after;
using host::has;
using host::index_of;

bool is_signed(const Capture& capture) {
  return std::ranges::any_of(capture.lines.first(std::min<std::size_t>(3, capture.lines.size())),
                             [](const Line& line) { return has(line.text, " Written by closwright"); });
}

std::string_view word_after(std::string_view text, std::string_view mark) {
  const std::string_view rest = after(text, mark);
  return rest.substr(0, rest.find(' '));
}

/// "([0]=0 [26]=3)". Every other DSCP goes to priority 0.
bool read_map(std::string_view text, NicQos& qos) {
  qos.priority_of_dscp.fill(0);
  for (const std::string_view item : host::words_of(text.substr(0, text.find(')')))) {
    const std::optional<int> dscp = index_of(item.substr(1, item.find(']') - 1));
    const std::optional<int> priority = index_of(after(item, "="));
    if (!dscp || !priority || std::cmp_greater_equal(*dscp, qos.priority_of_dscp.size()) ||
        std::cmp_greater_equal(*priority, NicQos::priorities)) {
      return false;
    }
    qos.priority_of_dscp.at(*dscp) = priority;
  }
  return true;
}

bool read_setting(const Line& line, NicQos& qos) {
  if (has(line.text, "priority_of=(")) {
    qos.map_line = line.number;
    return read_map(after(line.text, "priority_of=("), qos);
  }
  if (has(line.text, " --trust ")) {
    qos.trust = word_after(line.text, " --trust ");
    qos.trust_line = line.number;
  }
  if (!has(line.text, " --pfc ")) return true;
  const host::Words flags = base::split(word_after(line.text, " --pfc "), ',');
  if (flags.size() != NicQos::priorities) return false;
  std::ranges::transform(flags, qos.pfc.emplace().begin(), [](std::string_view flag) { return flag != "0"; });
  qos.pfc_line = line.number;
  return true;
}

/// The functions port_N and rdma_N hold the settings, and their calls name the NICs.
void read_script(const Capture& capture, Observation& observation) {
  auto script = std::make_shared<NicScript>();
  std::map<std::string_view, NicQos> ports;
  std::map<std::string_view, NicScript::Forced> devices;
  std::string_view function;
  for (const Line& line : capture.lines) {
    const host::Words words = host::words_of(line.text);
    if (words.empty() || words[0].starts_with('#')) continue;
    if (words[0].ends_with("()")) {
      function = words[0].substr(0, words[0].size() - 2);
    } else if (line.text == "}") {
      function = {};
    } else if (function.starts_with("port_")) {
      if (!read_setting(line, ports[function])) observation.skip(line);
    } else if (function.starts_with("rdma_") && has(line.text, "/traffic_class")) {
      if (const std::optional<int> tos = index_of(words.back())) devices[function] = {"", *tos, line.number};
    } else if (words.size() > 1 && ports.contains(words[0])) {
      script->nics.emplace_back(ports[words[0]]).interface = words[1];
    } else if (words.size() > 1 && devices.contains(words[0])) {
      script->forced.emplace_back(devices[words[0]]).device = words[1];
    }
  }
  observation.figures = {{"interfaces", script->nics.size()}};
  observation.content = std::move(script);
}

bool is_netplan(const Capture& capture) {
  const auto any = [&](const auto& test) { return std::ranges::any_of(capture.lines, test); };
  return any([](const Line& line) { return line.text == "network:"; }) &&
         any([](const Line& line) { return base::trim(line.text) == "ethernets:"; });
}

void read_netplan(const Capture& capture, Observation& observation) {
  auto plan = std::make_shared<Netplan>();
  const int first = capture.lines.front().number;
  try {
    const YAML::Node root = YAML::Load(capture.text());
    for (const char* section : {"ethernets", "bonds"}) {
      for (const auto& entry : root["network"][section]) {
        if (const YAML::Node mtu = entry.second["mtu"])
          plan->interfaces.push_back({entry.first.as<std::string>(), mtu.as<int>(), first + mtu.Mark().line});
      }
    }
  } catch (const YAML::Exception& error) {
    throw base::InputError({capture.path.string(), first + std::max(error.mark.line, 0)},
                           "this netplan file cannot be read: " + error.msg, "Try it with 'netplan get'.");
  }
  observation.figures = {{"interfaces", plan->interfaces.size()}};
  observation.content = std::move(plan);
}

bool is_own(const Capture& capture) {
  const std::string_view first = capture.lines.front().text;
  return is_signed(capture) || first.starts_with("fabric,kind,device,port,value") ||
         first.starts_with("device,port,fabric,name,serial") || first.starts_with("key,severity,accepted,") ||
         first.starts_with("step,action,from_rack,") || first.starts_with("fabric,round,purpose,") ||
         first.starts_with("fabric,a_device,a_port,b_device,b_port,verdict,");
}

}  // namespace

Reader nic_script_reader() {
  return {
      "nics-script",
      [](const Capture& capture) { return is_signed(capture) && host::any_line_has(capture, "mlnx_qos"); },
      read_script};
}

Reader netplan_reader() { return {"netplan", is_netplan, read_netplan}; }

Reader own_output_reader() {
  return {"closwright-output", is_own, [](const Capture&, Observation&) {}};
}

}  // namespace closwright::formats
