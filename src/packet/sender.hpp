#pragma once

#include <algorithm>
#include <memory>

#include "packet/fifo.hpp"
#include "packet/packet.hpp"

namespace closwright::packet {

/// How a connection's messages, all of one size, are cut into packets.
struct Segments {
  std::uint32_t per_message = 1;
  std::uint16_t full = 0;  ///< Payload bytes.
  std::uint16_t last = 0;

  Segments() = default;
  Segments(Bytes message, Bytes mtu)
      : per_message(static_cast<std::uint32_t>(base::divide_up(message, mtu))),
        full(static_cast<std::uint16_t>(mtu)),
        last(static_cast<std::uint16_t>(((message - 1) % mtu) + 1)) {}

  [[nodiscard]] bool ends_message(std::uint32_t psn) const { return (psn + 1) % per_message == 0; }
};

/// The sending half of a reliable connection: which packet goes next, and what an ACK, a NAK or a timeout
/// changes about that. It knows nothing of time or of rates.
class Sender {
 public:
  struct Next {
    std::uint32_t psn = 0;
    std::uint32_t serial = 0;
    bool again = false;
  };

  Sender(Segments cut, bool selective)
      : segments(cut), selective_(selective ? std::make_unique<Selective>() : nullptr) {}

  Segments segments;

  void post_message() { posted_ += segments.per_message; }

  [[nodiscard]] std::uint32_t acked() const { return acked_; }
  [[nodiscard]] std::uint32_t next() const { return next_; }
  [[nodiscard]] bool has_new_packet() const { return next_ < posted_; }
  [[nodiscard]] bool has_lost_packet() const { return selective_ && !selective_->lost.empty(); }

  /// Whether an acknowledgement that was asked for is still to come.
  [[nodiscard]] bool expects_ack() const { return asked_ > acked_; }
  void note_asked(std::uint32_t psn) { asked_ = std::max(asked_, psn + 1); }

  /// Payload, with each message's spread evenly over its packets.
  [[nodiscard]] double unacked_bytes() const {
    const double shortfall = static_cast<double>(segments.full - segments.last) / segments.per_message;
    return (next_ - acked_) * (segments.full - shortfall);
  }

  Next take() {
    if (!selective_) {
      const bool again = next_ < fresh_;
      fresh_ = std::max(fresh_, next_ + 1);
      return {next_++, 0, again};
    }
    const bool again = !selective_->lost.empty();
    const std::uint32_t psn = again ? selective_->lost.pop() : next_++;
    selective_->in_flight.push(psn);
    forget_acked_losses();
    return {psn, selective_->first_serial + selective_->in_flight.size() - 1, again};
  }

  /// Returns whether it told anything new.
  bool on_reply(const Packet& reply) {
    const bool advanced = reply.psn > acked_;
    acked_ = std::max(acked_, reply.psn);
    if (selective_) return settle_up_to(reply.serial) || advanced;
    next_ = std::max(next_, acked_);
    if (reply.kind == Kind::nak) go_back();
    return advanced;
  }

  void on_timeout() {
    if (!selective_) {
      go_back();
      return;
    }
    while (!selective_->in_flight.empty()) give_up_oldest();
    asked_ = acked_;
  }

 private:
  /// Packets keep their order on a path, so when a transmission is answered, each earlier one that is
  /// neither answered nor below the cumulative point was lost. That finds a lost retransmission too.
  struct Selective {
    Fifo<std::uint32_t> in_flight;  ///< Sequence numbers, in the order of sending.
    Fifo<std::uint32_t> lost;
    std::uint32_t first_serial = 0;
  };

  void go_back() { asked_ = next_ = acked_; }

  void give_up_oldest() {
    const std::uint32_t psn = selective_->in_flight.pop();
    ++selective_->first_serial;
    if (psn >= acked_) selective_->lost.push(psn);
  }

  void forget_acked_losses() {
    while (!selective_->lost.empty() && selective_->lost[0] < acked_) selective_->lost.pop();
  }

  bool settle_up_to(std::uint32_t serial) {
    const bool known = serial - selective_->first_serial < selective_->in_flight.size();
    if (known) {
      while (selective_->first_serial != serial) give_up_oldest();
      selective_->in_flight.pop();
      ++selective_->first_serial;
    }
    forget_acked_losses();
    return known;
  }

  std::uint32_t posted_ = 0;
  std::uint32_t next_ = 0;
  std::uint32_t fresh_ = 0;  ///< The first packet that was never sent.
  std::uint32_t acked_ = 0;
  std::uint32_t asked_ = 0;
  std::unique_ptr<Selective> selective_;
};

}  // namespace closwright::packet
