#pragma once

#include <cstdint>
#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/finding.hpp"
#include "cluster/fabric.hpp"
#include "description/faults.hpp"

namespace closwright::audit {

/// A planned link as it really is.
struct Relink {
  std::uint32_t fabric = 0;
  cluster::LinkId link = 0;
  cluster::NodeId a = 0;
  cluster::NodeId b = 0;
  base::Rate speed;  ///< Zero if it is not there.
};

/// How the network differs from the description because of a finding, in a form that can be simulated.
struct Effect {
  std::vector<description::Fault> faults;  ///< With the plan's names.
  std::vector<std::string> overrides;      ///< As for --set.
  std::vector<Relink> links;
  bool needs_packets = false;  ///< The flow engine cannot see it.
  /// Effects with the same text here may share a run when there are too many to run each. Empty: none may.
  std::string alike;

  [[nodiscard]] bool empty() const { return faults.empty() && overrides.empty() && links.empty(); }
};

/// What a finding costs the job that it slows most.
struct Price {
  std::string job;
  base::Time planned{};
  std::optional<base::Time> time;  ///< Absent if the job cannot finish.
  std::string engine;
  std::string shared_with;  ///< The key of the alike finding that was simulated in its place, if one was.

  /// As a share of the planned time; infinite if the job cannot finish.
  [[nodiscard]] double slowdown() const;
};

/// One line of the crew's work list.
struct Step {
  /// `unplug` and `plug` are the halves of a move that frees a port for others in between.
  enum class Action : std::uint8_t { remove, unplug, move, plug, add, inspect };

  struct Spot {
    std::string device;  ///< Empty if the action has no such place.
    std::string port;
    std::string rack;
    int unit = 0;
  };

  Action action = Action::move;
  Spot far;  ///< The cable's other end, which a move leaves where it is.
  Spot from;
  Spot to;
};

struct Finding : base::Finding {
  Finding() = default;
  // Implicit, so that a rule with nothing more to say reports a plain finding.
  Finding(base::Finding plain, std::vector<base::Location> seen_at = {})
      : base::Finding(std::move(plain)), evidence(std::move(seen_at)) {}

  std::vector<base::Location> evidence;
  /// Tells it from others of the same code and places, such as the name of a setting. Part of its key.
  std::string topic;
  Effect effect;
  std::vector<Step> steps;  ///< In their order.

  // Filled in after the rules have run.
  std::string family;
  std::string key;  ///< The same in every audit that finds it, for --accept.
  std::optional<Price> price;
  std::string unpriced;  ///< Why one with an effect has no price.
};

/// How much of one thing was seen. What was not seen is "not checked", and never passes or fails.
struct Check {
  std::string what;  ///< In the plural: "links of compute", "PFC settings of switches".
  std::int64_t checked = 0;
  std::int64_t not_checked = 0;
  std::string why;                 ///< Why those were not, and what to collect. A sentence.
  std::vector<std::string> where;  ///< Their devices.
};

struct Report {
  struct Section {
    std::string name;
    std::shared_ptr<const nlohmann::ordered_json> value;
  };

  std::vector<Finding> findings;
  std::vector<Finding> accepted;
  std::vector<Check> checks;
  std::vector<Section> sections;        ///< Top-level fields of the JSON.
  std::string summary;                  ///< Whole lines, shown after the verdict.
  std::vector<base::OutputFile> files;  ///< For --out, with paths below that folder.

  void add(Finding finding) { findings.push_back(std::move(finding)); }
  void add(base::Finding finding, std::vector<base::Location> evidence) {
    findings.emplace_back(std::move(finding), std::move(evidence));
  }
  void section(std::string name, nlohmann::ordered_json value);

  [[nodiscard]] std::int64_t count(base::Severity severity) const;
};

nlohmann::ordered_json to_json(const Report& report);

/// The verdict, each family's summary, and what was and was not checked.
std::string summary(const Report& report);

/// For a terminal: each finding with its price and evidence in its message. Only the first few of each code.
base::Findings readable(const Report& report);

}  // namespace closwright::audit
