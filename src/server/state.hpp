#pragma once

#include <memory>
#include <mutex>

#include "monitor/alert.hpp"
#include "monitor/history.hpp"
#include "server/site.hpp"

namespace closwright::monitor {
class Store;
}

namespace closwright::server {

class Tenure;

struct KeptAlert : monitor::Alert {
  std::int64_t id = 0;
  std::optional<monitor::Millis> until;  ///< When it was resolved.
  bool silenced = false;
};

/// docs/serve.md says what each field means.
nlohmann::ordered_json to_json(const KeptAlert& alert);

/// What the routes share. Any thread may call it.
class State {
 public:
  /// Samples are read from `history`, which may be the store itself.
  State(std::filesystem::path file, std::vector<std::string> overrides, std::shared_ptr<monitor::Store> store,
        std::shared_ptr<const monitor::History> history);

  /// Keep it for the length of a request. It is another object once the description has changed.
  [[nodiscard]] std::shared_ptr<const Site> site() const;

  /// The site, with who had which server when.
  [[nodiscard]] std::shared_ptr<const Tenure> tenure() const;

  /// For a tenant: only the places, probes and jobs that it sees, and only since they have been its own.
  [[nodiscard]] std::shared_ptr<const monitor::History> history(const Caller& caller) const;

  /// Those that fired during the span, the newest first. A tenant's say nothing of others.
  [[nodiscard]] std::vector<KeptAlert> alerts(const Caller& caller, monitor::Span span) const;

  /// Whether the samples come from a drill.
  [[nodiscard]] bool simulated() const;

  /// Stores a batch, and charges its bytes to tenants. False for a repeat.
  bool ingest(const monitor::Batch& batch);

  /// Reads the description again if one of its files has changed. Throws InputError, and keeps the old one.
  void follow();

  /// What keeps a part of the server from its work; nothing once it works again. A change is logged.
  void report(const std::string& part, const std::string& problem);
  [[nodiscard]] std::map<std::string, std::string> problems() const;

  [[nodiscard]] monitor::Store& store() const { return *store_; }
  [[nodiscard]] const std::filesystem::path& file() const { return file_; }

 private:
  void adopt(std::shared_ptr<const Site> site, monitor::Millis at);

  std::filesystem::path file_;
  std::vector<std::string> overrides_;
  std::shared_ptr<monitor::Store> store_;
  std::shared_ptr<const monitor::History> history_;
  std::mutex following_;
  std::string stamp_;
  mutable std::mutex mutex_;
  std::shared_ptr<const Tenure> tenure_;
  std::map<std::string, std::string> problems_;
};

}  // namespace closwright::server
