#include "workload/run.hpp"

#include <fmt/core.h>

#include "base/text.hpp"

namespace closwright::workload {

base::Finding about_transfers(const Scenario& scenario, const std::vector<TransferId>& transfers,
                              const char* code, std::string_view what, const char* remedy) {
  const Transfer& first = scenario.program.transfers[transfers.front()];
  const std::string& from = scenario.cluster.name_of(first.src_nic, scenario.fabric);
  const std::string& to = scenario.cluster.name_of(first.dst_nic, scenario.fabric);
  const std::string others =
      transfers.size() > 1
          ? fmt::format(" It is one of {}.", base::counted(std::ssize(transfers), "such flow"))
          : "";
  return {code,
          base::Severity::error,
          fmt::format("The flow from {} (GPU {}) to {} (GPU {}) {}.{}", from, first.src, to, first.dst, what,
                      others),
          {from, to},
          remedy};
}

base::Finding without_path(const Scenario& scenario, const std::vector<TransferId>& transfers) {
  return about_transfers(scenario, transfers, "unreachable", "has no path", "Add the missing cables.");
}

}  // namespace closwright::workload
