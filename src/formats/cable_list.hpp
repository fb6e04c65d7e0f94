#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "base/finding.hpp"
#include "base/units.hpp"

namespace closwright::formats {

struct CableEnd {
  std::string device;
  std::string port;
};

struct Cable {
  CableEnd a;
  CableEnd b;
  base::Rate speed;
  std::optional<base::Length> length;
  std::optional<base::Time> delay;
  std::optional<double> loss;
  std::string fabric;
  int line = 0;
};

/// A CSV file with a_device, a_port, b_device, b_port and speed, and optionally length, delay, loss and
/// fabric.
std::vector<Cable> read_cable_list(const std::filesystem::path& path, base::Findings& findings);

}  // namespace closwright::formats
