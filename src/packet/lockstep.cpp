#include "packet/lockstep.hpp"

#include <atomic>
#include <exception>
#include <thread>
#include <vector>

namespace closwright::packet {
namespace {

/// A window lasts microseconds, less than sleeping and waking take, so a thread spins first. It yields if
/// the wait grows long, as it does with more threads than cores.
template <class Condition>
void spin_until(const Condition& holds) {
  constexpr int spins_before_yield = 2000;
  for (int spins = 0; !holds(); spins += spins < spins_before_yield ? 1 : 0) {
    if (spins == spins_before_yield) std::this_thread::yield();
#if defined(__x86_64__) || defined(__i386__)
    __builtin_ia32_pause();
#endif
  }
}

}  // namespace

void run_in_lockstep(std::size_t threads, const std::function<bool()>& between,
                     const std::function<void(std::size_t)>& step) {
  constexpr std::int64_t over = -1;
  alignas(64) std::atomic<std::int64_t> round = 0;
  alignas(64) std::atomic<std::size_t> steps_done = 0;
  std::vector<std::exception_ptr> failures(threads);

  const auto follow = [&](std::size_t index) {
    for (std::int64_t seen = 0;; ++seen) {
      spin_until([&] { return round.load(std::memory_order_acquire) != seen; });
      if (round.load(std::memory_order_relaxed) == over) return;
      try {
        step(index);
      } catch (...) {
        failures[index] = std::current_exception();
      }
      steps_done.fetch_add(1, std::memory_order_release);
    }
  };

  std::vector<std::jthread> followers;
  try {
    for (std::size_t index = 1; index < threads; ++index) followers.emplace_back(follow, index);
    for (std::size_t expected = threads - 1; between(); expected += threads - 1) {
      round.store(round.load(std::memory_order_relaxed) + 1, std::memory_order_release);
      step(0);
      spin_until([&] { return steps_done.load(std::memory_order_acquire) == expected; });
      for (const std::exception_ptr& failure : failures) {
        if (failure) std::rethrow_exception(failure);
      }
    }
  } catch (...) {
    round = over;
    throw;
  }
  round = over;
}

}  // namespace closwright::packet
