#include "monitor/store/store.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "base/error.hpp"
#include "monitor/wire.hpp"

namespace closwright::monitor {

Store::Store(const std::filesystem::path& path, Access access)
    : path_(std::filesystem::absolute(path).string()) {
  const bool writable = access == Access::write;
  try {
    if (writable) {
      // Closing any descriptor of the file drops SQLite's locks, so this one outlives the connections.
      lock_ = ::open(path_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0640);
      if (lock_ < 0) throw StoreError(std::generic_category().message(errno), false);
      if (::flock(lock_, LOCK_EX | LOCK_NB) != 0) throw StoreError("another server writes to it", false);
    }
    auto database = std::make_unique<Database>(path_, writable);
    prepare_schema(*database, writable);
    (writable ? writer_ : readers_.emplace_back()) = std::move(database);
  } catch (const StoreError& error) {
    if (lock_ >= 0) ::close(lock_);
    throw base::InputError({path.string()}, std::string("cannot open the database: ") + error.what(),
                           "Name another file. One from a later release needs that release.");
  }
}

Store::~Store() {
  readers_.clear();
  writer_.reset();
  if (lock_ >= 0) ::close(lock_);
}

void Store::reading(const Action& action) const {
  std::unique_ptr<Database> database;
  if (const std::scoped_lock lock(mutex_); !readers_.empty()) {
    database = std::move(readers_.back());
    readers_.pop_back();
  }
  if (!database) database = std::make_unique<Database>(path_, false);
  database->transaction([&] { action(*database); });
  const std::scoped_lock lock(mutex_);
  readers_.push_back(std::move(database));
}

void Store::writing(const Action& action) {
  base::ensure(writer_ != nullptr, "a store that is written to was opened for that");
  const std::scoped_lock lock(writer_mutex_);
  writer_->transaction([&] { action(*writer_); });
}

std::optional<Span> Store::extent() const {
  std::optional<Span> extent;
  reading([&](Database& database) {
    const auto from = database.fact("from");
    const auto until = database.fact("until");
    if (from && until) extent = Span{std::max(*from, database.fact(kept_from(hour)).value_or(0)), *until};
  });
  return extent;
}

Millis Store::grain(Millis at) const {
  Millis width = minute;
  reading([&](Database& database) { width = database.fact(kept_from(minute)) > at ? hour : minute; });
  return width;
}

bool Store::simulated() const {
  bool simulated = false;
  reading([&](Database& database) { simulated = database.fact("simulated") == 1; });
  return simulated;
}

std::optional<Millis> Store::last_tidied() const {
  std::optional<Millis> at;
  reading([&](Database& database) { at = database.fact("tidied"); });
  return at;
}

std::vector<Probe> Store::probes(Span span) const {
  constexpr std::size_t most = 2'000'000;
  std::vector<Probe> found;
  reading([&](Database& database) {
    Rows rows =
        database.query("SELECT batch FROM probes WHERE until_ms > ? AND from_ms < ?", span.from, span.until);
    while (rows.next()) {
      for (Probe& probe : from_wire(rows.text(0)).probes) {
        if (probe.span.until > span.from && probe.span.from < span.until) found.push_back(std::move(probe));
      }
      if (found.size() > most) {
        throw base::InputError({"query"}, "it asks for more than 2 million probes",
                               "Ask for a shorter time.");
      }
    }
  });
  return found;
}

std::vector<JobRun> Store::jobs(Span span) const {
  std::vector<JobRun> found;
  reading([&](Database& database) {
    Rows rows =
        database.query("SELECT batch FROM jobs WHERE from_ms < ? AND (until_ms IS NULL OR until_ms > ?)",
                       span.until, span.from);
    while (rows.next()) found.push_back(from_wire(rows.text(0)).jobs.at(0));
  });
  std::ranges::sort(found, {}, &JobRun::id);
  return found;
}

std::int64_t Store::put(std::string_view kind, const Note& note) {
  std::int64_t id = note.id;
  writing([&](Database& database) {
    if (id != 0) {
      database.run("UPDATE notes SET from_ms = ?, until_ms = ?, text = ? WHERE id = ? AND kind = ?",
                   note.from, note.until, note.text, id, kind);
      return;
    }
    database.run("INSERT INTO notes (kind, from_ms, until_ms, text) VALUES (?, ?, ?, ?)", kind, note.from,
                 note.until, note.text);
    id = database.last_id();
  });
  return id;
}

void Store::set_told(std::int64_t note, std::int64_t told) {
  writing([&](Database& database) { database.run("UPDATE notes SET told = ? WHERE id = ?", told, note); });
}

std::vector<Note> Store::notes(std::string_view kind, Span span, std::int64_t most) const {
  std::vector<Note> found;
  reading([&](Database& database) {
    Rows rows = database.query(
        "SELECT id, from_ms, until_ms, text, told FROM notes WHERE kind = ? AND from_ms <= ? AND "
        "(until_ms IS NULL OR until_ms >= ?) ORDER BY id DESC LIMIT ?",
        kind, span.until, span.from, most);
    while (rows.next()) {
      found.push_back(
          {rows.integer(0), rows.integer(1), rows.maybe(2), std::string(rows.text(3)), rows.integer(4)});
    }
  });
  return found;
}

void Store::hold(const std::vector<Holding>& current, Millis at) {
  std::map<std::string_view, const Holding*> wanted;
  for (const Holding& holding : current) wanted.emplace(holding.server, &holding);
  const std::vector<Holding> known = holdings();
  for (const Holding& old : known) at = std::max(at, old.until.value_or(old.from));
  writing([&](Database& database) {
    for (const Holding& old : known) {
      if (old.until) continue;
      const auto found = wanted.find(old.server);
      if (found != wanted.end() && found->second->tenant == old.tenant && found->second->gpus == old.gpus) {
        wanted.erase(found);
      } else {
        database.run("UPDATE holdings SET until_ms = ? WHERE server = ? AND until_ms IS NULL", at,
                     old.server);
      }
    }
    for (const auto& [server, holding] : wanted) {
      database.run("INSERT INTO holdings VALUES (?, ?, ?, ?, NULL)", server, holding->tenant, holding->gpus,
                   at);
    }
  });
}

std::vector<Holding> Store::holdings() const {
  std::vector<Holding> found;
  reading([&](Database& database) {
    Rows rows = database.query("SELECT server, tenant, gpus, from_ms, until_ms FROM holdings ORDER BY rowid");
    while (rows.next()) {
      found.push_back({std::string(rows.text(0)), std::string(rows.text(1)), rows.integer(2), rows.integer(3),
                       rows.maybe(4)});
    }
  });
  return found;
}

std::map<std::string, Traffic> Store::traffic(Span span) const {
  std::map<std::string, Traffic> found;
  reading([&](Database& database) {
    Rows rows =
        database.query("SELECT tenant, tx_bytes, rx_bytes FROM traffic WHERE start_ms >= ? AND start_ms < ?",
                       span.from, span.until);
    while (rows.next()) {
      Traffic& sum = found[std::string(rows.text(0))];
      sum.tx_bytes += rows.real(1);
      sum.rx_bytes += rows.real(2);
    }
  });
  return found;
}

}  // namespace closwright::monitor
