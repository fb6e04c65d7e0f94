#pragma once

#include "formats/observed/observation.hpp"

/// The readers of who is cabled to whom, and of InfiniBand's port counters.
namespace closwright::formats::links {

Reader ibnetdiscover();
Reader ibnetdiscover_ports();
Reader ibdiagnet_database();
Reader ibdiagnet_list();
Reader ibdiagnet_dump();
Reader iblinkinfo();
Reader ibqueryerrors();
Reader perfquery();
Reader lldp_json();
Reader lldp_xml();
Reader lldp_keyvalue();
Reader lldp_detail();
Reader lldp_table();
Reader ptm();
Reader cable_sheet();
Reader slurm_topology();
Reader slurm_topology_yaml();

}  // namespace closwright::formats::links
