#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/units.hpp"
#include "formats/observed/observation.hpp"

namespace closwright::formats {

/// Devices and the cables between them, as one source tells them. Names are spelt as the source spells them.
struct Wiring : Content {
  enum class Source : std::uint8_t {
    infiniband,  ///< A sweep of the subnet.
    lldp,        ///< The neighbours of device 0, which is at end `a` of every link and may have no name.
    intended,    ///< A cable sheet or a PTM file: what someone wrote down, not what was seen.
    scheduler,   ///< Slurm's topology: who hangs below whom, with no ports and no count of cables.
  };

  /// An `adapter` is one InfiniBand card of a server; a `host` is a whole server, whose ports are its NICs.
  enum class Kind : std::uint8_t { unknown, network_switch, adapter, aggregation_node, host };

  struct Device {
    Kind kind = Kind::unknown;
    /// The name in the description ("leaf1" of "MF0;leaf1:MQM9700/U1"), LLDP's system name, or a sheet's.
    /// Empty where there is only a factory default. Names may repeat: a GUID is the identity, where known.
    std::string name;
    std::string description;  ///< InfiniBand's node description, or LLDP's system description.
    std::string host;         ///< Of an adapter: "gpu01" of "gpu01 mlx5_0". Empty for a default.
    std::string adapter;      ///< "mlx5_0" or "HCA-1".
    /// The node's; an adapter port's where the tool prints no other. 0 stands for unknown, here and below.
    std::uint64_t guid = 0;
    std::uint64_t system_guid = 0;
    std::string chassis;  ///< LLDP's chassis id, mostly a MAC address.
    std::string address;  ///< For management.
    std::string firmware;
    std::string psid;  ///< The board that the firmware is for.
    std::string role;  ///< PTM's `function`, such as "leaf" or "oob-switch".
    int part = 0;      ///< The PCI device id, such as 54002 for Quantum-2.
    int ports = 0;
    bool complete = false;  ///< Every port was seen, so a port with no link here has none.
    int line = 0;
  };

  struct End {
    int device = 0;    ///< Its position in `devices`.
    std::string port;  ///< "swp1", or InfiniBand's number as text. Empty if the source names none.
    int number = 0;    ///< InfiniBand's, from 1.
    /// Another name of the port: the cage ("1/17/1"), or LLDP's port description.
    std::string label;
    std::uint64_t guid = 0;  ///< An adapter's port GUID.
    int lid = 0;
    std::string rack;
  };

  /// Each cable stands once, even where the source lists it from both ends.
  struct Link {
    End a;
    End b;
    std::optional<base::Rate> speed;  ///< Of all lanes together, as it is sold: 400G for 4x NDR.
    int width = 0;                    ///< Lanes.
    std::string generation;           ///< "NDR".
    std::string state;                ///< Empty if it is active or not told; else "Init" or "Armed".
    std::optional<base::Length> length;
    std::string fabric;  ///< From a sheet's column of that meaning.
    int line = 0;
  };

  Source source = Source::infiniband;
  std::vector<Device> devices;
  std::vector<Link> links;
  std::vector<End> idle;  ///< Ports that the source lists as down or as having no neighbour.
};

}  // namespace closwright::formats
