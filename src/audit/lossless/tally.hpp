#pragma once

#include <map>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "audit/report.hpp"

namespace closwright::audit {

/// What is wrong, in words that name no place, so that all places with the same fault make one finding.
struct Flaw {
  std::string code;
  base::Severity severity = base::Severity::warning;
  std::string topic;  ///< The setting. A port has at most one flaw of each topic: the first that is found.
  std::string message;
  std::string remedy;
  std::string fabric_wide;  ///< As for --set, if the whole fabric had it.
};

struct Spot {
  std::string device;
  std::string port;  ///< Empty for the whole device.
  std::vector<base::Location> evidence;
};

class Tally {
 public:
  /// Where a flaw is on all of a device's ports, the finding names the device. `kind` tells switches from
  /// servers, and fabrics from each other.
  void know(const std::string& device, std::size_t ports, const std::string& kind);

  void add(const Flaw& flaw, const Spot& spot);

  [[nodiscard]] bool has(const std::string& device, const std::string& port, const std::string& topic) const {
    return taken_.contains({device, port, topic});
  }

  /// In the order of their first places.
  void report(Report& report) const;

 private:
  struct Entry {
    Flaw flaw;
    std::map<std::string, std::set<std::string>> ports;  ///< By device.
    std::vector<base::Location> evidence;
    std::set<std::pair<std::string, int>> cited;
  };
  struct Known {
    std::size_t ports = 0;
    std::string kind;
  };

  std::vector<Entry> entries_;
  std::map<std::tuple<base::Severity, std::string, std::string>, std::size_t> index_;
  std::set<std::tuple<std::string, std::string, std::string>> taken_;
  std::map<std::string, Known> devices_;
};

/// Counts one thing as checked or not.
void count(Check& check, bool checked, const std::string& device);

/// Leaves out a check that counted nothing.
void add_check(Report& report, Check check);

}  // namespace closwright::audit
