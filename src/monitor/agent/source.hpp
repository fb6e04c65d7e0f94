#pragma once

#include <functional>
#include <string>

#include "monitor/samples.hpp"

namespace closwright::monitor {

/// Tells the operator something. Any thread may call it.
using Log = std::function<void(const std::string&)>;

/// Something that the agent reports on. One that takes long to ask does so on a thread of its own.
class Source {
 public:
  Source() = default;
  Source(const Source&) = delete;
  Source& operator=(const Source&) = delete;
  virtual ~Source() = default;

  /// Adds what it has learnt since it was last called. `until` is the time of the report.
  virtual void report(Millis until, Batch& batch) = 0;
};

}  // namespace closwright::monitor
