#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "base/units.hpp"
#include "formats/observed/observation.hpp"

/// The two tables in the folder of a SONiC hardware SKU.
namespace closwright::formats {

/// port_config.ini
struct PortConfig : Content {
  struct Port {
    int line = 0;
    std::string name;
    std::vector<int> lanes;
    std::string alias;
    std::optional<int> index;  ///< Of the physical port, which the parts of a breakout share.
    std::optional<base::Rate> speed;
  };

  std::vector<Port> ports;
};

/// pg_profile_lookup.ini
struct PgProfiles : Content {
  struct Row {
    int line = 0;
    base::Rate speed;
    base::Length cable;
    base::Bytes size = 0;
    base::Bytes xon = 0;
    base::Bytes xoff = 0;  ///< The headroom.
    int threshold = 0;
  };

  std::vector<Row> rows;
};

extern const Reader sonic_port_config_reader;
extern const Reader sonic_pg_profile_reader;

/// Throws InputError for any line that is not understood.
PortConfig read_port_config(const std::filesystem::path& path);

}  // namespace closwright::formats
