#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "audit/nccl/run.hpp"
#include "base/json.hpp"
#include "base/text.hpp"

namespace closwright::audit::nccl {
namespace {

using base::Json;
using Row = formats::NcclTest::Row;

constexpr std::array<std::string_view, 4> verdict_names{"not-checked", "as-expected", "slow", "faster"};

Json rows_of(const Run& run) {
  Json rows = Json::array();
  for (std::size_t i = 0; i < run.test->rows.size(); ++i) {
    const Row& row = run.test->rows[i];
    rows.push_back({{"size_bytes", row.size},
                    {"time_us", row.time_us},
                    {"busbw_gbyte_s", row.busbw_gbyte_s},
                    {"expected_busbw_gbyte_s", base::or_null(run.expected[i])},
                    {"wrong", row.wrong}});
  }
  return rows;
}

Json json_of(const Run& run) {
  Json json{{"source", run.where.text()},
            {"collective", run.test->collective.empty() ? Json() : Json(run.test->collective)},
            {"ranks", run.test->rank_count == 0 ? Json() : Json(run.test->rank_count)},
            {"hosts", run.host_names()},
            {"verdict", verdict_names.at(static_cast<std::size_t>(run.verdict))},
            {"why", run.why},
            {"judged", nullptr},
            {"cause", run.cause ? Json(words_of(*run.cause).name) : Json()},
            {"clues", Json::array()},
            {"hypotheses", Json::array()},
            {"assumptions", run.assumptions},
            {"rows", rows_of(run)}};
  if (run.judged) {
    json["judged"] = {{"size_bytes", run.test->rows[*run.judged].size},
                      {"busbw_gbyte_s", run.measured()},
                      {"expected_busbw_gbyte_s", *run.expected[*run.judged]},
                      {"non_blocking_busbw_gbyte_s", base::or_null(run.ideal)}};
  }
  for (const Clue& clue : run.clues) {
    json["clues"].push_back({{"cause", words_of(clue.cause).name},
                             {"host", clue.host},
                             {"text", clue.text},
                             {"source", clue.where.text()}});
  }
  for (const Hypothesis& hypothesis : run.hypotheses) {
    json["hypotheses"].push_back({{"cause", words_of(hypothesis.cause).name},
                                  {"text", hypothesis.text},
                                  {"busbw_gbyte_s", hypothesis.busbw},
                                  {"fits", hypothesis.fits}});
  }
  return json;
}

std::string headline(const Run& run) {
  if (run.test->rows.empty()) return run.title() + ": no rows.\n";
  if (!run.judged) {
    const Row& peak = *std::ranges::max_element(run.test->rows, {}, &Row::busbw_gbyte_s);
    return fmt::format("{}: at best {:.1f} GB/s, at {}; its speed is not checked.\n", run.title(),
                       peak.busbw_gbyte_s, base::show_bytes(peak.size));
  }
  std::string verdict = run.verdict == Verdict::as_expected ? "as expected" : "faster than expected";
  if (run.verdict == Verdict::slow) verdict = fmt::format("slow (cause: {})", words_of(*run.cause).phrase);
  return fmt::format("{}: {}, {:.1f} GB/s against {:.1f} simulated.\n", run.title(), verdict, run.measured(),
                     *run.expected[*run.judged]);
}

/// Both curves at the largest sizes: a bar for the measured, and a mark for the simulated.
std::string curves(const Run& run) {
  constexpr std::size_t most_rows = 10;
  constexpr std::size_t width = 32;
  const std::vector<Row>& rows = run.test->rows;
  const std::size_t first = rows.size() - std::min(rows.size(), most_rows);
  double top = 0;
  for (std::size_t i = first; i < rows.size(); ++i) {
    top = std::max({top, rows[i].busbw_gbyte_s, run.expected[i].value_or(0)});
  }
  const auto cells = [&](double busbw) { return static_cast<std::size_t>(busbw / top * width); };
  std::string text =
      fmt::format("{:>12} {:>11} {:>12}  bus bandwidth in GB/s\n", "size", "measured #", "simulated |");
  for (std::size_t i = first; i < rows.size(); ++i) {
    if (!run.expected[i]) continue;
    std::string bar(cells(rows[i].busbw_gbyte_s), '#');
    const std::size_t mark = cells(*run.expected[i]);
    bar.resize(std::max(bar.size(), mark + 1), ' ');
    bar[mark] = '|';
    text += fmt::format("{:>12} {:>11.1f} {:>12.1f}  {}\n", base::show_bytes(rows[i].size),
                        rows[i].busbw_gbyte_s, *run.expected[i], bar);
  }
  return text;
}

}  // namespace

Json to_json(std::span<const Run> runs) {
  Json list = Json::array();
  for (const Run& run : runs) list.push_back(json_of(run));
  return list;
}

std::string summary(std::span<const Run> runs) {
  constexpr std::size_t most_headlines = 6;
  constexpr std::size_t most_curves = 2;
  std::vector<const Run*> order;
  order.reserve(runs.size());
  for (const Run& run : runs) order.push_back(&run);
  std::ranges::stable_sort(
      order, {}, [](const Run* run) { return std::pair(!run->judged, run->judged ? run->share() : 0); });
  std::string text;
  for (std::size_t i = 0; i < std::min(order.size(), most_headlines); ++i) {
    const Run& run = *order[i];
    text += headline(run);
    if (!run.judged) continue;
    for (const std::string& assumption : run.assumptions) text += "  " + assumption + "\n";
    if (i == 0 || (i < most_curves && run.verdict == Verdict::slow)) text += curves(run);
  }
  if (order.size() > most_headlines) {
    text +=
        fmt::format("And {}; --json has them all.\n",
                    base::counted(std::ssize(order) - static_cast<std::int64_t>(most_headlines), "more run"));
  }
  return text;
}

}  // namespace closwright::audit::nccl
