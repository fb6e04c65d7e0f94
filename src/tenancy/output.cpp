#include "tenancy/output.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "base/columns.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "tenancy/numbers.hpp"
#include "tenancy/server_names.hpp"

namespace closwright::tenancy {
namespace {

using base::counted;
using base::Json;

std::string shell_word(const std::string& word) {
  const auto is_safe = [](char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 ||
           std::string_view("._-/=,").find(c) != std::string_view::npos;
  };
  if (std::ranges::all_of(word, is_safe)) return word;
  std::string quoted = "'";
  for (const char c : word) quoted += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return quoted + "'";
}

Json usage_json(std::span<const cluster::ServerId> servers, const cluster::Cluster& cluster,
                const Seats& seats) {
  const Usage usage = seats.usage(servers);
  return {{"servers", hostlist_of(servers, cluster)},
          {"server_count", servers.size()},
          {"gpus", usage.gpus},
          {"leaves", usage.leaves},
          {"pods", usage.pods}};
}

std::vector<std::string> row_of(const std::string& name, const Json& own, const std::string& uses) {
  const auto shown = [&](const char* key, const auto& show) {
    return own.at(key).is_null() ? std::string("-") : show(own.at(key).get<double>());
  };
  return {name,
          own.at("id").dump(),
          base::grouped(own.at("server_count")),
          base::grouped(own.at("gpus")),
          base::grouped(own.at("leaves")),
          base::grouped(own.at("pods")),
          shown("priority", [](double priority) { return fmt::format("{:g}", priority); }),
          shown("floor", [](double share) { return fmt::format("{:.0f}%", share * 100); }),
          shown("cap_gbps", [](double gbps) { return fmt::format("{:g}G", gbps); }),
          uses,
          own.at("servers")};
}

}  // namespace

std::string command_line(const Request& request, const std::filesystem::path& file) {
  std::string line = fmt::format("closwright tenant {} {} {}", name_of(request.action),
                                 shell_word(file.string()), shell_word(request.tenant));
  if (!request.servers.empty()) line += " --servers " + shell_word(request.servers);
  if (request.gpus > 0) line += fmt::format(" --gpus {}", request.gpus);
  for (const std::string& assignment : request.with) line += " --with " + shell_word(assignment);
  return line;
}

Json to_json(const Edit& edit, const std::filesystem::path& file) {
  return {{"action", name_of(edit.action)},
          {"tenant", edit.tenant},
          {"id", edit.id},
          {"servers", edit.servers},
          {"server_count", edit.server_count},
          {"gpus", edit.gpus},
          {"with", edit.with},
          {"after", {{"gpus", edit.usage.gpus}, {"leaves", edit.usage.leaves}, {"pods", edit.usage.pods}}},
          {"pinned", edit.pinned},
          {"undo", command_line(edit.undo, file)}};
}

std::string summary(const Edit& edit, bool dry_run) {
  static constexpr std::array<std::string_view, 4> done{"Added", "Grew", "Shrank", "Removed"};
  std::string text = fmt::format(
      "{} {} (id {}) {} {} and {}: {}\n",
      dry_run ? fmt::format("Would {}", name_of(edit.action))
              : std::string(done.at(static_cast<std::size_t>(edit.action))),
      edit.tenant, edit.id, edit.action == Action::add || edit.action == Action::remove ? "with" : "by",
      counted(edit.server_count, "server"), counted(edit.gpus, "GPU"), base::printable(edit.servers));
  if (edit.usage.leaves > 0) {
    text += fmt::format("It {} {} on {} {} in {}.\n", dry_run ? "would have" : "has",
                        counted(edit.usage.gpus, "GPU"), base::grouped(edit.usage.leaves),
                        edit.usage.leaves == 1 ? "leaf" : "leaves", counted(edit.usage.pods, "pod"));
  }
  if (!edit.with.empty()) text += fmt::format("Its keys: {}.\n", base::printable(base::join(edit.with)));
  if (!edit.pinned.empty())
    text +=
        fmt::format("So that it stays, the id is written down for {}.\n", base::join(edit.pinned, "and", 6));
  return text;
}

Json listing(const description::Description& description, const cluster::Cluster& cluster,
             base::Findings& findings) {
  const Policy policy = resolve_policy(description, cluster);
  const Seats seats(description, cluster, policy);
  doubt_split_domains(cluster, policy, findings);
  Json json{{"format", description::format_version},
            {"gpus", cluster.gpu_count()},
            {"tenants", Json::object()},
            {"services", Json::object()}};
  for (const Member& member : policy.members) {
    const description::Tenant& spec = *member.spec;
    Json own{{"id", spec.id}};
    own.update(usage_json(member.servers, cluster, seats));
    Json& partners = own[spec.service ? "used_by" : "uses"] = Json::array();
    for (const MemberId partner : member.partners) partners.push_back(policy.members[partner].spec->name);
    own["priority"] = base::or_null(spec.priority);
    own["floor"] = base::or_null(spec.floor);
    own["cap_gbps"] = spec.cap ? Json(spec.cap->gbps()) : Json();
    json[spec.service ? "services" : "tenants"][spec.name] = std::move(own);
  }
  std::vector<cluster::ServerId> free;
  for (cluster::ServerId server = 0; server < policy.owner.size(); ++server) {
    if (policy.owner[server] == cluster::none) free.push_back(server);
  }
  json["free"] = usage_json(free, cluster, seats);
  json["free"]["gpus_in_one_pod"] = seats.most_free(Seats::pod);
  json["free"]["gpus_on_one_set_of_leaves"] = seats.most_free(Seats::leaf);
  json["free"]["priorities"] = free_priorities(description);
  return json;
}

std::string listing_summary(const Json& listing) {
  const Json& free = listing.at("free");
  const std::int64_t gpus = listing.at("gpus");
  std::string text = fmt::format("{} and {}: {} of {} taken, {} free.\n",
                                 counted(std::ssize(listing.at("tenants")), "tenant"),
                                 counted(std::ssize(listing.at("services")), "service"),
                                 base::grouped(gpus - free.at("gpus").get<std::int64_t>()),
                                 counted(gpus, "GPU"), base::grouped(free.at("gpus")));
  std::vector<std::vector<std::string>> rows{
      {"name", "id", "servers", "GPUs", "leaves", "pods", "priority", "floor", "cap", "uses", "names"}};
  for (const auto& [name, own] : listing.at("tenants").items()) {
    const auto uses = own.at("uses").get<std::vector<std::string>>();
    rows.push_back(row_of(name, own, uses.empty() ? "-" : base::join(uses, "and", 3)));
  }
  for (const auto& [name, own] : listing.at("services").items())
    rows.push_back(row_of(name, own, "(service)"));
  if (rows.size() > 1) text += "\n" + base::columns(rows, "<>>>>>>>><<");
  if (free.at("server_count") > 0) {
    text += fmt::format("\nFree: {}\n  A new tenant gets up to {} in one pod, and {} on one set of leaves.\n",
                        base::printable(free.at("servers").get<std::string>()),
                        counted(free.at("gpus_in_one_pod"), "GPU"),
                        base::grouped(free.at("gpus_on_one_set_of_leaves")));
  }
  return text + fmt::format("Traffic classes left for floors: {}.\n", free.at("priorities").size());
}

}  // namespace closwright::tenancy
