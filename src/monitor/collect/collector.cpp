#include "monitor/collect/collector.hpp"

#include <condition_variable>
#include <utility>

namespace closwright::monitor {

Collector::~Collector() {
  for (std::jthread& thread : threads_) thread.request_stop();
}

void Collector::start(std::string name, Task task) {
  threads_.emplace_back([this, name = std::move(name), task = std::move(task)](const std::stop_token& stop) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any never;
    std::string said;
    std::chrono::steady_clock::time_point said_at;
    while (!stop.stop_requested()) {
      const auto next = std::chrono::steady_clock::now() + std::chrono::milliseconds(period_);
      std::string problem;
      try {
        task(tally_, stop);
      } catch (const std::exception& error) {
        problem = error.what();
      }
      const auto time = std::chrono::steady_clock::now();
      const bool due = !problem.empty() && time - said_at > std::chrono::minutes(10);
      if ((std::exchange(said, problem) != problem || due) && !stop.stop_requested()) {
        log_(name + ": " + (problem.empty() ? "it works again." : problem));
        said_at = time;
      }
      never.wait_until(lock, stop, next, [] { return false; });
    }
  });
}

}  // namespace closwright::monitor
