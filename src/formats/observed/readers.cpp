#include <vector>

#include "formats/observed/host/readers.hpp"
#include "formats/observed/links/readers.hpp"
#include "formats/observed/observation.hpp"
#include "formats/observed/own_files.hpp"
#include "formats/observed/switch/config.hpp"
#include "formats/observed/switch/config_db.hpp"
#include "formats/observed/switch/nvue_yaml.hpp"
#include "formats/observed/switch/opensm.hpp"
#include "formats/observed/switch/sonic_tables.hpp"

namespace closwright::formats {

/// The first that recognises a capture reads it.
std::span<const Reader> readers() {
  static const std::vector<Reader> table{
      // It is long and quick to tell, so the others need not search it.
      {switch_config_reader.kind, is_config_db, switch_config_reader.read},

      // Cabling.
      links::ibdiagnet_database(),
      links::ibdiagnet_list(),
      links::ibdiagnet_dump(),
      links::ibnetdiscover(),
      links::ibnetdiscover_ports(),
      links::ibqueryerrors(),
      links::iblinkinfo(),
      links::perfquery(),
      links::lldp_json(),
      links::lldp_xml(),
      links::lldp_keyvalue(),
      links::lldp_detail(),
      links::lldp_table(),
      links::ptm(),
      links::cable_sheet(),
      links::slurm_topology(),
      links::slurm_topology_yaml(),

      // Servers.
      nic_script_reader(),
      netplan_reader(),
      host::sysfs_reader(),
      host::nccl_tests_reader(),
      host::nccl_log_reader(),
      host::perftest_reader(),
      host::ibstat_reader(),
      host::mlxlink_reader(),
      host::ethtool_module_reader(),
      host::nic_qos_reader(),
      host::gid_reader(),
      host::gpu_topology_reader(),
      host::nccl_topology_reader(),
      host::ethtool_counters_reader(),
      host::nccl_variables_reader(),

      // Configs.
      sonic_port_config_reader,
      sonic_pg_profile_reader,
      nvue_yaml_reader(),
      switch_config_reader,
      opensm_options_reader,
      partitions_reader,

      own_output_reader(),
  };
  return table;
}

}  // namespace closwright::formats
