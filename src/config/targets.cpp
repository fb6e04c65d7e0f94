#include <algorithm>

#include "config/addresses/ledger.hpp"
#include "config/cli/eos/eos.hpp"
#include "config/cli/h3c/h3c.hpp"
#include "config/cli/huawei/huawei.hpp"
#include "config/cumulus/cumulus.hpp"
#include "config/frr/frr.hpp"
#include "config/host/host.hpp"
#include "config/infiniband/opensm.hpp"
#include "config/inventory.hpp"
#include "config/labs/labs.hpp"
#include "config/schedulers/schedulers.hpp"
#include "config/sonic/sonic.hpp"
#include "config/target.hpp"

namespace closwright::config {

std::span<const Target> targets() {
  static const std::vector<Target> all{
      // Sheets.
      addresses_target(),
      inventory_target(),

      // Ethernet.
      frr::target(),
      sonic_target(),
      cumulus_target(),
      cli::eos::target(),
      cli::huawei::target(),
      cli::h3c::target(),

      // InfiniBand.
      infiniband::opensm_target(),

      // Servers.
      host::target(),
      schedulers::slurm_target(),
      schedulers::kubernetes_target(),
      schedulers::ansible_target(),

      // Labs.
      labs::ibsim_target(),
      labs::containerlab_target(),
  };
  return all;
}

const Target* find_target(std::string_view name) {
  const auto found = std::ranges::find(targets(), name, &Target::name);
  return found == targets().end() ? nullptr : &*found;
}

}  // namespace closwright::config
