#include <fmt/core.h>

#include <array>

#include "monitor/store/sqlite.hpp"

namespace closwright::monitor {
namespace {

constexpr std::int64_t application_id = 0x436c6f73;  // "Clos"

/// Step n takes a database from version n to n + 1. A step that has been released never changes.
constexpr std::array migrations{R"(
CREATE TABLE facts (name TEXT PRIMARY KEY, value INTEGER NOT NULL) WITHOUT ROWID;

-- A shard is the id of its device's first place. One row of samples holds one shard's.
CREATE TABLE places (id INTEGER PRIMARY KEY, device TEXT NOT NULL, port TEXT NOT NULL,
                     shard INTEGER NOT NULL, UNIQUE (device, port));

-- Runs of sequence numbers that have been stored.
CREATE TABLE received (source TEXT, first INTEGER, last INTEGER NOT NULL, at_ms INTEGER NOT NULL,
                       PRIMARY KEY (source, first)) WITHOUT ROWID;

-- Rows up to the fact 'rolled' are in the roll-ups too.
CREATE TABLE samples (id INTEGER PRIMARY KEY AUTOINCREMENT, start_ms INTEGER NOT NULL,
                      shard INTEGER NOT NULL, data BLOB NOT NULL);
CREATE INDEX samples_by_time ON samples (start_ms, shard);
CREATE TABLE rollups (width_ms INTEGER NOT NULL, start_ms INTEGER NOT NULL, shard INTEGER NOT NULL,
                      data BLOB NOT NULL, UNIQUE (width_ms, start_ms, shard));

CREATE TABLE probes (from_ms INTEGER NOT NULL, until_ms INTEGER NOT NULL, batch TEXT NOT NULL);
CREATE INDEX probes_by_time ON probes (until_ms, from_ms);
CREATE TABLE jobs (id TEXT PRIMARY KEY, from_ms INTEGER NOT NULL, until_ms INTEGER, batch TEXT NOT NULL);

CREATE TABLE notes (id INTEGER PRIMARY KEY AUTOINCREMENT, kind TEXT NOT NULL, from_ms INTEGER NOT NULL,
                    until_ms INTEGER, told INTEGER NOT NULL DEFAULT 0, text TEXT NOT NULL);

CREATE TABLE holdings (server TEXT NOT NULL, tenant TEXT NOT NULL, gpus INTEGER NOT NULL,
                       from_ms INTEGER NOT NULL, until_ms INTEGER);
CREATE INDEX holdings_by_server ON holdings (server);
CREATE TABLE traffic (start_ms INTEGER, tenant TEXT, tx_bytes REAL NOT NULL, rx_bytes REAL NOT NULL,
                      PRIMARY KEY (start_ms, tenant)) WITHOUT ROWID;
)"};

}  // namespace

void prepare_schema(Database& database, bool writable) {
  const std::int64_t version = database.number("PRAGMA user_version").value_or(0);
  const bool empty = database.number("SELECT count(*) FROM sqlite_master") == 0;
  if (database.number("PRAGMA application_id") != application_id ? !(empty && writable) : version < 1) {
    throw StoreError("it is not a database of closwright's", false);
  }
  if (version > std::ssize(migrations) || (!writable && version < std::ssize(migrations))) {
    throw StoreError(fmt::format("its schema has version {}, and this release reads version {}", version,
                                 migrations.size()),
                     false);
  }
  if (!writable) return;
  database.script(
      "PRAGMA page_size = 8192; PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;"
      "PRAGMA journal_size_limit = 67108864; PRAGMA cache_size = -32768; PRAGMA secure_delete = FAST;"
      "PRAGMA temp_store = MEMORY");
  for (std::int64_t step = empty ? 0 : version; step < std::ssize(migrations); ++step) {
    database.transaction([&] {
      database.script(fmt::format("{} PRAGMA application_id = {}; PRAGMA user_version = {}",
                                  migrations.at(static_cast<std::size_t>(step)), application_id, step + 1));
    });
  }
}

}  // namespace closwright::monitor
