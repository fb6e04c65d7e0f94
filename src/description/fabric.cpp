#include <fmt/core.h>

#include "description/catalogue.hpp"
#include "description/declarations.hpp"

namespace closwright::description {
namespace {

namespace limits = base::limits;
using base::Bytes;
using base::Time;

Type<Switch> switch_type() {
  const auto link_layer = types::choice<LinkLayer>(
      {{"any", LinkLayer::any}, {"ethernet", LinkLayer::ethernet}, {"infiniband", LinkLayer::infiniband}});
  return Record<Switch>()
      .short_form("model")
      .expand(from_catalogue("switches.yaml"))
      .key("model", &Switch::model, catalogue_name("switches.yaml"), derived(),
           "A switch of the catalogue. Keys beside it override it.")
      .key("ports", &Switch::ports, types::integer(2, limits::ports_per_switch), required(),
           "How many ports it has, before any is broken out.")
      .key("speed", &Switch::speed, types::rate(), required(), "The speed of one port, such as 400G.")
      .key("buffer", &Switch::buffer, types::size(1, Bytes{1} << 40), derived("25 us of all its ports"),
           "Its shared packet buffer.")
      .key("latency", &Switch::latency, types::time({}, limits::link_delay), preset("0ns"),
           "Its pipeline, on top of receiving the whole packet.")
      .key("lossy_alpha", &Switch::lossy_alpha, types::number(0.0001, 1000), preset("1"),
           "A queue without PFC drops once it holds this multiple of the buffer that is still free.")
      .key("link_layer", &Switch::link_layer, link_layer, preset("any"), "Which transports it can carry.")
      .remark("source", types::text(), derived(), "Where these figures come from.")
      .then([](Switch& box, const Value&) {
        // Both 51.2 Tb/s chips of the catalogue hold 25 to 27 us of their full rate.
        constexpr Time usual_depth = std::chrono::microseconds{25};
        if (box.buffer == 0) box.buffer = box.ports * base::bytes_in(usual_depth, box.speed);
      })
      .type();
}

Type<Links> links_type() {
  return Record<Links>()
      .key("delay", &Links::delay, types::time({}, limits::link_delay), derived("from each cable's length"),
           "The one-way delay of every cable that has no delay or length of its own.")
      .key("length", &Links::length, types::length(),
           derived("10 m to a leaf, 30 m to a spine, 50 m to the core"),
           "The length of every cable that has none of its own.")
      .key("loss", &Links::loss, types::number(0, limits::link_loss), preset("0"),
           "The share of packets that a link corrupts.")
      .type();
}

Type<Frames> frames_type() {
  constexpr Bytes most = 2000;
  return Record<Frames>()
      .key("header", &Frames::header, types::size(1, most), derived("82 for RoCEv2, 26 for InfiniBand"),
           "What a data packet adds to its payload.")
      .key("ack", &Frames::ack, types::size(1, most), derived("`header` and 4"), "An ACK or NAK.")
      .key("cnp", &Frames::cnp, types::size(1, most), derived("`header` and 16"),
           "A congestion notification.")
      .key("pause", &Frames::pause, types::size(1, most), preset("84"), "A PFC frame.")
      .type();
}

Type<Acks> acks_type() {
  const auto timer =
      types::or_word(types::time(std::chrono::microseconds{1}, std::chrono::hours{1}), "never", base::never);
  return Record<Acks>()
      .key("every", &Acks::every, types::integer(1, 4096), derived("4, or 1 under HPCC"),
           "Packets to an acknowledgement. The last of a message is always acknowledged.")
      .key("ignore_pause", &Acks::ignore_pause, types::boolean(), preset("false"),
           "Whether a paused NIC still sends acknowledgements.")
      .key("nak_interval", &Acks::nak_interval, timer, preset("never"),
           "Under go-back-N, when a receiver reports the same gap again.")
      .key("timeout", &Acks::timeout, timer, derived("just above the longest wait in queues"),
           "How long a sender waits for an acknowledgement before it sends again.")
      .key("retries", &Acks::retries, types::integer(0, 1'000'000), derived("no limit"),
           "Timeouts in a row after which a connection gives up.")
      .type();
}

Type<Ecmp> ecmp_type() {
  const auto either = [](const char* no, const char* yes) {
    return types::choice<bool>({{no, false}, {yes, true}});
  };
  return Record<Ecmp>()
      .key("numbering", &Ecmp::number_by_name, either("position", "name"), preset("position"),
           "Whether a device's number is its position in the fabric or the digits that end its name.")
      .key("salt", &Ecmp::salt_is_number, either("random", "number"), preset("random"),
           "What seeds each switch's hash: a value drawn from `seed`, or the switch's number.")
      .key("order", &Ecmp::falling_neighbours, either("port", "falling-neighbour"), preset("port"),
           "The order of the ports that the hash picks from: by port, or by falling number of the neighbour.")
      .key("source_port", &Ecmp::source_port,
           types::or_word(types::integer(1, 65535), "random", Ecmp::random_port), preset("random"),
           "The UDP source port of a pair's first connection; each further one adds 1.")
      .key("first_address", &Ecmp::first_address, types::ipv4_address(), preset("10.0.0.1"),
           "The address of the NIC with number 0.")
      .key("address_step", &Ecmp::address_step, types::integer(1, 1 << 24), preset("1"),
           "What each further number adds to it.")
      .type();
}

void settle_switch(Fabric& fabric, const Value& value) {
  if (!value.has("switch")) {
    const Node usual{Node::Kind::scalar,
                     fabric.transport == Transport::infiniband ? "qm9700" : "sn5600",
                     {},
                     "switch",
                     value.node.file,
                     value.node.line};
    fabric.switch_model = switch_type().read(value.child(usual));
  }
  const LinkLayer layer = fabric.switch_model.link_layer;
  if (!value.has("transport") && layer == LinkLayer::infiniband) fabric.transport = Transport::infiniband;
  if (layer != LinkLayer::any &&
      (layer == LinkLayer::infiniband) != (fabric.transport == Transport::infiniband)) {
    value.reading.findings.push_back(
        {"switch-transport",
         base::Severity::warning,
         fmt::format(
             "Fabric {} runs {} on a switch that is made for {}. Its ports, speed and latency are used as "
             "they are, but such a fabric cannot be bought.",
             fabric.name, name_of(fabric.transport),
             layer == LinkLayer::ethernet ? "Ethernet" : "InfiniBand"),
         {fabric.name},
         "Choose a switch of the transport's kind."});
  }
}

void settle(Fabric& fabric, const Value& value) {
  fabric.name = value.node.key;
  settle_switch(fabric, value);
  if (!value.has("load_balancing") && fabric.transport == Transport::infiniband)
    fabric.load_balancing = LoadBalancing::adaptive;
  // RoCEv2: Ethernet 18, IPv4 20, UDP 8, BTH 12, ICRC 4, preamble and gap 20.
  // InfiniBand: LRH 8, BTH 12, ICRC 4, VCRC 2. An ACK adds an AETH of 4, a CNP 16 reserved bytes.
  Frames& frames = fabric.frames;
  if (frames.header == 0) frames.header = fabric.transport == Transport::infiniband ? 26 : 82;
  if (frames.ack == 0) frames.ack = frames.header + 4;
  if (frames.cnp == 0) frames.cnp = frames.header + 16;
  if (fabric.acks.every == 0)
    fabric.acks.every = std::holds_alternative<Hpcc>(fabric.congestion_control) ? 1 : 4;
  if (value.has("servers") && fabric.servers.empty()) {
    value.fail_at("servers", "the list is empty", "Name a group of servers, or remove the key to join all.");
  }
}

}  // namespace

Type<Fabric> fabric_type() {
  const auto transport =
      types::choice<Transport>({{"roce", Transport::roce}, {"infiniband", Transport::infiniband}});
  const auto load_balancing = types::enumeration<LoadBalancing>(load_balancing_names);
  const auto recovery =
      types::choice<Recovery>({{"go-back-n", Recovery::go_back_n}, {"selective", Recovery::selective}});
  return Record<Fabric>()
      .key("servers", &Fabric::servers, types::list(types::name()), derived("all"),
           "The groups that it joins.")
      .key("nics", &Fabric::nics, types::integer(1, limits::gpus_per_server), derived("the servers' own"),
           "NICs that each server has on this fabric. No two fabrics share a NIC.")
      .key("nic_speed", &Fabric::nic_speed, types::rate(), derived("the servers' own"), "Their speed.")
      .key("transport", &Fabric::transport, transport, derived("`roce`, unless the switch is InfiniBand"),
           "What the fabric speaks.")
      .key("switch", &Fabric::switch_model, switch_type(), derived("`sn5600`, or `qm9700` for InfiniBand"),
           "The switch that every tier is built from.")
      .key("topology", &Fabric::topology, topology_type(), preset("fat-tree"), "How it is cabled.")
      .key("links", &Fabric::links, links_type(), preset("{}"), "Its cables.")
      .key("mtu", &Fabric::mtu, types::size(64, 16384), preset("4096"), "Payload bytes of a full packet.")
      .key("frames", &Fabric::frames, frames_type(), preset("{}"),
           "Bytes on the wire, preamble and gap included.")
      .key("load_balancing", &Fabric::load_balancing, load_balancing,
           derived("`ecmp`, or `adaptive` for InfiniBand"),
           "How a switch picks among equally short ways: by hash, by destination, by load, or evenly packet "
           "by packet.")
      .key("ecmp", &Fabric::ecmp, ecmp_type(), preset("{}"), "The inputs of the ECMP hash.")
      .key("congestion_control", &Fabric::congestion_control, congestion_control_type(), preset("dcqcn"),
           "How senders set their rate.")
      .key("pfc", &Fabric::pfc, pfc_type(), preset("true"), "Priority flow control.")
      .key("ecn", &Fabric::ecn, ecn_type(), preset("true"), "Marking of packets in long queues.")
      .key("recovery", &Fabric::recovery, recovery, preset("go-back-n"), "What is sent again after a loss.")
      .key("acks", &Fabric::acks, acks_type(), preset("{}"), "Acknowledgements and timeouts.")
      .then(settle)
      .type();
}

}  // namespace closwright::description
