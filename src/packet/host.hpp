#pragma once

#include <span>
#include <vector>

#include "packet/earliest.hpp"
#include "packet/messages.hpp"
#include "packet/nic.hpp"
#include "packet/queue_pairs.hpp"

namespace closwright::packet {

/// What all hosts of a run share.
template <class Control>
struct Transport {
  explicit Transport(const Setup& run)
      : setup(run),
        settings(std::get<typename Control::Settings>(run.spec.congestion_control)),
        acks(run.spec.acks),
        header(static_cast<std::uint16_t>(run.spec.header_bytes())),
        ack_size(static_cast<std::uint16_t>(run.spec.ack_bytes())),
        pairs(run, settings),
        progress(run.program) {}

  const Setup& setup;
  const typename Control::Settings settings;
  const description::Acks acks;
  const std::uint16_t header;
  const std::uint16_t ack_size;
  QueuePairs<Control> pairs;
  Progress progress;
};

/// An NVLink domain, which is usually one server, as a unit of the engine: RoCE's reliable connections
/// between its messages and its NICs.
template <class Control>
class Host {
 public:
  Host(Transport<Control>& transport, std::uint32_t domain)
      : transport_(&transport),
        due_(transport.setup.nics_of(domain).size()),
        messages_(transport.setup, transport.progress, transport.setup.cluster.domains[domain]) {
    const cluster::IdRange ids = transport.setup.nics_of(domain);
    nics_.reserve(ids.size());
    for (cluster::NodeId id = ids.first; id < ids.end; ++id) nics_.emplace_back(transport.setup, id);
  }

  void launch(TransferId transfer, Time at) { messages_.set({at, Timer::Kind::launch, transfer}); }

  [[nodiscard]] Time next_time() const { return std::min(due_.time(), messages_.next_time()); }

  /// Runs through the workspace's window. Returns when it next has something to do by itself.
  Time advance(std::span<const Packet> arrivals, Workspace& space) {
    const Time begin = space.begin;
    const Time last = space.end - Time{1};
    for (auto next = arrivals.begin();; ++next) {
      const bool more = next != arrivals.end();
      const Time now = more ? begin + next->offset() : last;
      while (next_time() <= now) {
        if (due_.time() < messages_.next_time()) [[likely]] {
          serve(due_.index(), due_.time(), space);
        } else {
          on_timer(messages_.fire(space), space);
        }
      }
      if (!more) return next_time();
      arrive(*next, now, space);
    }
  }

  void set_speed(std::uint32_t nic, base::Rate speed) { nics_[nic].set_speed(speed); }

  void write_counters(std::span<workload::PortCounters> all_ports, Time end) const {
    for (const Nic& nic : nics_) nic.write_counters(all_ports, end);
  }

 private:
  using Pair = typename QueuePairs<Control>::Controlled;

  void reschedule(std::uint32_t nic, Time now) { due_.set(nic, nics_[nic].due(now)); }

  bool window_is_full(Pair& pair, Time now) const {
    if (pair.window == 0) return false;
    const auto& settings = transport_->settings;
    return pair.sender.unacked_bytes() >=
           pair.window * (settings.variable_window ? pair.control.share(settings, now) : 1);
  }

  /// A full window with no acknowledgement to come would never open, so one more packet goes and asks.
  bool may_send(Pair& pair, Time now) const {
    if (pair.dead) return false;
    if (pair.sender.has_lost_packet()) return true;
    return pair.sender.has_new_packet() && (!pair.sender.expects_ack() || !window_is_full(pair, now));
  }

  /// Puts a connection in line or takes it out, after anything that may change whether it can send.
  void review(Pair& pair, Time now) {
    Turns& turns = nics_[pair.nic].turns(pair.lane);
    const bool ready = may_send(pair, now);
    if (ready == pair.in_line()) {
      const bool moved =
          Control::uses_telemetry && ready && std::max(pair.next_start, turns.time_of(pair)) > now;
      if (!moved) return;
    }
    if (ready) {
      turns.set(pair, std::max(pair.next_start, now));
    } else {
      turns.remove(pair);
    }
    reschedule(pair.nic, now);
  }

  void pace(Pair& pair, Time now) const {
    const auto& settings = transport_->settings;
    const double share = settings.pacing ? pair.control.share(settings, now) : 1;
    pair.next_start = pair.last_start +
                      Time{static_cast<std::int64_t>(static_cast<double>(pair.last_length.count()) / share)};
  }

  void restart_timeout(Pair& pair, Time now) {
    if (transport_->setup.timeout == never) return;
    pair.deadline = now + transport_->setup.timeout;
    if (!std::exchange(pair.timer_set, true)) messages_.set({pair.deadline, Timer::Kind::timeout, pair.id});
  }

  void serve(std::uint32_t index, Time now, Workspace& space) {
    Nic& nic = nics_[index];
    if (!nic.send_reply(now, space)) send_data(nic, static_cast<Pair&>(nic.first_line()->next()), now, space);
    reschedule(index, now);
  }

  void send_data(Nic& nic, Pair& pair, Time now, Workspace& space) {
    const bool repair = pair.sender.has_lost_packet();
    const Sender::Next next = pair.sender.take();
    const Segments& segments = pair.sender.segments;
    const bool last = segments.ends_message(next.psn);
    const bool asks = ++pair.unasked >= transport_->acks.every || last || repair || window_is_full(pair, now);
    if (asks) {
      if (!pair.sender.expects_ack()) restart_timeout(pair, now);
      pair.sender.note_asked(next.psn);
      pair.unasked = 0;
    }
    const auto size = static_cast<std::uint16_t>((last ? segments.last : segments.full) + transport_->header);
    nic.send({.connection = pair.id,
              .psn = next.psn,
              .destination = pair.destination,
              .serial = next.serial,
              .telemetry = Control::uses_telemetry && asks ? space.new_telemetry() : 0,
              .size = size,
              .lane = pair.lane,
              .asks_ack = asks},
             now, space);
    space.counters.retransmits += next.again ? 1 : 0;

    pair.last_start = now;
    pair.last_length = nic.wire().free_at() - now;
    pace(pair, now);
    pair.control.on_sent(transport_->settings, size);
    if (may_send(pair, now)) {
      nic.turns(pair.lane).set(pair, pair.next_start);
    } else {
      nic.turns(pair.lane).remove(pair);
    }
  }

  void arrive(const Packet& packet, Time now, Workspace& space) {
    if (packet.is_pfc()) [[unlikely]] {
      nics_[packet.port()].obey(packet, now);
      reschedule(packet.port(), now);
      return;
    }
    space.books.received += packet.size;
    if (packet.kind == Kind::data) {
      on_data(packet, now, space);
    } else {
      on_reply(packet, now, space);
    }
  }

  void on_data(const Packet& packet, Time now, Workspace& space) {
    using By = typename Control::Echo::By;
    Responder& responder = transport_->pairs.responders[packet.connection];
    const Receiver::Result result = responder.receiver.on_data(packet, now, transport_->acks.nak_interval);
    space.counters.bytes_delivered += result.delivered;
    for (std::uint32_t i = 0; i < result.messages; ++i)
      messages_.from_nic(Timer::Kind::arrive, packet.connection, now);

    const auto echo = Control::echo(transport_->settings);
    const bool notify =
        packet.marked && echo.by != By::nothing && responder.receiver.may_notify(now, echo.interval);
    const bool flag = notify && echo.by == By::ack;
    Nic& nic = nics_[packet.port()];
    if (notify && !flag) {
      nic.reply({.connection = packet.connection,
                 .destination = responder.source,
                 .size = static_cast<std::uint16_t>(transport_->setup.spec.frames.cnp),
                 .kind = Kind::cnp,
                 .lane = control_lane,
                 .marked = true},
                now, space);
    }
    if (result.answer != Receiver::Answer::none || flag) {
      nic.reply({.connection = packet.connection,
                 .psn = responder.receiver.expected(),
                 .destination = responder.source,
                 .serial = packet.serial,
                 .telemetry = packet.telemetry,
                 .size = transport_->ack_size,
                 .kind = result.answer == Receiver::Answer::nak ? Kind::nak : Kind::ack,
                 .lane = packet.lane,
                 .marked = flag},
                now, space);
    } else {
      space.free_telemetry_of(packet);
      if (!notify) return;
    }
    reschedule(packet.port(), now);
  }

  void on_reply(const Packet& packet, Time now, Workspace& space) {
    Pair& pair = transport_->pairs.requesters[packet.connection];
    if (packet.marked) pair.control.on_notification(transport_->settings, now);
    if (packet.kind != Kind::cnp && pair.sender.on_reply(packet)) {
      pair.timeouts_in_a_row = 0;
      if (pair.sender.expects_ack()) restart_timeout(pair, now);
      const std::uint64_t per_message = pair.sender.segments.per_message;
      for (; (pair.messages_acked + 1) * per_message <= pair.sender.acked(); ++pair.messages_acked) {
        messages_.from_nic(Timer::Kind::finish, pair.id, now);
      }
    }
    if (Control::uses_telemetry && packet.telemetry != 0) {
      pair.control.on_feedback(transport_->settings,
                               {space.telemetry[packet.telemetry], packet.psn, pair.sender.next()});
      space.free_telemetry_of(packet);
      pace(pair, now);
    }
    review(pair, now);
  }

  void on_timer(const Timer& timer, Workspace& space) {
    if (timer.kind != Timer::Kind::post && timer.kind != Timer::Kind::timeout) return;
    Pair& pair = transport_->pairs.requesters[timer.transfer];
    if (timer.kind == Timer::Kind::post) {
      pair.sender.post_message();
    } else if (!pair.sender.expects_ack()) {
      pair.timer_set = false;
    } else if (pair.deadline > timer.at) {
      messages_.set({pair.deadline, Timer::Kind::timeout, pair.id});
    } else {
      ++space.counters.timeouts;
      pair.timer_set = false;
      pair.sender.on_timeout();
      // The next packet asks at once, or a burst whose tail is always dropped would never be answered.
      pair.unasked = static_cast<std::uint16_t>(transport_->acks.every);
      pair.dead = transport_->acks.retries && ++pair.timeouts_in_a_row > *transport_->acks.retries;
    }
    review(pair, timer.at);
  }

  Transport<Control>* transport_;
  std::vector<Nic> nics_;
  Earliest due_;
  Messages messages_;
};

}  // namespace closwright::packet
