#pragma once

#include <optional>
#include <string>
#include <vector>

#include "formats/observed/wiring.hpp"

namespace closwright::formats::links {

/// What one port has heard from one neighbour.
struct Neighbor {
  std::string local;
  std::string name;
  std::string chassis;
  std::string port;
  std::string port_description;
  std::string description;
  std::string address;
  std::optional<base::Rate> speed;
  int line = 0;
};

struct Neighbors {
  std::vector<Neighbor> heard;
  std::vector<std::string> silent;  ///< Ports that have none.
  bool on_switch = false;

  void finish(const Capture& capture, Observation& seen) const;
};

}  // namespace closwright::formats::links
