#include "monitor/agent/prober.hpp"

#include <fmt/core.h>
#include <poll.h>

#include <algorithm>
#include <condition_variable>
#include <deque>

#include "base/text.hpp"
#include "monitor/agent/nic_prober.hpp"
#include "monitor/wire.hpp"

namespace closwright::monitor {
namespace {

using namespace std::chrono_literals;

constexpr Millis patience = 1'000;  // The least that an answer is waited for.
constexpr Millis longest_sleep = 100;

// Spans end so long before a report that they are closed in time for it.
constexpr Millis lead = patience + (2 * longest_sleep);

void listen(std::vector<NicProber>& nics, Millis timeout) {
  std::vector<pollfd> waits;
  for (const NicProber& nic : nics) {
    for (const ProbeSocket& socket : nic.sockets()) waits.push_back({socket.descriptor().get(), POLLIN, 0});
  }
  if (poll(waits.data(), waits.size(), static_cast<int>(timeout)) <= 0) return;
  auto wait = waits.begin();
  for (NicProber& nic : nics) {
    for (std::size_t socket = 0; socket < nic.sockets().size(); ++socket, ++wait) {
      if ((wait->revents & POLLERR) != 0) nic.receive(socket, true);
      if (wait->revents != 0) nic.receive(socket, false);
    }
  }
}

}  // namespace

Prober::Prober(std::function<ProbePlan()> fetch, Millis interval, Millis report, Log log)
    : fetch_(std::move(fetch)),
      interval_(interval),
      report_(report),
      log_(std::move(log)),
      thread_([this](const std::stop_token& stop) { follow(stop); }) {}

void Prober::report(Millis /*until*/, Batch& batch) {
  const std::scoped_lock lock(mutex_);
  std::ranges::move(std::exchange(finished_, {}), std::back_inserter(batch.probes));
}

void Prober::follow(const std::stop_token& stop) {
  std::optional<std::vector<ProbingNic>> current;
  std::jthread running;
  std::string problem;
  std::mutex unshared;
  std::unique_lock lock(unshared);
  std::condition_variable_any never;
  while (!stop.stop_requested()) {
    try {
      const ProbePlan plan = fetch_();
      problem.clear();
      if (current != plan.nics) {
        running = {};
        current = plan.nics;
        log_(plan.nics.empty() ? "The probe plan has nothing for this server."
                               : fmt::format("Probing on {} from {}.", base::counted(plan.flows(), "flow"),
                                             base::counted(std::ssize(plan.nics), "NIC")));
        if (!plan.nics.empty())
          running = std::jthread([this, plan](const std::stop_token& own) { probe(own, plan.nics); });
      }
    } catch (const std::runtime_error& error) {
      if (std::exchange(problem, error.what()) != error.what())
        log_("The probe plan cannot be read: " + problem);
    }
    never.wait_for(lock, stop, current ? 60s : 3s, [] { return false; });
  }
}

void Prober::probe(const std::stop_token& stop, const std::vector<ProbingNic>& plan) {
  std::vector<NicProber> nics(plan.begin(), plan.end());
  for (NicProber& nic : nics) nic.open(log_);
  const auto starting = [&](Millis from) {
    return Span{from, ((((from + lead) / report_) + 1) * report_) - lead};
  };
  Millis awake = now();
  Span span = starting(awake);
  std::deque<Span> waiting;
  // Hosts that were started together do not send together.
  Millis next = awake + (std::random_device()() % interval_);
  while (!stop.stop_requested()) {
    listen(nics, std::clamp<Millis>(next - now(), 0, longest_sleep));
    const Millis time = now();
    // While this host stood still it answered nothing. A gap between its spans says so.
    if (time < awake || time > awake + patience) {
      waiting.push_back({span.from, awake});
      span = starting(time);
      next = time;
    }
    awake = time;
    while (time >= span.until) waiting.push_back(std::exchange(span, starting(span.until)));
    if (time >= next) {
      for (NicProber& nic : nics) nic.send_round(span.from);
      next = std::max(next + interval_, time + (interval_ / 2));
    }
    for (; !waiting.empty() && std::abs(time - waiting.front().until) >= patience; waiting.pop_front()) {
      listen(nics, 0);
      const std::scoped_lock lock(mutex_);
      for (NicProber& nic : nics) {
        nic.close(waiting.front(), finished_);
        nic.open(log_);
      }
    }
  }
}

}  // namespace closwright::monitor
