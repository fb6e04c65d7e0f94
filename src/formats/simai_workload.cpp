#include "formats/simai_workload.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/quantity.hpp"
#include "base/text.hpp"
#include "formats/ns3_tokens.hpp"

namespace closwright::formats {
namespace {

namespace limits = base::limits;

constexpr std::int64_t most_layers = 4'194'304;
constexpr std::int64_t most_steps = 32'768;

void read_policy(Ns3Tokens& tokens, SimaiWorkload& workload) {
  const std::vector<std::string> known{"HYBRID_TRANSFORMER_FWD_IN_BCKWD", "HYBRID_TRANSFORMER", "DATA",
                                       "MODEL"};
  const std::string_view policy = tokens.next();
  if (std::ranges::count(known, policy) == 0) {
    throw base::InputError(tokens.where(),
                           base::quote(policy) + " does not start a SimAI workload that can be run",
                           base::suggest(policy, known));
  }
  if (policy == "DATA") workload.tp = 1;
  workload.header_line = tokens.where().line;
}

std::set<std::size_t> read_layer_list(Ns3Tokens& tokens, std::string_view key) {
  std::set<std::size_t> layers;
  for (std::int64_t left = tokens.integer(key, 0, most_layers); left > 0; --left)
    layers.insert(static_cast<std::size_t>(tokens.integer(key, 0, most_layers)));
  return layers;
}

/// Returns false for a key that it does not know.
bool read_key(std::string_view key, Ns3Tokens& tokens, SimaiWorkload& workload) {
  const auto count = [&](std::int64_t least, std::int64_t most) {
    return static_cast<int>(tokens.integer(key, least, most));
  };
  if (key == "model_parallel_NPU_group") {
    workload.tp = count(0, limits::gpus);
  } else if (key == "ep" || key == "pp") {
    (key == "ep" ? workload.ep : workload.pp) = count(1, limits::gpus);
  } else if (key == "vpp" || key == "ga") {
    (key == "vpp" ? workload.vpp : workload.ga) = count(1, most_steps);
  } else if (key == "all_gpus") {
    workload.gpus = count(1, limits::gpus);
  } else if (key == "pp_comm") {
    workload.pp_bytes = tokens.integer(key, 0, limits::size);
  } else if (key == "checkpoints" || key == "checkpoint_initiates") {
    (key == "checkpoints" ? workload.checkpoints : workload.recomputing) = read_layer_list(tokens, key);
  } else {
    return false;
  }
  return true;
}

/// The header ends with its line. Returns the count of layers, which follows it.
std::int64_t read_header(Ns3Tokens& tokens, SimaiWorkload& workload) {
  read_policy(tokens, workload);
  while (true) {
    std::string_view word = tokens.field("count of layers", [](std::string_view text) { return text; });
    if (tokens.where().line != workload.header_line) {
      return base::located(tokens.where(), "count of layers",
                           [&] { return base::parse_integer(word, 1, most_layers); });
    }
    if (word.ends_with(':')) word.remove_suffix(1);
    if (!read_key(word, tokens, workload)) workload.unread.push_back(base::quote(word) + " in the header");
  }
}

void parse_collective(std::string_view word, SimaiPhase& phase) {
  static const std::vector<std::string> names{"NONE", "ALLREDUCE", "ALLGATHER", "REDUCESCATTER", "ALLTOALL"};
  static constexpr std::array<std::string_view, 3> suffixes{"", "_EP", "_DP_EP"};
  const std::string_view stem = word.substr(0, word.find('_'));
  const auto name = std::ranges::find(names, stem);
  const auto* const suffix = std::ranges::find(suffixes, word.substr(stem.size()));
  if (name == names.end() || suffix == suffixes.end()) {
    throw base::ValueError(base::quote(word) + " is not a collective",
                           base::suggest(stem, names) + " _EP or _DP_EP may follow.");
  }
  phase.op = static_cast<SimaiPhase::Op>(name - names.begin());
  phase.suffix = static_cast<SimaiPhase::Suffix>(suffix - suffixes.begin());
}

base::Time read_nanoseconds(Ns3Tokens& tokens, std::string_view name) {
  return tokens.field(name, [](std::string_view word) {
    return base::from_seconds(base::parse_number(word, 0, base::to_seconds(limits::time) * 1e9) / 1e9);
  });
}

SimaiPhase read_phase(Ns3Tokens& tokens, const std::string& name) {
  SimaiPhase phase{read_nanoseconds(tokens, name + " time")};
  tokens.field(name + " collective", [&](std::string_view word) { parse_collective(word, phase); });
  phase.bytes = tokens.integer(name + " size", 0, limits::size);
  return phase;
}

SimaiLayer read_layer(Ns3Tokens& tokens) {
  tokens.field("name", [](std::string_view) {});
  const base::Location row = tokens.where();
  tokens.field("reserved field", [](std::string_view word) {
    if (word != "-1") base::parse_integer(word, 0, most_layers);
  });
  const SimaiLayer layer{read_phase(tokens, "forward"), read_phase(tokens, "input gradient"),
                         read_phase(tokens, "weight gradient"), read_nanoseconds(tokens, "update time")};
  if (tokens.where().line != row.line)
    throw base::InputError(row, "this row has fewer than 12 fields", "Give each layer one whole line.");
  return layer;
}

void check_checkpoints(const SimaiWorkload& workload) {
  for (const std::size_t layer : workload.recomputing) {
    if (layer < workload.layers.size() && !workload.checkpoints.empty() &&
        *workload.checkpoints.begin() <= layer)
      continue;
    throw base::InputError(
        {workload.file, workload.header_line},
        fmt::format("checkpoint_initiates: layer {} does not exist, or follows no checkpoint", layer),
        "Count layers from 0, and list an earlier one under 'checkpoints'.");
  }
}

}  // namespace

bool is_simai_workload(const std::filesystem::path& path) {
  try {
    const Ns3Tokens tokens(path);
    return tokens.peek().starts_with("HYBRID_") || tokens.peek() == "DATA" || tokens.peek() == "MODEL";
  } catch (const base::InputError&) {
    return false;  // It is not text.
  }
}

SimaiWorkload read_simai_workload(const std::filesystem::path& path) {
  Ns3Tokens tokens(path);
  SimaiWorkload workload{path.string()};
  const std::int64_t layers = read_header(tokens, workload);
  for (std::int64_t i = 0; i < layers; ++i) {
    tokens.start_record("layer", i, layers);
    workload.layers.push_back(read_layer(tokens));
  }
  if (const Ns3Rest rest = tokens.rest(); rest.lines > 0) {
    workload.unread.push_back(fmt::format("{} from line {} on, beyond the declared count",
                                          base::counted(rest.lines, "line"), rest.first_line));
  }
  check_checkpoints(workload);
  return workload;
}

}  // namespace closwright::formats
