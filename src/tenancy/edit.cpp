#include "tenancy/edit.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <unordered_map>

#include "base/hostlist.hpp"
#include "base/limits.hpp"
#include "base/text.hpp"
#include "description/tenant_rules.hpp"
#include "tenancy/numbers.hpp"
#include "tenancy/server_names.hpp"

namespace closwright::tenancy {
namespace {

using base::quote;
using base::ValueError;
using cluster::none;
using cluster::ServerId;
using description::Node;
using description::Tenant;

Node scalar(const std::string& key, const std::string& text) {
  return {.kind = Node::Kind::scalar, .text = text, .key = key};
}

Node parse_key(const std::string& assignment) {
  const std::size_t equals = assignment.find('=');
  if (equals == std::string::npos || equals == 0)
    throw ValueError(quote(assignment) + " is not KEY=VALUE", "Write it as --with cap=100G.");
  Node value =
      description::parse_yaml(assignment.substr(equals + 1), "--with " + assignment.substr(0, equals), false);
  value.key = assignment.substr(0, equals);
  if (value.key == "servers") throw ValueError("--with cannot name servers", "Use --servers.");
  return value;
}

std::string_view section_of(const Tenant& member) { return member.service ? "services" : "tenants"; }

class Editor {
 public:
  Editor(const Request& request, Document& document, const description::Description& before,
         const cluster::Cluster& cluster)
      : request_(request),
        document_(document),
        before_(before),
        cluster_(cluster),
        policy_(resolve_policy(before, cluster)),
        seats_(before, cluster, policy_),
        edit_{.action = request.action, .tenant = request.tenant, .undo = {.tenant = request.tenant}} {}

  Edit run(const std::vector<int>& freed) && {
    find_member();
    for (const std::string& assignment : request_.with) {
      const Node key = parse_key(assignment);
      if (keys_.find(key.key) != nullptr) throw ValueError(quote(key.key) + " is given twice", "Keep one.");
      keys_.children.push_back(key);
    }
    if (request_.action == Action::add) {
      add(freed);
    } else if (request_.action == Action::remove) {
      remove();
    } else {
      resize();
    }
    for (const Node& key : keys_.children) {
      if (key.key != "servers" && key.key != "id") edit_.with.push_back(key.key + "=" + one_line(key));
    }
    pin_and_check();
    return std::move(edit_);
  }

 private:
  [[nodiscard]] const Member& member() const { return policy_.members[member_]; }

  [[nodiscard]] Document::Path path(const std::string& key = "") const {
    Document::Path path{std::string(member_ == none ? "tenants" : section_of(*member().spec)),
                        request_.tenant};
    if (!key.empty()) path.push_back(key);
    return path;
  }

  void find_member() {
    std::vector<std::string> names;
    for (const Member& own : policy_.members) {
      if (own.spec->name == request_.tenant) member_ = static_cast<MemberId>(names.size());
      names.push_back(own.spec->name);
    }
    if (request_.action == Action::add) {
      description::checked_tenant_name(request_.tenant);
      if (member_ == none) return;
      throw ValueError(
          fmt::format("{} is already there, on line {}", quote(request_.tenant), member().spec->where.line),
          "Choose another name, or use 'tenant grow'.");
    }
    if (member_ == none) {
      throw ValueError("there is no tenant " + quote(request_.tenant),
                       names.empty() ? "Add one with 'tenant add'." : base::suggest(request_.tenant, names));
    }
    edit_.id = member().spec->id;
  }

  [[nodiscard]] std::vector<ServerId> named(MemberId holder) const {
    const ServerNames known(cluster_);
    std::set<ServerId> servers;
    for (const std::string& name : base::expand_hostlist(request_.servers, base::limits::gpus)) {
      const ServerId server = known.find(name);
      if (!servers.insert(server).second) throw ValueError(quote(name) + " stands twice", "Keep one.");
      const MemberId owner = policy_.owner[server];
      if (owner == holder) continue;
      throw ValueError(owner == none ? fmt::format("{} is not one of its servers", quote(name))
                                     : fmt::format("{} belongs to {}", quote(name),
                                                   quote(policy_.members[owner].spec->name)),
                       "'tenant list' shows who has which server, and which are free.");
    }
    return {servers.begin(), servers.end()};
  }

  void note_moved(const std::vector<ServerId>& servers) {
    edit_.servers = edit_.undo.servers = hostlist_of(servers, cluster_);
    edit_.server_count = std::ssize(servers);
    edit_.gpus = seats_.usage(servers).gpus;
  }

  /// The servers that come or go.
  std::vector<ServerId> choose() {
    if (request_.servers.empty() == (request_.gpus == 0))
      throw ValueError("it needs either --servers or --gpus", "Name the servers, or say how many GPUs.");
    const bool gives = request_.action == Action::shrink;
    std::vector<ServerId> servers = request_.gpus == 0 ? named(gives ? member_ : none)
                                    : gives            ? seats_.give_back(request_.gpus, member_)
                                                       : seats_.take(request_.gpus, member_);
    if (servers.empty())
      throw ValueError("none of its NVLink domains is as small as " + base::counted(request_.gpus, "GPU"),
                       "Give back more, or name --servers.");
    note_moved(servers);
    if (request_.gpus > 0 && edit_.gpus != request_.gpus) {
      edit_.findings.push_back({"tenant-rounded",
                                base::Severity::note,
                                fmt::format("Whole servers and NVLink domains make {}, not {}.",
                                            base::counted(edit_.gpus, "GPU"), base::grouped(request_.gpus)),
                                {request_.tenant},
                                "Name --servers to choose them yourself."});
    }
    return servers;
  }

  void choose_priority() {
    const Node* floor = keys_.find("floor");
    if (floor == nullptr || floor->kind == Node::Kind::empty || keys_.find("priority") != nullptr ||
        document_.find(path("priority")) != nullptr)
      return;
    const std::vector<int> free = free_priorities(before_);
    if (free.empty()) {
      throw ValueError(
          "no traffic class is left for a floor: 1, 2, 4 and 5 are taken, 3 is the shared one, 0 is for "
          "lossy traffic, 6 for congestion notifications and 7 for control",
          "Leave out the floor, and use caps, which need no class.");
    }
    keys_.children.push_back(scalar("priority", std::to_string(free.front())));
  }

  void add(const std::vector<int>& freed) {
    const std::vector<ServerId> servers = choose();
    std::erase_if(keys_.children, [](const Node& key) { return key.kind == Node::Kind::empty; });
    choose_priority();
    if (keys_.find("id") == nullptr)
      keys_.children.insert(keys_.children.begin(),
                            scalar("id", std::to_string(choose_id(request_.tenant, before_, freed))));
    keys_.children.insert(keys_.children.begin(), scalar("servers", edit_.servers));
    keys_.key = request_.tenant;
    if (document_.find({"tenants"}) == nullptr) {
      document_.set({"tenants"}, {.kind = Node::Kind::map, .children = {keys_}});
    } else {
      document_.set(path(), keys_);
    }
    edit_.usage = seats_.usage(servers);
    edit_.undo = {Action::remove, request_.tenant};
  }

  void remove() {
    if (member().spec->service)
      throw ValueError("it is a service", "Take it out of 'services' and of each tenant's 'uses' by hand.");
    for (const description::Job& job : before_.jobs) {
      if (job.tenant == request_.tenant)
        throw ValueError(fmt::format("job {} on line {} is its", quote(job.name), job.where.line),
                         "Remove the job first.");
    }
    note_moved(member().servers);
    edit_.undo.with = {fmt::format("id={}", edit_.id)};
    for (const Node& key : document_.find(path())->children) {
      if (key.key != "servers" && key.key != "id") edit_.undo.with.push_back(key.key + "=" + one_line(key));
    }
    document_.erase(path());
    if (document_.is_bare({"tenants"})) document_.erase({"tenants"});
  }

  /// Servers that go leave their groups too.
  void trim_groups(const std::vector<ServerId>& gone) {
    if (member().groups.empty() || keys_.find("groups") != nullptr) return;
    const std::string old = one_line(*document_.find(path("groups")));
    bool changed = false;
    for (std::size_t i = 0; i < member().groups.size(); ++i) {
      const std::string& name = member().spec->groups[i].first;
      std::vector<ServerId> left;
      std::ranges::set_difference(member().groups[i], gone, std::back_inserter(left));
      if (left.size() == member().groups[i].size()) continue;
      if (left.empty())
        throw ValueError("its group " + quote(name) + " would have no server",
                         "Remove the group and its rules first.");
      Document::Path group = path("groups");
      group.push_back(name);
      document_.set(group, scalar(name, hostlist_of(left, cluster_)));
      changed = true;
    }
    if (changed) edit_.undo.with.push_back("groups=" + old);
  }

  void resize() {
    if (keys_.find("id") != nullptr)
      throw ValueError("a tenant keeps its id", "Remove the tenant, and add it anew.");
    const std::vector<ServerId> moved = choose();
    std::vector<ServerId> servers;
    std::ranges::set_symmetric_difference(member().servers, moved, std::back_inserter(servers));
    if (servers.empty()) throw ValueError("it would have no server left", "Use 'tenant remove'.");
    document_.set(path("servers"), scalar("servers", hostlist_of(servers, cluster_)));
    trim_groups(moved);
    choose_priority();
    for (const Node& key : keys_.children) {
      const Node* old = document_.find(path(key.key));
      edit_.undo.with.push_back(key.key + "=" + (old == nullptr ? "" : one_line(*old)));
      if (key.kind != Node::Kind::empty) {
        document_.set(path(key.key), key);
      } else {
        if (old == nullptr) throw ValueError("it has no key " + quote(key.key), "Leave that --with out.");
        document_.erase(path(key.key));
      }
    }
    edit_.usage = seats_.usage(servers);
    edit_.undo.action = request_.action == Action::grow ? Action::shrink : Action::grow;
  }

  /// Another whose id was not written down may have been given it by a clash that is now gone.
  void pin_and_check() {
    std::unordered_map<std::string_view, int> ids;
    for (const Member& own : policy_.members) ids.emplace(own.spec->name, own.spec->id);
    for (bool shifted = true; shifted;) {
      shifted = false;
      edit_.after = description::parse(document_.text(), before_.files.front());
      for (const Tenant& own : members_of(edit_.after)) {
        if (own.name == request_.tenant) edit_.id = own.id;
        const auto was = ids.find(own.name);
        if (was == ids.end() || was->second == own.id) continue;
        document_.set({std::string(section_of(own)), own.name, "id"},
                      scalar("id", std::to_string(was->second)));
        edit_.pinned.push_back(own.name);
        shifted = true;
      }
    }
    doubt_split_domains(cluster_, resolve_policy(edit_.after, cluster_), edit_.findings);
  }

  const Request& request_;
  Document& document_;
  const description::Description& before_;
  const cluster::Cluster& cluster_;
  Policy policy_;
  Seats seats_;
  MemberId member_ = none;
  Node keys_{.kind = Node::Kind::map};
  Edit edit_;
};

void doubt_first_and_last(const description::Description& before, Edit& edit) {
  if (!before.tenancy) {
    edit.findings.push_back({"tenant-first",
                             base::Severity::note,
                             "This is the first tenant. From now on, a server of no tenant reaches nothing.",
                             {edit.tenant},
                             "Give every server that is in use to a tenant before you deploy."});
  }
  if (!edit.after.tenancy) {
    edit.findings.push_back({"tenant-last",
                             base::Severity::warning,
                             "That was the last tenant. From now on, every server reaches every other.",
                             {edit.tenant},
                             "Keep a tenant or a service if free servers must stay cut off."});
  }
}

}  // namespace

Edit apply(const Request& request, Document& document, const description::Description& before,
           const cluster::Cluster& cluster, const std::vector<int>& freed) {
  Editor editor(request, document, before, cluster);
  Edit edit =
      base::located({before.where.file},
                    fmt::format("tenant {} {}", name_of(request.action), base::printable(request.tenant)),
                    [&] { return std::move(editor).run(freed); });
  doubt_first_and_last(before, edit);
  return edit;
}

}  // namespace closwright::tenancy
