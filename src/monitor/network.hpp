#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "audit/names.hpp"
#include "monitor/samples.hpp"
#include "tenancy/policy.hpp"

namespace closwright::plan {
struct Plan;
}

namespace closwright::monitor {

using audit::PlannedPort;
using cluster::none;

class ProbePaths;

/// What a place is in the plan: a port with a cable, a GPU, or neither.
struct Located {
  PlannedPort port;
  cluster::GpuId gpu = none;

  [[nodiscard]] bool found() const { return port.found() || gpu != none; }
};

/// The planned cluster, under the names that it has in the field. It points to what it is given, and may be
/// used by several threads at once.
class Network {
 public:
  /// Racks are known only with a plan that has a floor.
  Network(const description::Description& description, const cluster::Cluster& cluster,
          const plan::Plan* plan = nullptr);

  [[nodiscard]] const description::Description& description() const { return *description_; }
  [[nodiscard]] const cluster::Cluster& cluster() const { return *cluster_; }
  [[nodiscard]] const audit::Names& names() const { return names_; }

  /// Null if no configs can be made from the description. `refusal` then says why.
  [[nodiscard]] const config::Intent* intent() const { return intent_.get(); }
  [[nodiscard]] const std::string& refusal() const { return refusal_; }

  /// For a window's places. A port's spelling is read together with all of its device's that were ever given
  /// here, since Ethernet8 alone could be several ports. Two places may be the same port.
  [[nodiscard]] std::vector<Located> locate(std::span<const Place> places) const;

  /// One place, such as an alert's or one that a user typed. It does not change how others are read.
  [[nodiscard]] Located find(const Place& place) const;

  /// The spellings that `locate` has taken for this port, to ask a history for.
  [[nodiscard]] std::vector<Place> reported_as(PlannedPort port) const;

  /// By the device's real name and the plan's label.
  [[nodiscard]] Place place_of(PlannedPort port) const;
  [[nodiscard]] Place place_of_gpu(cluster::GpuId gpu) const;

  /// For people: "leaf-4 port 33 (Ethernet256, rack R01-02 U40)".
  [[nodiscard]] std::string spot_of(PlannedPort port) const;

  /// "R01-02 U40", or empty.
  [[nodiscard]] std::string rack_of(std::uint32_t fabric, cluster::NodeId node) const;
  [[nodiscard]] std::string rack_of(cluster::ServerId server) const;

  /// The switch's or NIC's port that has this IPv4 address.
  [[nodiscard]] PlannedPort port_at(std::string_view address) const;

  /// Made at the first call. Null without an intent, or if the routes are too many.
  [[nodiscard]] const ProbePaths* probe_paths() const;

  [[nodiscard]] const tenancy::Policy& policy() const { return policy_; }

  /// The name of its tenant or service; empty for a free server.
  [[nodiscard]] std::string_view tenant_of(cluster::ServerId server) const;

 private:
  struct Spellings {
    audit::Device device;
    std::unordered_map<std::string, Located> ports;
  };

  [[nodiscard]] Spellings& spellings_of(const std::string& device) const;
  [[nodiscard]] cluster::GpuId gpu_named(const audit::Device& device, std::string_view spelling) const;
  void read_anew(Spellings& spellings) const;

  const description::Description* description_;
  const cluster::Cluster* cluster_;
  const plan::Plan* plan_;
  std::string refusal_;
  std::shared_ptr<const config::Intent> intent_;
  audit::Names names_;
  tenancy::Policy policy_;
  std::unordered_map<std::uint32_t, PlannedPort> addresses_;

  mutable std::once_flag paths_made_;
  mutable std::shared_ptr<const ProbePaths> paths_;

  mutable std::mutex mutex_;
  mutable std::unordered_map<std::string, Spellings> reported_;                ///< By the device's spelling.
  mutable std::unordered_map<std::string, std::vector<std::string>> aliases_;  ///< Those, by its real name.
};

}  // namespace closwright::monitor
