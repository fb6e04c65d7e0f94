#include "monitor/agent/run.hpp"

#include <thread>

#include "monitor/wire.hpp"

namespace closwright::monitor {

void run_agent(Pace pace, Nics& nics, const std::vector<std::unique_ptr<Source>>& others,
               const std::function<void(Batch)>& deliver, const std::atomic<bool>& stop) {
  using Clock = std::chrono::steady_clock;
  const Clock::duration step = std::chrono::milliseconds(pace.sample);
  const Millis origin = pace.once ? now() : 0;
  Millis period = (now() - origin) / pace.report;
  for (Clock::time_point next = Clock::now();;) {
    // After a delay it does not catch up: a very short sample would be mostly noise.
    next = std::max(next + step, Clock::now() + (step / 2));
    while (!stop && Clock::now() < next)
      std::this_thread::sleep_until(std::min(next, Clock::now() + std::chrono::milliseconds(200)));
    const bool last = stop;
    nics.sample();
    const Millis time = now();
    const Millis current = (time - origin) / pace.report;
    if (std::exchange(period, current) == current && !last) continue;
    Batch batch;
    nics.report(time, batch);
    for (const std::unique_ptr<Source>& source : others) source->report(time, batch);
    deliver(std::move(batch));
    if (last || pace.once) return;
  }
}

}  // namespace closwright::monitor
