#pragma once

#include <array>
#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "audit/cabling/layout.hpp"

namespace closwright::audit::acceptance {

/// A planned link's number, or one of its ends: twice that, and 1 more for the second.
using Id = std::uint32_t;

/// From the best to the worst. A criterion that does not apply to a link has no say in its verdict.
enum class Result : std::uint8_t { not_applicable, passed, not_checked, failed };

struct Mark {
  Result result = Result::not_applicable;
  std::string detail;  ///< What was measured. If it is not checked, why, in words that fit any link.
  std::vector<base::Location> evidence;
};

inline Mark unchecked(std::string why, std::vector<base::Location> evidence = {}) {
  return {Result::not_checked, std::move(why), std::move(evidence)};
}

inline Mark judged(bool good, std::string detail, std::vector<base::Location> evidence) {
  return {good ? Result::passed : Result::failed, std::move(detail), std::move(evidence)};
}

/// The planned links, how they are cabled, and the identities by which files speak of their ends. No end is
/// found by a convention, such as that mlx5_3 is a server's fourth NIC: a wrong guess would pass a bad link.
class Site {
 public:
  explicit Site(const Subject& subject);

  cabling::Layout layout;
  std::vector<bool> infiniband;  ///< By fabric.
  std::vector<Mark> cabled;      ///< By link.
  std::vector<Mark> speeds;
  bool as_planned = true;  ///< No cable joins planned devices otherwise than the plan does.

  [[nodiscard]] Id links() const { return static_cast<Id>(layout.wires.size()); }
  [[nodiscard]] Id socket(Id end) const { return layout.wires[end / 2].at(end % 2).socket; }
  [[nodiscard]] const Device& device(Id end) const {
    return layout.devices[layout.sockets[socket(end)].device];
  }
  [[nodiscard]] bool is_trunk(Id link) const {
    return device(2 * link).is_switch() && device((2 * link) + 1).is_switch();
  }

  /// Where its plug was seen, or else where it is planned.
  [[nodiscard]] Step::Spot spot(Id end) const;
  [[nodiscard]] std::string name(Id end) const;

  /// Each gives `none` for what it does not know, or knows twice.
  [[nodiscard]] Id by_guid(std::uint64_t guid, int number) const;  ///< A node's, or a port's.
  [[nodiscard]] Id by_lid(int lid, int number) const;
  [[nodiscard]] Id by_name(const Device& device, const std::string& port) const;
  [[nodiscard]] Id by_cage(int lid, const std::string& cage) const;  ///< As mlxlink's -p names a port.
  [[nodiscard]] Id by_port(PlannedPort port) const;
  [[nodiscard]] Id nic_by_lid(int lid) const;

  void learn_name(const Device& device, const std::string& port, Id end);
  void learn_lid(int lid, int number, Id end);

  /// LIDs may be given out anew, so a set of files that has a sweep is read by that sweep's.
  void take_lids_from(const Subject& other);

 private:
  using Numbered = std::map<std::pair<std::uint64_t, int>, Id>;

  void learn(const cabling::Survey& survey, const cabling::Cable& cable, Id link);
  void learn(const formats::Wiring::Device& node, const formats::Wiring::End& at, Id end, bool lids_only);

  std::vector<Id> ends_;  ///< By socket.
  std::unordered_map<Id, Step::Spot> elsewhere_;
  Numbered guids_;
  Numbered lids_;
  std::map<std::pair<Id, std::string>, Id> names_;
  std::map<std::pair<int, std::string>, Id> cages_;
};

}  // namespace closwright::audit::acceptance
