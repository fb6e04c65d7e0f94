#include "monitor/agent/nic_prober.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

namespace closwright::monitor {
namespace {

using Kind = ProbeMessage::Kind;

constexpr std::size_t there = 0;
constexpr std::size_t back = 1;

int port_of(std::size_t socket) {
  return socket == 0 ? probe_port : first_source_port + static_cast<int>(socket) - 1;
}

/// Some switches quote no more than the UDP header. It is then taken for the latest trace to that peer.
bool is_about(const ProbeSocket::Arrival& complaint, const ProbeMessage& trace) {
  return complaint.expired != 0 && (!complaint.message || complaint.message->token == trace.token);
}

}  // namespace

NicProber::NicProber(ProbingNic nic)
    : nic_(std::move(nic)), sockets_(static_cast<std::size_t>(nic_.source_ports) + 1) {
  for (std::size_t socket = 1; socket < sockets_.size(); ++socket) {
    for (std::size_t target = 0; target < nic_.targets.size(); ++target) flows_.push_back({socket, target});
  }
}

void NicProber::open(const Log& log) {
  std::string problem;
  for (std::size_t i = 0; i < sockets_.size(); ++i) {
    if (sockets_[i].descriptor().is_open() || sockets_[i].open({nic_.address, port_of(i)}, nic_.dscp))
      continue;
    const std::string cause = std::generic_category().message(errno);
    if (!problem.empty()) continue;
    problem = fmt::format("{}: probes cannot use {}:{}: {}. It is tried again.", nic_.place.port,
                          base::dotted(nic_.address), port_of(i), cause);
  }
  if (std::exchange(problem_, problem) != problem && !problem.empty()) log(problem);
}

void NicProber::send_round(Millis from) {
  ++round_;
  for (std::size_t i = 0; i < flows_.size(); ++i) {
    const ProbeSocket& socket = sockets_[flows_[i].socket];
    if (!socket.descriptor().is_open()) continue;
    ++flows_[i].tallies[from].sent;
    sent_[++token_] = {i, from, wall_ns()};
    socket.send(target_of(flows_[i]), {.token = token_});
  }
  if (round_ == 1) return;  // The answers tell how long the paths are.
  trace(there);
  trace(back);
}

void NicProber::trace(std::size_t direction) {
  const auto due = [&](const Flow& flow) { return flow.traces[direction].next(flow.lossy); };
  const auto flow = std::ranges::min_element(flows_, {}, [&](const Flow& each) { return due(each).round; });
  if (flow == flows_.end() || due(*flow).round > round_) return;
  const int hop = due(*flow).hop;
  flow->traces[direction].asked(hop, round_);
  const ProbeMessage message{direction == there ? Kind::trace : Kind::trace_back,
                             static_cast<std::uint8_t>(hop), 0, ++token_};
  asked_[direction] = {static_cast<std::size_t>(flow - flows_.begin()), message};
  sockets_[flow->socket].send(target_of(*flow), message);
}

void NicProber::receive(std::size_t socket, bool complaints) {
  constexpr int most = 256;  // So that a flood on one socket does not starve the others.
  for (int i = 0; i < most; ++i) {
    const auto arrival = sockets_[socket].receive(complaints);
    if (!arrival) return;
    if (socket == 0) {
      answer(*arrival, complaints);
    } else {
      take(socket, *arrival, complaints);
    }
  }
}

void NicProber::answer(const ProbeSocket::Arrival& arrival, bool complaint) {
  if (complaint) {
    const auto found = traced_for_.find(arrival.peer);
    if (found == traced_for_.end() || !is_about(arrival, found->second)) return;
    sockets_[0].send(arrival.peer,
                     {Kind::traced_back, found->second.hop, arrival.expired, found->second.token});
    traced_for_.erase(found);
    return;
  }
  // So a forged sender cannot turn the answers on another service.
  const bool from_agent =
      arrival.peer.port >= first_source_port && arrival.peer.port < first_source_port + most_source_ports;
  if (!arrival.message || !from_agent) return;
  const ProbeMessage& message = *arrival.message;
  if (message.kind == Kind::probe) {
    const auto held = std::clamp<std::int64_t>(wall_ns() - arrival.at_ns, 0, UINT32_MAX);
    sockets_[0].send(arrival.peer, {Kind::answer, static_cast<std::uint8_t>(arrival.switches),
                                    static_cast<std::uint32_t>(held), message.token});
  } else if (message.kind == Kind::trace_back && message.hop >= 1 && message.hop <= Trace::most_hops) {
    if (traced_for_.size() >= 1024) traced_for_.clear();
    traced_for_[arrival.peer] = message;
    sockets_[0].send(arrival.peer, {Kind::trace, message.hop, 0, message.token});
  }
}

void NicProber::take(std::size_t socket, const ProbeSocket::Arrival& arrival, bool complaint) {
  const auto on = [&](std::size_t flow) {
    return flows_[flow].socket == socket && target_of(flows_[flow]) == arrival.peer;
  };
  if (complaint) {
    const std::optional<Asked>& asked = asked_[there];
    if (asked && on(asked->flow) && is_about(arrival, asked->message))
      flows_[asked->flow].traces[there].heard(asked->message.hop, arrival.expired);
    return;
  }
  if (!arrival.message) return;
  const ProbeMessage& message = *arrival.message;
  if (const std::optional<Asked>& asked = asked_[back];
      message.kind == Kind::traced_back && asked && on(asked->flow) && asked->message.token == message.token)
    flows_[asked->flow].traces[back].heard(asked->message.hop, message.value);

  const auto sent = sent_.find(message.token);
  if (message.kind != Kind::answer || sent == sent_.end() || !on(sent->second.flow)) return;
  Flow& flow = flows_[sent->second.flow];
  const std::int64_t rtt_ns = std::max<std::int64_t>(0, arrival.at_ns - sent->second.at_ns - message.value);
  flow.tallies[sent->second.from].rtt_us.push_back(static_cast<double>(rtt_ns) / 1e3);
  flow.traces[there].measured(message.hop);
  flow.traces[back].measured(arrival.switches);
  sent_.erase(sent);
}

void NicProber::close(Span span, std::vector<Probe>& probes) {
  std::erase_if(sent_, [&](const auto& entry) { return entry.second.from == span.from; });
  for (Flow& flow : flows_) {
    auto entry = flow.tallies.extract(span.from);
    if (entry.empty()) continue;
    std::vector<double>& rtt = entry.mapped().rtt_us;
    std::ranges::sort(rtt);
    const int sent = entry.mapped().sent;
    Probe& probe =
        probes.emplace_back(Probe{nic_.place, nic_.targets[flow.target].place, port_of(flow.socket), span,
                                  sent, sent - static_cast<int>(rtt.size())});
    flow.lossy = probe.lost > 0;
    probe.hops = flow.traces[there].hops();
    probe.hops_back = flow.traces[back].hops();
    if (rtt.empty()) continue;
    probe.rtt_p50_us = rtt[(rtt.size() - 1) / 2];
    probe.rtt_max_us = rtt.back();
  }
}

}  // namespace closwright::monitor
