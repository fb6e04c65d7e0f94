#include "flow/streams.hpp"

#include <algorithm>
#include <limits>

namespace closwright::flow {
namespace {

using workload::JunctionId;
using workload::Transfer;

class StreamBuilder {
 public:
  StreamBuilder(const workload::Program& program, Network& network, Streams& streams)
      : program_(program),
        network_(network),
        streams_(streams),
        slots_(network.capacities().size(), none),
        reached_(program.junctions),
        counted_(program.junctions) {}

  void add(workload::ExchangeId exchange, cluster::IdRange ids) {
    Stream& stream = streams_.all.emplace_back(Stream{ids, streams_.uses.size()});
    const auto transfers = std::span(program_.transfers).subspan(ids.first, ids.size());
    const bool crosses = !std::ranges::all_of(transfers, &Transfer::inside);
    for (const Transfer& transfer : transfers) {
      if (!crosses || !transfer.inside)
        stream.unit = std::max(stream.unit, static_cast<double>(transfer.bytes));
      stream.payload += transfer.inside ? 0 : transfer.bytes;
      stream.timed += transfer.timed ? 1 : 0;
    }
    passages_.clear();
    for (const Transfer& transfer : transfers) add_uses(transfer, stream);
    for (const Use& use : streams_.uses_of(stream)) slots_[use.resource] = none;
    if (!std::ranges::all_of(passages_, &Passage::possible)) stream.uses = 0;
    add_latencies(transfers, program_.exchanges[exchange].rounds, stream);
  }

 private:
  void add_uses(const Transfer& transfer, Stream& stream) {
    shares_.clear();
    const Passage& passage = passages_.emplace_back(network_.trace(transfer, shares_));
    for (const Use& share : shares_) {
      if (slots_[share.resource] == none) {
        slots_[share.resource] = stream.uses++;
        streams_.uses.push_back({share.resource, 0, 0});
      }
      Use& use = streams_.uses[stream.first_use + slots_[share.resource]];
      use.amount += share.amount * passage.wire_bytes / stream.unit;
      ++use.transfers;
    }
  }

  /// A message goes round a ring once in as many rounds as the lags on the way add up to, so no round is
  /// shorter than that mean. The transfers of a ring stand together, and the last feeds the first.
  double mean_round_of_rings(std::span<const Transfer> transfers) {
    double longest = 0;
    double lap = 0;
    int lags = 0;
    JunctionId origin = none;
    for (std::size_t i = 0; i < transfers.size(); ++i) {
      const Transfer& transfer = transfers[i];
      if (transfer.waits_at == none) continue;
      const bool first_of_its_hop = !counted_[transfer.waits_at];
      counted_[transfer.waits_at] = true;
      if (first_of_its_hop && origin == none) origin = transfer.waits_at;
      lap += passages_[i].sending + (first_of_its_hop ? passages_[i].arrival : 0);
      lags += first_of_its_hop ? transfer.lag : 0;
      const bool last_of_its_hop =
          i + 1 == transfers.size() || transfers[i + 1].waits_at != transfer.waits_at;
      if (transfer.feeds != origin || !last_of_its_hop) continue;
      longest = std::max(longest, std::exchange(lap, 0) / std::exchange(lags, 0));
      origin = none;
    }
    return longest;
  }

  /// What the last message of a pipeline still has to pass once the slowest stage has sent it. Each transfer
  /// stands after those that it waits for.
  double drain_of_pipeline(std::span<const Transfer> transfers) {
    double longest = 0;
    double slowest_stage = 0;
    for (std::size_t i = 0; i < transfers.size(); ++i) {
      const Transfer& transfer = transfers[i];
      if (transfer.waits_at == none && transfer.feeds == none) continue;
      const double done = (transfer.waits_at == none ? 0 : reached_[transfer.waits_at]) +
                          passages_[i].sending + passages_[i].arrival;
      if (transfer.feeds != none) reached_[transfer.feeds] = std::max(reached_[transfer.feeds], done);
      longest = std::max(longest, done);
      slowest_stage = std::max(slowest_stage, passages_[i].sending);
    }
    return longest - slowest_stage;
  }

  void add_latencies(std::span<const Transfer> transfers, double rounds, Stream& stream) {
    double arrival = 0;
    double finish = 0;
    double shortest_round = 0;
    for (const Passage& passage : passages_) {
      arrival = std::max(arrival, passage.arrival);
      finish = std::max(finish, passage.arrival + passage.answer);
      if (rounds > workload::messages_in_flight) {
        shortest_round = std::max(shortest_round, (passage.sending + passage.arrival + passage.answer) /
                                                      workload::messages_in_flight);
      }
    }
    stream.message_latency = base::from_seconds(finish);
    if (std::ranges::any_of(transfers, [](const Transfer& transfer) { return transfer.lag > 0; })) {
      // The last round's latency is added at the end, and must not be in the pace as well.
      shortest_round = std::max(shortest_round, mean_round_of_rings(transfers) - (arrival / rounds));
    } else if (const double drain = drain_of_pipeline(transfers); drain > arrival) {
      finish = arrival = std::max(finish, drain);
    }
    stream.arrival = base::from_seconds(arrival);
    stream.finish = base::from_seconds(finish);
    stream.ceiling =
        shortest_round > 0 ? stream.unit / shortest_round : std::numeric_limits<double>::infinity();
  }

  const workload::Program& program_;
  Network& network_;
  Streams& streams_;
  std::vector<std::uint32_t> slots_;  ///< By resource, its place among the current stream's uses.
  std::vector<double> reached_;       ///< By junction.
  std::vector<bool> counted_;
  std::vector<Use> shares_;
  std::vector<Passage> passages_;
};

}  // namespace

Streams::Streams(const workload::Program& program, Network& network) {
  StreamBuilder builder(program, network, *this);
  for (workload::ExchangeId id = 0; id < program.exchanges.size(); ++id) {
    const workload::Exchange& exchange = program.exchanges[id];
    const auto first = static_cast<FlowId>(all.size());
    if (exchange.lockstep) {
      builder.add(id, exchange.transfers);
    } else {
      for (workload::TransferId transfer = exchange.transfers.first; transfer < exchange.transfers.end;
           ++transfer) {
        builder.add(id, {transfer, transfer + 1});
      }
    }
    by_exchange.push_back({first, static_cast<FlowId>(all.size())});
  }
}

}  // namespace closwright::flow
