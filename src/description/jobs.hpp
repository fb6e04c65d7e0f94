#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "base/error.hpp"
#include "base/units.hpp"

namespace closwright::description {

inline constexpr int roce_udp_port = 4791;
inline constexpr int roce_priority = 3;  ///< By custom.

struct Flow {
  int src = 0;
  int dst = 0;
  base::Bytes size = 0;
  base::Time start{};
  std::optional<int> priority;
  int port = roce_udp_port;
  int line = 0;  ///< In its list's file.
};

struct Flows {
  std::string file;
  std::vector<Flow> list;
};

struct Pattern {
  enum class Kind : std::uint8_t { permutation, incast, all_to_all, poisson };

  base::Location where;
  Kind kind = Kind::permutation;
  base::Bytes size = 0;
  std::optional<std::filesystem::path> cdf;
  double load = 0;
  std::optional<base::Time> duration;
  std::optional<int> count;
};

enum class CollectiveOp : std::uint8_t { all_reduce, all_gather, reduce_scatter, all_to_all, broadcast };
enum class Algorithm : std::uint8_t { automatic, ring };

struct Collective {
  base::Location where;
  CollectiveOp op = CollectiveOp::all_reduce;
  base::Bytes size = 0;
  Algorithm algorithm = Algorithm::automatic;
  std::optional<int> channels;
  int repeat = 1;
};

std::string_view name_of(Pattern::Kind kind);
std::string_view name_of(CollectiveOp op);

enum class Placement : std::uint8_t { packed, spread, random };

struct Job {
  std::string name;
  base::Location where;
  std::variant<Flows, Pattern, Collective> work;
  std::optional<int> gpus;
  std::vector<int> ranks;
  Placement placement = Placement::packed;
  std::optional<std::string> fabric;
  base::Time start{};
  int priority = 0;
};

}  // namespace closwright::description
