#pragma once

#include <vector>

#include "packet/control.hpp"
#include "packet/receiver.hpp"
#include "packet/setup.hpp"
#include "packet/turns.hpp"

namespace closwright::packet {

/// The sender's side of a queue pair, without its congestion control.
struct Requester : Ticket {
  Requester(const Setup& setup, workload::TransferId transfer);

  workload::TransferId id;
  Sender sender;
  cluster::NodeId destination;
  std::uint32_t messages_acked = 0;
  Time last_start{};  ///< Of its last packet.
  Time last_length{};
  Time next_start{};  ///< That pacing allows.
  Time deadline = never;
  float window = 0;  ///< Payload at line rate, or 0 for no limit.
  std::int32_t timeouts_in_a_row = 0;
  std::uint16_t unasked = 0;  ///< Packets since the last one that asked for an acknowledgement.
  std::uint16_t nic;
  Lane lane;
  bool timer_set = false;
  bool dead;  ///< It has no path, or has used up its retries.
};

/// The receiver's side. Neighbours in the array may belong to different threads.
struct alignas(64) Responder {
  Receiver receiver;
  cluster::NodeId source = 0;
};

PathFacts path_facts(const Setup& setup, workload::TransferId transfer);
Responder make_responder(const Setup& setup, workload::TransferId transfer);

/// A queue pair for each transfer of the program. Each side is touched only by the server that it is on.
template <class Control>
struct QueuePairs {
  struct Controlled : Requester {
    Control control;
  };

  QueuePairs(const Setup& setup, const typename Control::Settings& settings) {
    const std::size_t count = setup.program.transfers.size();
    requesters.reserve(count);
    responders.reserve(count);
    for (workload::TransferId id = 0; id < count; ++id) {
      requesters.push_back({Requester(setup, id), Control(settings, path_facts(setup, id))});
      responders.push_back(make_responder(setup, id));
    }
  }

  std::vector<Controlled> requesters;
  std::vector<Responder> responders;
};

}  // namespace closwright::packet
