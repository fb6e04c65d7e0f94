#pragma once

#include <optional>
#include <string>
#include <vector>

#include "formats/observed/host/nic_qos.hpp"
#include "formats/observed/observation.hpp"

/// The files that `config` writes and no other reader knows.
namespace closwright::formats {

/// Kind "nics-script": what nics.sh sets.
struct NicScript : Content {
  struct Forced {
    std::string device;
    int traffic_class = 0;
    int line = 0;
  };

  std::vector<NicQos> nics;
  std::vector<Forced> forced;
};

/// Kind "netplan".
struct Netplan : Content {
  struct Interface {
    std::string name;
    int mtu = 0;
    int line = 0;
  };

  std::vector<Interface> interfaces;  ///< Those with an MTU.
};

Reader nic_script_reader();
Reader netplan_reader();

/// Kind "closwright-output", without content. It goes last.
Reader own_output_reader();

}  // namespace closwright::formats
