#include "monitor/agent/outbox.hpp"

#include <fmt/core.h>

#include <random>
#include <utility>

#include "base/text.hpp"
#include "monitor/wire.hpp"

namespace closwright::monitor {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t most_items = 2'000;  // Some 2 MB of JSON at most.

template <class Item>
std::vector<Item> take_some(std::vector<Item>& items) {
  const auto first = items.end() - static_cast<std::ptrdiff_t>(std::min(items.size(), most_items));
  std::vector<Item> some(std::make_move_iterator(first), std::make_move_iterator(items.end()));
  items.erase(first, items.end());
  return some;
}

std::string new_source() {
  std::random_device random;
  return fmt::format("agent-{:08x}{:08x}{:08x}", random(), random(), random());
}

}  // namespace

Outbox::Outbox(Send send, std::size_t most_bytes, Log log)
    : send_(std::move(send)),
      most_bytes_(most_bytes),
      log_(std::move(log)),
      source_(new_source()),
      thread_([this](const std::stop_token& stop) { work(stop); }) {}

void Outbox::put(Batch batch) {
  while (!batch.readings.empty() || !batch.probes.empty() || !batch.jobs.empty()) {
    add({source_, 0, batch.simulated, take_some(batch.readings), take_some(batch.probes),
         take_some(batch.jobs)});
  }
}

void Outbox::add(Batch batch) {
  const std::size_t bytes = to_wire(batch).size();
  const std::scoped_lock lock(mutex_);
  batch.sequence = sequence_++;
  queue_.push_back({std::make_shared<const Batch>(std::move(batch)), bytes});
  bytes_ += bytes;
  for (; bytes_ > most_bytes_ && queue_.size() > 1; queue_.pop_front()) {
    if (overflow_++ == 0)
      log_("The buffer is full, so the oldest batches are dropped. --buffer sets its size.");
    bytes_ -= queue_.front().bytes;
    ++dropped_;
  }
  changed_.notify_one();
}

bool Outbox::attempt(std::unique_lock<std::mutex>& lock) {
  const Entry entry = queue_.front();
  lock.unlock();
  const Reply reply = send_(*entry.batch);
  lock.lock();
  const std::string problem = reply.ok() ? "" : reply.problem();
  const bool is_new = std::exchange(problem_, problem) != problem;
  if (reply.worth_retrying()) {
    if (is_new) log_("Samples are kept until the server takes them: " + problem);
    return false;
  }
  if (is_new)
    log_(reply.ok() ? "The server takes samples again."
                    : "The server refused a batch, which is dropped: " + problem);
  if (!queue_.empty() && queue_.front().batch == entry.batch) {
    bytes_ -= entry.bytes;
    queue_.pop_front();
    dropped_ += reply.ok() ? 0 : 1;
  } else if (reply.ok()) {  // It was pushed out on its way.
    --dropped_;
    --overflow_;
  }
  if (const std::int64_t lost = std::exchange(overflow_, 0); lost > 0)
    log_(fmt::format("The full buffer dropped {}.", base::counted(lost, "batch")));
  return true;
}

void Outbox::work(const std::stop_token& stop) {
  constexpr auto shortest = 100ms;
  constexpr auto longest = 5000ms;
  auto pause = shortest;
  std::unique_lock lock(mutex_);
  while (changed_.wait(lock, stop, [&] { return !queue_.empty(); }) && !stop.stop_requested()) {
    if (attempt(lock)) {
      pause = shortest;
      continue;
    }
    changed_.wait_for(lock, stop, pause, [] { return false; });
    pause = std::min(2 * pause, longest);
  }
}

bool Outbox::close() {
  thread_ = {};
  const auto deadline = std::chrono::steady_clock::now() + 5s;
  std::unique_lock lock(mutex_);
  while (!queue_.empty() && std::chrono::steady_clock::now() < deadline) {
    if (!attempt(lock)) break;
  }
  const std::int64_t lost = dropped_ + std::ssize(queue_);
  if (lost > 0) log_(fmt::format("{} never reached the server.", base::counted(lost, "batch")));
  return lost == 0;
}

std::string Outbox::exposed() const {
  const std::scoped_lock lock(mutex_);
  return fmt::format(
      "# HELP closwright_agent_buffered_bytes Samples that wait for the server.\n"
      "# TYPE closwright_agent_buffered_bytes gauge\ncloswright_agent_buffered_bytes {}\n"
      "# HELP closwright_agent_dropped_batches_total Batches that were refused, or found no room.\n"
      "# TYPE closwright_agent_dropped_batches_total counter\ncloswright_agent_dropped_batches_total {}\n",
      bytes_, dropped_);
}

}  // namespace closwright::monitor
