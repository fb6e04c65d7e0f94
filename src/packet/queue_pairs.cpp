#include "packet/queue_pairs.hpp"

namespace closwright::packet {
namespace {

using description::Sending;

bool selective(const Setup& setup, const workload::Transfer& transfer) {
  return !transfer.inside && setup.spec.recovery == description::Recovery::selective;
}

}  // namespace

PathFacts path_facts(const Setup& setup, workload::TransferId transfer) {
  const Sending& sending = sending_of(setup.spec.congestion_control);
  const cluster::NodeId nic = setup.program.transfers[transfer].src_nic;
  const cluster::PortId port = setup.fabric.access_port(nic);
  const base::Rate line =
      port == cluster::none ? setup.fabric.endpoints[nic].speed : setup.fabric.link_of(port).speed;
  BasePath path{sending.base_rtt, base::bytes_in(sending.base_rtt, line)};
  if (sending.base_rtt == Sending::longest_rtt) path = setup.paths.longest;
  if (sending.base_rtt == Sending::own_rtt) path = setup.paths.by_transfer[transfer];
  return {bits_per_second(line), path.round_trip, sending.window > 0 ? sending.window : path.bandwidth_delay};
}

Requester::Requester(const Setup& setup, workload::TransferId transfer)
    : id(transfer),
      sender({setup.program.transfers[id].bytes, setup.spec.mtu},
             selective(setup, setup.program.transfers[id])),
      destination(setup.program.transfers[id].dst_nic),
      nic(setup.address_of_nic(setup.program.transfers[id].src_nic).port),
      lane(setup.lane_of_priority.at(setup.program.transfers[id].priority)),
      dead(setup.paths.by_transfer[id].round_trip == Time{}) {
  if (sending_of(setup.spec.congestion_control).window != Sending::no_window) {
    window = static_cast<float>(path_facts(setup, id).window);
  }
}

Responder make_responder(const Setup& setup, workload::TransferId transfer) {
  const workload::Transfer& own = setup.program.transfers[transfer];
  return {Receiver({own.bytes, setup.spec.mtu}, selective(setup, own)), own.src_nic};
}

}  // namespace closwright::packet
