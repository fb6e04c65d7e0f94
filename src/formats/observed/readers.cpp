#include <vector>

#include "formats/observed/observation.hpp"

namespace closwright::formats {

/// The first that recognises a capture reads it.
std::span<const Reader> readers() {
  static const std::vector<Reader> table{
      // Cabling.

      // Servers.

      // Configs.
  };
  return table;
}

}  // namespace closwright::formats
