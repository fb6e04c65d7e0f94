#pragma once

#include <cstddef>
#include <functional>

namespace closwright::packet {

/// Calls `between()` on one thread while the others wait, then `step(i)` for each i on a thread of its own,
/// and so on until `between()` returns false. An exception on any thread ends the loop and is rethrown.
void run_in_lockstep(std::size_t threads, const std::function<bool()>& between,
                     const std::function<void(std::size_t)>& step);

}  // namespace closwright::packet
