#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "tenancy/document.hpp"
#include "tenancy/seats.hpp"

namespace closwright::tenancy {

enum class Action : std::uint8_t { add, grow, shrink, remove };
inline constexpr std::array<std::string_view, 4> action_names{"add", "grow", "shrink", "remove"};
constexpr std::string_view name_of(Action action) {
  return action_names.at(static_cast<std::size_t>(action));
}

/// One step in a tenant's life.
struct Request {
  Action action = Action::add;
  std::string tenant;
  std::string servers;            ///< A host list, or else
  int gpus = 0;                   ///< how many GPUs are to be chosen.
  std::vector<std::string> with;  ///< Other keys of the tenant, as KEY=YAML. An empty value removes one.
};

/// The command line that makes a request, quoted for a shell.
std::string command_line(const Request& request, const std::filesystem::path& file);

/// What a request has done.
struct Edit {
  Action action = Action::add;
  std::string tenant;
  int id = 0;
  std::string servers;  ///< Those that came or went, as a host list.
  std::int64_t server_count = 0;
  std::int64_t gpus = 0;
  std::vector<std::string> with;    ///< The keys that it set, chosen ones included.
  Usage usage;                      ///< Of the tenant, afterwards.
  std::vector<std::string> pinned;  ///< Others, whose ids were written down so that they stay.
  Request undo;
  description::Description after;
  base::Findings findings;
};

/// Carries out a request in `document`, from which `before` was read, and checks the result. A new tenant
/// gets one of the `freed` ids, which are given oldest first, only if there is no other. Throws InputError.
Edit apply(const Request& request, Document& document, const description::Description& before,
           const cluster::Cluster& cluster, const std::vector<int>& freed);

}  // namespace closwright::tenancy
