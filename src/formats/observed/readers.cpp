#include <vector>

#include "formats/observed/observation.hpp"
#include "formats/observed/switch/sonic_tables.hpp"

namespace closwright::formats {

/// The first that recognises a capture reads it.
std::span<const Reader> readers() {
  static const std::vector<Reader> table{
      // Cabling.

      // Servers.

      // Configs.
      sonic_port_config_reader,
      sonic_pg_profile_reader,
  };
  return table;
}

}  // namespace closwright::formats
