#pragma once

#include "formats/observed/observation.hpp"

namespace closwright::formats::host {

Reader ethtool_counters_reader();
Reader ethtool_module_reader();
Reader gid_reader();
Reader gpu_topology_reader();
Reader ibstat_reader();
Reader mlxlink_reader();
Reader nccl_log_reader();
Reader nccl_tests_reader();
Reader nccl_topology_reader();
Reader nccl_variables_reader();
Reader nic_qos_reader();
Reader perftest_reader();
Reader sysfs_reader();

}  // namespace closwright::formats::host
