#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "config/infiniband/opensm.hpp"

namespace closwright::config::infiniband {
namespace {

constexpr std::string_view opening = R"(#!/bin/sh
# Written by closwright. Run it on a server of this subnet, as often as you like.
# Its arguments, such as -C mlx5_0, go to ibportstate. A switch forgets the state when it restarts.

# set_port GUID PORT STATE [OPTION...]
# A switch may be out of reach until the subnet manager has routed round the link before.
set_port() {
  guid=$1 port=$2 state=$3
  shift 3
  tries=0
  until answer=$(ibportstate "$@" -G "$guid" "$port" "$state" 2>&1); do
    tries=$((tries + 1))
    if [ "$tries" -ge 60 ]; then
      echo "$0: cannot $state port $port of switch $guid: $answer" >&2
      exit 1
    fi
    sleep 1
  done
}

)";
constexpr std::string_view disable = " disable ";

bool is_drained(const Subnet& subnet, const SwitchPort& port) {
  return port.drained ||
         (port.peer_switch != none && subnet.at(port.peer_switch).ports[port.peer_port].drained);
}

/// By switch, whether it is in the largest piece that the drained links leave. Commands reach only those.
std::vector<bool> main_piece(const Subnet& subnet) {
  std::vector<bool> seen(subnet.fabric->switches.size());
  std::vector<std::uint32_t> largest;
  for (const std::uint32_t first : subnet.switches) {
    if (seen[first]) continue;
    seen[first] = true;
    std::vector<std::uint32_t> piece{first};
    for (std::size_t next = 0; next < piece.size(); ++next) {
      for (const SwitchPort& port : subnet.at(piece[next]).ports) {
        if (port.peer_switch == none || seen[port.peer_switch] || is_drained(subnet, port)) continue;
        seen[port.peer_switch] = true;
        piece.push_back(port.peer_switch);
      }
    }
    if (piece.size() > largest.size()) largest = std::move(piece);
  }
  std::vector<bool> inside(seen.size());
  for (const std::uint32_t index : largest) inside[index] = true;
  return inside;
}

}  // namespace

File drain_script(const Subnet& subnet, Output& output) {
  const std::vector<bool> inside = main_piece(subnet);
  std::string text(opening);
  for (const std::uint32_t index : subnet.switches) {
    if (!inside[index]) continue;
    const Switch& device = subnet.at(index);
    const PortNumbers numbers(device);
    for (const SwitchPort& port : device.ports) {
      if (!is_drained(subnet, port) || (port.peer_switch < index && inside[port.peer_switch])) continue;
      text += fmt::format("set_port {} {}{}\"$@\" # {} to {}\n", hex(subnet.guid(index)), numbers.of(port),
                          disable, device.name, port.peer);
      if (numbers.split == 1) continue;
      output.report(
          {"split-port-numbers",
           base::Severity::warning,
           "drain.sh assumes that a switch with split ports numbers all its ports as if they were split.",
           {device.name},
           "Compare its port numbers with iblinkinfo before you run it."});
    }
  }
  return {subnet.folder + "/drain.sh", "", std::move(text), true};
}

std::optional<File> change_drains(const File& from, const File& to) {
  if (!from.content.starts_with(opening) || !to.content.starts_with(opening)) return {};
  const auto command = [](std::string_view line) { return line.substr(0, line.find(disable)); };
  std::set<std::string_view> kept;
  for (const std::string_view line : base::split(to.content, '\n')) kept.insert(command(line));
  File change = to;
  change.content = opening;
  for (const std::string_view line : base::split(from.content, '\n')) {
    if (kept.contains(command(line))) continue;
    change.content +=
        fmt::format("{} enable {}\n", command(line), line.substr(command(line).size() + disable.size()));
  }
  change.content += to.content.substr(opening.size());
  return change;
}

}  // namespace closwright::config::infiniband
