#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "audit/report.hpp"
#include "audit/subject.hpp"
#include "formats/observed/host/nccl.hpp"

namespace closwright::audit::nccl {

/// Of those that evidence shows, the first is taken for the cause.
enum class Cause : std::uint8_t {
  sockets,
  no_gpudirect,
  rail_missing,
  slow_link,
  slow_node,
  no_nvls,
  collisions,
  oversubscription,
  unknown
};

struct CauseWords {
  std::string_view name;
  std::string_view phrase;
  std::string_view remedy;
};
const CauseWords& words_of(Cause cause);

/// What a log or another file shows about one host.
struct Clue {
  Cause cause = Cause::unknown;
  std::string host;  ///< Empty if it holds for all.
  std::string text;
  base::Location where;
};

/// A fault that was simulated, and the bus bandwidth that it gave at the judged size.
struct Hypothesis {
  Cause cause = Cause::unknown;
  std::string text;
  double busbw = 0;
  bool fits = false;
};

enum class Verdict : std::uint8_t { not_checked, as_expected, slow, faster };

/// One run of nccl-tests, and what the audit makes of it. Bandwidths are in GB/s.
struct Run {
  const formats::NcclTest* test = nullptr;
  base::Location where;
  std::vector<Device> hosts;                    ///< In the order of their ranks.
  std::vector<std::optional<double>> expected;  ///< By row.
  std::optional<std::size_t> judged;            ///< The row that the verdict rests on.
  std::optional<double> ideal;                  ///< At that row, if the switches held nothing up.
  Verdict verdict = Verdict::not_checked;
  std::string why;  ///< Why it was not checked.
  std::vector<std::string> assumptions;
  std::vector<Clue> clues;
  std::vector<Hypothesis> hypotheses;
  std::optional<Cause> cause;
  bool all_rails_used = false;  ///< The log rules out a missing rail.

  [[nodiscard]] double measured() const { return test->rows[*judged].busbw_gbyte_s; }
  [[nodiscard]] double share() const { return measured() / *expected[*judged]; }
  [[nodiscard]] std::vector<std::string> host_names() const;
  [[nodiscard]] std::string title() const;
};

/// Smaller sizes are bound by the time to launch a collective, which the model underrates.
inline constexpr base::Bytes least_judged_size = base::Bytes{128} << 20U;

/// Fills in `clues`, from the logs, the hosts' other files and what the cabling rules have found.
void find_clues(const Subject& subject, const Report& report, std::span<Run> runs);

/// Fills in the expected curves, the verdicts and the causes.
void compare_with_plan(const Subject& subject, std::span<Run> runs);

void add_findings(std::span<const Run> runs, Report& report);
nlohmann::ordered_json to_json(std::span<const Run> runs);
std::string summary(std::span<const Run> runs);

}  // namespace closwright::audit::nccl
