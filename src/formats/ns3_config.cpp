#include "formats/ns3_config.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "formats/ns3_tokens.hpp"

namespace closwright::formats {
namespace {

constexpr std::string_view keys =
    "ACK_HIGH_PRIO ALPHA_RESUME_INTERVAL BUFFER_SIZE CC_MODE CLAMP_TARGET_RATE DATA_RATE DCTCP_RATE_AI "
    "ENABLE_QCN ENABLE_TRACE ERROR_RATE_PER_LINK EWMA_GAIN FAST_REACT FAST_RECOVERY_TIMES FCT_OUTPUT_FILE "
    "FLOW_FILE GLOBAL_T HAS_WIN INT_MULTI KMAX_MAP KMIN_MAP L2_ACK_INTERVAL L2_BACK_TO_ZERO L2_CHUNK_SIZE "
    "LINK_DELAY LINK_DOWN MIN_RATE MI_THRESH MULTI_RATE PACKET_PAYLOAD_SIZE PAUSE_TIME PFC_OUTPUT_FILE "
    "PINT_LOG_BASE PINT_PROB PMAX_MAP QLEN_MON_END QLEN_MON_FILE QLEN_MON_START RATE_AI RATE_BOUND "
    "RATE_DECREASE_INTERVAL RATE_HAI RP_TIMER SAMPLE_FEEDBACK SIMULATOR_STOP_TIME TOPOLOGY_FILE TRACE_FILE "
    "TRACE_OUTPUT_FILE USE_DYNAMIC_PFC_THRESHOLD U_TARGET VAR_WIN";

constexpr base::Bytes largest_file = base::Bytes{1} << 20;
constexpr std::int64_t most_map_entries = 1000;

bool looks_like_key(std::string_view word) {
  return word.front() >= 'A' && word.front() <= 'Z' &&
         word.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_") == std::string_view::npos;
}

void read_values(Ns3Tokens& tokens, Ns3Setting& setting) {
  const bool is_map = setting.key.ends_with("_MAP");
  std::int64_t count = setting.key == "LINK_DOWN" ? 3 : 1;
  if (is_map) count = 2 * tokens.integer("count of " + setting.key, 0, most_map_entries);
  while (std::ssize(setting.values) < count) {
    if (tokens.peek().empty() || is_ns3_key(tokens.peek())) {
      throw base::InputError({tokens.where().file, setting.line},
                             fmt::format("{} needs {}, but has {}", setting.key,
                                         base::counted(count, "value"), setting.values.size()),
                             is_map ? "Write a count, then that many pairs of a speed in bit/s and a value."
                                    : "Add what is missing, or remove the key.");
    }
    setting.values.emplace_back(tokens.next());
  }
}

}  // namespace

std::vector<std::string> ns3_keys() {
  const std::vector<std::string_view> names = base::split(keys, ' ');
  return {names.begin(), names.end()};
}

bool is_ns3_key(std::string_view word) {
  static const std::vector<std::string_view> sorted = base::split(keys, ' ');
  return std::ranges::binary_search(sorted, word);
}

std::vector<Ns3Setting> read_ns3_config(const std::filesystem::path& path) {
  Ns3Tokens tokens(path, largest_file);
  std::vector<Ns3Setting> settings;
  for (std::string_view word = tokens.next(); !word.empty(); word = tokens.next()) {
    const int line = tokens.where().line;
    if (!settings.empty() && settings.back().line == line && !is_ns3_key(settings.back().key) &&
        !looks_like_key(word)) {
      settings.back().values.emplace_back(word);
      continue;
    }
    settings.push_back({std::string(word), {}, line});
    if (is_ns3_key(word)) read_values(tokens, settings.back());
  }
  return settings;
}

}  // namespace closwright::formats
