#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <unordered_map>

#include "monitor/history.hpp"
#include "monitor/store/packing.hpp"
#include "monitor/store/sqlite.hpp"

namespace closwright::monitor {

struct Retention {
  Millis samples = 6 * hour;  ///< And probes.
  Millis minutes = 7 * day;
  Millis hours = 400 * day;  ///< And jobs, alerts and silences.
};

/// A time in which a tenant had a server.
struct Holding {
  std::string server;  ///< By the plan's name.
  std::string tenant;
  std::int64_t gpus = 0;
  Millis from = 0;
  std::optional<Millis> until;
};

struct Traffic {
  double tx_bytes = 0;
  double rx_bytes = 0;
};

/// By the start of a minute, and by tenant.
using Charges = std::map<std::pair<Millis, std::string>, Traffic>;

/// An alert or a silence, whose text only the server reads.
struct Note {
  std::int64_t id = 0;
  Millis from = 0;
  std::optional<Millis> until;
  std::string text;
  std::int64_t told = 0;
};

/// Simulated samples for a database of real ones, or the reverse.
class MixError : public std::runtime_error {
 public:
  using runtime_error::runtime_error;
};

/// A history in one SQLite file. Any thread may call it. It throws StoreError.
class Store final : public History {
 public:
  enum class Access : std::uint8_t { read, write };

  /// One process at a time may write, while any number read. Throws InputError.
  Store(const std::filesystem::path& path, Access access);
  ~Store() override;

  /// When it returns, the batch and its charges are on disk. False for a repeat, which is dropped.
  bool add(const Batch& batch, const Charges& charges = {});

  /// Rolls up all that has been added, and deletes what is too old, counting back from the latest sample or
  /// from `now`, whichever is earlier. Answers are the same before and after a roll-up, only slower.
  void tidy(const Retention& retention, Millis now);

  [[nodiscard]] std::optional<Span> extent() const override;
  [[nodiscard]] Window read(const Query& query) const override;
  [[nodiscard]] std::vector<Probe> probes(Span span) const override;
  [[nodiscard]] std::vector<JobRun> jobs(Span span) const override;

  /// In order. It is another object once there are more.
  [[nodiscard]] std::shared_ptr<const std::vector<Place>> places() const;

  /// The width of the finest roll-up that reaches back to then, and at least a minute.
  [[nodiscard]] Millis grain(Millis at) const;

  [[nodiscard]] bool simulated() const;

  /// The `now` of the latest `tidy`.
  [[nodiscard]] std::optional<Millis> last_tidied() const;

  void put(const JobRun& job);

  /// Adds one with id 0; else replaces its times and text. Returns the id.
  std::int64_t put(std::string_view kind, const Note& note);
  void set_told(std::int64_t note, std::int64_t told);

  /// Those that overlap or touch the span, the newest first.
  [[nodiscard]] std::vector<Note> notes(std::string_view kind, Span span, std::int64_t most) const;

  /// From `at` on, tenants have these servers and no others.
  void hold(const std::vector<Holding>& current, Millis at);

  /// The oldest first.
  [[nodiscard]] std::vector<Holding> holdings() const;

  /// By tenant, in the minutes that begin in the span.
  [[nodiscard]] std::map<std::string, Traffic> traffic(Span span) const;

 private:
  struct Catalogue;
  struct Pending;
  struct Device {
    std::int64_t shard = 0;
    std::unordered_map<std::string, std::uint32_t> ports;
  };
  using Action = std::function<void(Database&)>;

  /// Each is one transaction.
  void reading(const Action& action) const;
  void writing(const Action& action);

  [[nodiscard]] std::shared_ptr<const Catalogue> catalogue(Database& database) const;
  void commit(const std::vector<Pending*>& group);
  void write_readings(const std::vector<Reading>& readings);
  Device& device_named(const std::string& name);

  std::string path_;
  int lock_ = -1;

  std::mutex writer_mutex_;
  std::unique_ptr<Database> writer_;
  std::unordered_map<std::string, Device> devices_;

  mutable std::mutex mutex_;
  std::vector<Pending*> pending_;
  mutable std::vector<std::unique_ptr<Database>> readers_;

  mutable std::mutex catalogue_mutex_;
  mutable std::shared_ptr<const Catalogue> catalogue_;
};

}  // namespace closwright::monitor
