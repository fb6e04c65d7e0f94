#include "audit/nccl/run.hpp"

#include <fmt/core.h>

#include <array>

#include "base/text.hpp"

namespace closwright::audit::nccl {

const CauseWords& words_of(Cause cause) {
  static constexpr std::array<CauseWords, 9> all{{
      {"sockets", "TCP sockets in place of RDMA",
       "Unset NCCL_IB_DISABLE and NCCL_NET, check NCCL_IB_HCA, and give containers /dev/infiniband and the "
       "verbs libraries."},
      {"no-gpudirect", "no GPUDirect RDMA",
       "Load nvidia-peermem or use a driver with DMA-BUF, and check NCCL_NET_GDR_LEVEL against 'nvidia-smi "
       "topo -m'."},
      {"rail-missing", "missing rails",
       "Check that ibstat shows every compute port active, and that NCCL_IB_HCA names them all."},
      {"slow-link", "a slow NIC or link",
       "Check each NIC's rate and PCIe width, or find it with the tests of pair-tests.csv (--out DIR)."},
      {"slow-node", "a slow node", "Drain it, and check its NICs, cables and PCIe links."},
      {"no-nvls", "NVLS not in use", "Check NCCL_NVLS_ENABLE, and that the fabric manager runs."},
      {"collisions", "flows that collide on uplinks",
       "Raise NCCL_IB_QPS_PER_CONNECTION, or turn on adaptive routing."},
      {"oversubscription", "too little bandwidth between switches",
       "Keep the job under fewer switches, and audit the uplinks with ibnetdiscover or LLDP."},
      {"unknown", "unknown",
       "Run it again with NCCL_DEBUG=INFO, add what scripts/collect gathers on its hosts, and run the tests "
       "of pair-tests.csv (--out DIR)."},
  }};
  return all.at(static_cast<std::size_t>(cause));
}

std::vector<std::string> Run::host_names() const {
  std::vector<std::string> names;
  names.reserve(hosts.size());
  for (const Device& host : hosts) names.push_back(host.name);
  return names;
}

std::string Run::title() const {
  std::string text = test->collective.empty() ? "A collective" : test->collective;
  if (test->rank_count > 0) text += " on " + base::counted(test->rank_count, "rank");
  if (hosts.size() > 2) return fmt::format("{} of {} hosts", text, base::grouped(std::ssize(hosts)));
  return hosts.empty() ? text : fmt::format("{} of {}", text, base::join(host_names()));
}

}  // namespace closwright::audit::nccl
