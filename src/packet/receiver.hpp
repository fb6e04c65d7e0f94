#pragma once

#include <memory>

#include "packet/sender.hpp"

namespace closwright::packet {

/// The receiving half of a reliable connection: what is accepted, and what is answered.
class Receiver {
 public:
  enum class Answer : std::uint8_t { none, ack, nak };

  struct Result {
    Answer answer = Answer::none;
    Bytes delivered = 0;         ///< Payload that has come into order.
    std::uint32_t messages = 0;  ///< That are complete with it.
  };

  Receiver(Segments segments, bool selective)
      : segments_(segments),
        message_end_(segments.per_message),
        early_(selective ? std::make_unique<Fifo<bool>>() : nullptr) {}

  [[nodiscard]] std::uint32_t expected() const { return expected_; }

  Result on_data(const Packet& packet, Time now, Time nak_interval) {
    Result result{packet.asks_ack ? Answer::ack : Answer::none};
    if (packet.psn == expected_ && (!early_ || early_->empty())) [[likely]] {
      accept(result);
      nak_again_at_ = Time{};
    } else if (early_) {
      result.answer = Answer::ack;
      if (packet.psn >= expected_) hold(packet.psn, result);
    } else if (packet.psn > expected_) {
      result.answer = now >= nak_again_at_ ? Answer::nak : Answer::none;
      if (result.answer == Answer::nak) nak_again_at_ = nak_interval == never ? never : now + nak_interval;
    }
    return result;
  }

  /// Whether a marked packet is reported now.
  bool may_notify(Time now, Time interval) {
    if (now < notify_again_at_) return false;
    notify_again_at_ = now + interval;
    return true;
  }

 private:
  void accept(Result& result) {
    const bool ends_message = ++expected_ == message_end_;
    result.delivered += ends_message ? segments_.last : segments_.full;
    if (!ends_message) return;
    ++result.messages;
    message_end_ += segments_.per_message;
  }

  void hold(std::uint32_t psn, Result& result) {
    while (early_->size() <= psn - expected_) early_->push(false);
    (*early_)[psn - expected_] = true;
    for (; !early_->empty() && (*early_)[0]; early_->pop()) accept(result);
  }

  Segments segments_;
  std::uint32_t expected_ = 0;
  std::uint32_t message_end_;
  Time nak_again_at_{};
  Time notify_again_at_{};
  std::unique_ptr<Fifo<bool>>
      early_;  ///< Under selective repeat, which packets from `expected_` on are here.
};

}  // namespace closwright::packet
