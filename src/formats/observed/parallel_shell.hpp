#pragma once

#include <deque>
#include <vector>

#include "formats/observed/observation.hpp"

namespace closwright::formats {

/// The output of pdsh or clush, with "host: " before each line, as one capture for each host, and one for the
/// lines of no host. Nothing for any other text. The captures' lines are kept in `store`.
std::vector<Capture> split_by_host(const Capture& capture, std::deque<std::vector<Line>>& store);

}  // namespace closwright::formats
