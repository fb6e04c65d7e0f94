#pragma once

#include <string>
#include <vector>

#include "config/intent.hpp"

namespace closwright::config::sonic {

/// One row of the PORT table.
struct Slot {
  std::string name;
  std::string alias;
  std::vector<int> lanes;
  int index = 0;
  int subport = 0;  ///< From 1; 0 on a port that is whole.
  int split = 1;
  base::Rate speed;
  const SwitchPort* port = nullptr;  ///< None without a cable.
};

/// Every port of a switch, as SONiC knows it.
struct Layout {
  std::vector<Slot> slots;
  std::vector<std::size_t> slot_of;  ///< For each of the switch's ports.
  std::string hwsku;                 ///< Empty if not known.
  base::Findings findings;

  [[nodiscard]] const std::string& name(std::size_t port) const { return slots[slot_of[port]].name; }
};

/// A physical port.
struct Cage {
  int number = 0;  ///< In the name of its first part.
  int index = 0;
  std::vector<int> lanes;
  std::vector<Slot> listed;  ///< Its parts in the user's port_config.ini.
};

/// Those of the fabric's port_config.ini; none if it names no such file.
std::vector<Cage> listed_cages(const Fabric& fabric);

/// Throws InputError if the listed cages cannot hold the switch's cables.
Layout lay_out(const Fabric& fabric, const Switch& device, const std::vector<Cage>& listed);

}  // namespace closwright::config::sonic
