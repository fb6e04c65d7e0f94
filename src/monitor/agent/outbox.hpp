#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

#include "monitor/agent/source.hpp"
#include "monitor/client.hpp"

namespace closwright::monitor {

/// Sends batches in order, on a thread of its own, and keeps them in memory while the server is away.
class Outbox {
 public:
  using Send = std::function<Reply(const Batch&)>;

  /// Beyond `most_bytes` of JSON, the oldest are dropped.
  Outbox(Send send, std::size_t most_bytes, Log log);

  /// Gives it a source and a sequence number. A large one goes in several parts.
  void put(Batch batch);

  /// Tries once more, for a few seconds, and ends. False if anything was ever lost.
  bool close();

  /// Its own state, for Prometheus.
  [[nodiscard]] std::string exposed() const;

 private:
  struct Entry {
    std::shared_ptr<const Batch> batch;
    std::size_t bytes = 0;
  };

  void add(Batch batch);
  void work(const std::stop_token& stop);

  /// Whether the oldest is done with. It lets go of the lock while it waits for the server.
  bool attempt(std::unique_lock<std::mutex>& lock);

  Send send_;
  std::size_t most_bytes_;
  Log log_;
  std::string source_;
  mutable std::mutex mutex_;
  std::condition_variable_any changed_;
  std::deque<Entry> queue_;
  std::size_t bytes_ = 0;
  std::int64_t sequence_ = 0;
  std::int64_t dropped_ = 0;
  std::int64_t overflow_ = 0;  ///< Dropped since the server last answered.
  std::string problem_;
  std::jthread thread_;
};

}  // namespace closwright::monitor
