#include <algorithm>
#include <set>

#include "tenancy/verify/judge.hpp"

namespace closwright::tenancy::verify {

Judge::Judge(Forwarding& forwarding, const Wishes& wishes, Result& result)
    : forwarding_(forwarding),
      network_(forwarding.network()),
      wishes_(wishes),
      result_(result),
      crowd_of_(network_.ports.size(), none),
      ports_of_(wishes.servers()),
      component_of_(components(network_, [](PortId /*port*/) { return true; })),
      latest_(network_.ports.size(), none) {
  std::map<std::tuple<std::uint32_t, std::uint32_t, TableId, int, bool, std::vector<const Filter*>>,
           std::uint32_t>
      known;
  for (PortId id = 0; id < network_.ports.size(); ++id) {
    const Port& port = network_.ports[id];
    if (port.server == none) continue;
    const auto [entry, is_new] = known.try_emplace(
        {port.device, wishes.kind_of[port.server], port.table, port.vlan(), port.own != nullptr, port.in},
        crowds_.size());
    if (is_new) crowds_.push_back({{}, admitted(forwarding, port)});
    crowd_of_[id] = entry->second;
    crowds_[entry->second].ports.push_back(id);
    ports_of_[port.server].push_back(id);
  }
}

void Judge::run() {
  for (const Crowd& crowd : crowds_) {
    const std::vector<Parcel> arrived =
        send(forwarding_, crowd.ports.front(), crowd.admitted, {}, result_.doubts);
    find_leaks(crowd, arrived);
    find_reflections(crowd, arrived);
    find_relays(crowd, arrived);
    find_gaps(crowd, arrived);
  }
}

/// Returns the case if it is new, with the path of `first` as the start of its example.
Case* Judge::note_leak(Case::How how, const Crowd& crowd, Source at, const Parcel& first, ServerId victim) {
  PortId from = none;
  for (const PortId port : crowd.ports) {
    if (server_at(port) == victim) continue;
    if (victim != none) result_.leaking[server_at(port)].add(victim);
    const std::vector<Pattern>& own = network_.ports[port].addresses;
    if (from == none || (!own.empty() && how == Case::How::direct && first.box.source == own.front()))
      from = port;
  }
  if (from == none) return nullptr;
  Case& found = result_.case_of(how, kind_of(crowd).member, at);
  for (const PortId port : crowd.ports) found.senders.add(server_at(port));
  if (victim != none) found.receivers.add(victim);
  if (!found.packet.empty()) return nullptr;
  const std::vector<Pattern>& own = network_.ports[from].addresses;
  const Box packet = example_of(first.box, own.empty() ? Pattern{} : own.front());
  found.from = server_at(from);
  found.to = victim;
  found.packet = show(packet);
  found.path = follow(forwarding_, from, packet, first.port, true);
  return &found;
}

void Judge::find_leaks(const Crowd& crowd, const std::vector<Parcel>& arrived) {
  const Port& entry = network_.ports[crowd.ports.front()];
  const Wishes::Kind& kind = kind_of(crowd);
  Servers reached(wishes_.servers());
  std::map<Source, Servers> noted;
  for (const Parcel& parcel : arrived) {
    if (parcel.port == none) {
      note_leak(Case::How::tunnel, crowd, parcel.rule, parcel, none);
      continue;
    }
    const ServerId to = server_at(parcel.port);
    reached.add(to);
    if (kind.open.has(to)) continue;
    // Between VRFs it is a route that should not be there.
    const bool by_route = !network_.is_main(entry.table) && wishes_.of(to).member != kind.member;
    const Source at = by_route ? parcel.route : parcel.rule;
    Servers& known = noted.try_emplace(at, wishes_.servers()).first->second;
    if (known.has(to)) continue;
    const Boxes unwanted = without({parcel.box}, wishes_.allowed(entry.server, to));
    if (unwanted.empty()) continue;
    known.add(to);
    note_leak(Case::How::direct, crowd, at, {.box = unwanted.front(), .port = parcel.port}, to);
  }
  for (const PortId port : crowd.ports) result_.reached[server_at(port)].add(reached);
}

const Judge::Echo& Judge::echo(PortId port, Pattern addresses) {
  const auto [entry, is_new] = echoes_.try_emplace({crowd_of_[port], addresses});
  Echo& found = entry->second;
  if (!is_new) return found;
  found.servers = Servers(wishes_.servers());
  for (const Parcel& parcel : send(forwarding_, port, crowds_[crowd_of_[port]].admitted,
                                   {.destination = addresses}, result_.doubts)) {
    if (parcel.port == none || found.servers.has(server_at(parcel.port))) continue;
    found.servers.add(server_at(parcel.port));
    found.examples.emplace(server_at(parcel.port), parcel);
  }
  return found;
}

/// A server that may send under another's address has the answers sent there.
void Judge::find_reflections(const Crowd& crowd, const std::vector<Parcel>& arrived) {
  const Wishes::Kind& kind = kind_of(crowd);
  const ServerId first = server_at(crowd.ports.front());
  const bool alone = std::ranges::all_of(crowd.ports, [&](PortId port) { return server_at(port) == first; });
  Boxes own;
  for (const PortId port : crowd.ports) {
    if (!alone && !kind.open.has(first)) break;
    for (const Prefix address : network_.ports[port].routed != nullptr
                                    ? network_.ports[port].routed->addresses
                                    : std::vector<Prefix>{})
      own.push_back({.source = Pattern::of(address)});
  }
  std::optional<Pattern> source;
  bool forged = false;
  std::set<std::pair<std::uint32_t, Pattern>> tried;
  for (const Parcel& parcel : arrived) {
    if (parcel.port == none || !kind.wanted.has(server_at(parcel.port))) continue;
    if (source != parcel.box.source)
      forged = !without({{.source = source.emplace(parcel.box.source)}}, own).empty();
    if (!forged || (alone && server_at(parcel.port) == first) ||
        !tried.emplace(crowd_of_[parcel.port], *source).second)
      continue;
    // A server of the same kind can answer only to where these can send themselves.
    if (&wishes_.of(server_at(parcel.port)) == &kind) continue;
    const Echo& answers = echo(parcel.port, *source);
    Servers victims = answers.servers;
    victims.remove(kind.open);
    for (const ServerId victim : victims.list()) {
      const Parcel& answer = answers.examples.at(victim);
      if (!wishes_.of(server_at(parcel.port)).wanted.has(victim) || victim == server_at(parcel.port))
        continue;
      Parcel asked = parcel;
      asked.box.source = {answer.box.destination.value, ~0U};
      Case* found = note_leak(Case::How::reflected, crowd, parcel.rule, asked, victim);
      if (found == nullptr) continue;
      found->path.push_back({"the server there", "answers to the forged source", {}});
      std::ranges::move(
          follow(forwarding_, parcel.port, example_of(answer.box, parcel.box.destination), answer.port, true),
          std::back_inserter(found->path));
    }
  }
}

/// A service that is handed packets for others may pass them on, as any Linux with ip_forward does.
void Judge::find_relays(const Crowd& crowd, const std::vector<Parcel>& arrived) {
  const Wishes::Kind& kind = kind_of(crowd);
  for (const Parcel& parcel : arrived) {
    if (parcel.port == none) continue;
    const Port& port = network_.ports[parcel.port];
    if (std::ranges::any_of(port.addresses, [&](Pattern own) { return own.holds(parcel.box.destination); }))
      continue;
    if (!kind.wanted.has(port.server) ||
        !wishes_.policy->members[wishes_.of(port.server).member].spec->service)
      continue;
    for (const PortId out : ports_of_[port.server]) {
      for (const Parcel& passed :
           send(forwarding_, out, crowds_[crowd_of_[out]].admitted, parcel.box, result_.doubts)) {
        if (passed.port == none || kind.open.has(server_at(passed.port))) continue;
        Case* found = note_leak(Case::How::relayed, crowd, parcel.route,
                                {.box = passed.box, .port = parcel.port}, server_at(passed.port));
        if (found == nullptr) continue;
        found->path.push_back({"the service there", "passes it on, if it forwards", {}});
        std::ranges::move(follow(forwarding_, out, example_of(passed.box), passed.port, true),
                          std::back_inserter(found->path));
      }
    }
  }
}

}  // namespace closwright::tenancy::verify
