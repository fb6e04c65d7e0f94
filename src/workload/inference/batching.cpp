#include "workload/inference/batching.hpp"

#include <algorithm>
#include <map>

namespace closwright::workload::inference {
namespace {

struct Running {
  Request* request = nullptr;
  int tokens = 1;
};

struct Group {
  std::vector<Request*> waiting;  ///< The next one last.
  std::vector<Running> running;

  void admit(double now, int max_batch) {
    while (!waiting.empty() && waiting.back()->first_token_s <= now && std::ssize(running) < max_batch) {
      running.push_back({waiting.back()});
      waiting.pop_back();
    }
  }

  [[nodiscard]] double cached() const {
    double tokens = 0;
    for (const Running& one : running) tokens += one.request->prompt + one.tokens;
    return tokens;
  }

  void advance(double now) {
    for (Running& one : running) {
      ++one.tokens;
      one.request->last_token_s = now;
    }
    std::erase_if(running, [](const Running& one) { return one.tokens >= one.request->output; });
  }
};

using Groups = std::map<std::size_t, Group>;

Step next_step(Groups& groups, double now, int max_batch) {
  Step step{now};
  double cached = 0;
  for (auto& [index, group] : groups) {
    group.admit(now, max_batch);
    step.batch = std::max(step.batch, static_cast<int>(group.running.size()));
    cached = std::max(cached, group.cached());
  }
  step.context = cached / std::max(1, step.batch);
  return step;
}

const Request* next_arrival(const Groups& groups) {
  const Request* next = nullptr;
  for (const auto& [index, group] : groups) {
    if (group.waiting.empty()) continue;
    if (next == nullptr || group.waiting.back()->first_token_s < next->first_token_s)
      next = group.waiting.back();
  }
  return next;
}

}  // namespace

void decode(std::span<Request> requests, int max_batch, const std::function<double(const Step&)>& run) {
  Groups groups;
  for (Request& request : requests) groups[request.group].waiting.push_back(&request);
  for (auto& [index, group] : groups) {
    std::ranges::stable_sort(group.waiting, {}, &Request::first_token_s);
    std::ranges::reverse(group.waiting);
  }
  while (const Request* first = next_arrival(groups)) {
    Step step = next_step(groups, first->first_token_s, max_batch);
    step.woken_by = first;
    while (step.batch > 0) {
      const double end = step.start_s + run(step);
      for (auto& [index, group] : groups) group.advance(end);
      step = next_step(groups, end, max_batch);
    }
  }
}

}  // namespace closwright::workload::inference
