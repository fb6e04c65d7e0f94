#include <algorithm>

#include "monitor/store/store.hpp"

namespace closwright::monitor {
namespace {

/// The finest roll-up only speeds up questions about the latest minutes.
constexpr Millis finest_kept = 10 * minute;

/// A repeat is known for so long after its source was last heard of.
constexpr Millis sources_kept = 30 * day;

/// Agents wait while a piece is done.
constexpr std::size_t piece_bytes = std::size_t{16} << 20;

void merge_into(Database& database, Millis width, Millis start, std::int64_t shard, Rollup& rollup) {
  std::optional<std::int64_t> id;
  if (Rows old =
          database.query("SELECT rowid, data FROM rollups WHERE width_ms = ? AND start_ms = ? AND shard = ?",
                         width, start, shard);
      old.next()) {
    id = old.integer(0);
    rollup.add(old.text(1));
  }
  const std::string row = rollup.bytes(width);
  if (row.empty()) return;
  if (id) {
    database.run("UPDATE rollups SET data = ? WHERE rowid = ?", Blob{row}, *id);
  } else {
    database.run("INSERT INTO rollups VALUES (?, ?, ?, ?)", width, start, shard, Blob{row});
  }
}

/// Rolls up the next rows, up to `last`. Returns the id of the last that is rolled up.
std::int64_t roll_piece(Database& database, std::int64_t last) {
  std::int64_t rolled = database.fact("rolled").value_or(0);
  std::map<std::pair<std::int64_t, Millis>, std::string> fresh;
  {
    Rows rows = database.query("SELECT id, shard, start_ms, data FROM samples WHERE id > ? AND id <= ?",
                               rolled, last);
    for (std::size_t bytes = 0; bytes < piece_bytes;) {
      if (!rows.next()) {
        rolled = std::max(rolled, last);
        break;
      }
      rolled = rows.integer(0);
      fresh[{rows.integer(1), rows.integer(2)}] += rows.text(3);
      bytes += rows.text(3).size();
    }
  }
  for (const Millis width : widths) {
    const Millis kept = database.fact(kept_from(width)).value_or(0);
    for (auto row = fresh.begin(); row != fresh.end();) {
      const std::int64_t shard = row->first.first;
      const Millis start = slot_of(row->first.second + 1, width);
      Rollup rollup;
      for (; row != fresh.end() && row->first < std::pair(shard, start + width); ++row)
        rollup.add(row->second);
      if (start >= kept) merge_into(database, width, start, shard, rollup);
    }
  }
  database.set_fact("rolled", rolled);
  return rolled;
}

/// Moves the time from which something is kept, never backwards. It stays on a border of the next coarser
/// roll-up, so that each slot of that one is either wholly there in finer form, or not at all.
Millis advance(Database& database, Millis width, Millis to, Millis border) {
  const Millis kept = std::max(database.fact(kept_from(width)).value_or(0), to / border * border);
  database.set_fact(kept_from(width), kept);
  return kept;
}

/// True if there may be more to delete.
bool expire_piece(Database& database, const Retention& retention, Millis latest) {
  const Millis samples = advance(database, 0, latest - retention.samples, minute);
  database.run(
      "DELETE FROM samples WHERE id IN (SELECT id FROM samples INDEXED BY samples_by_time "
      "WHERE start_ms < ? AND id <= ? LIMIT 2000)",
      samples, database.fact("rolled").value_or(0));
  int deleted = database.changes();
  database.run("DELETE FROM probes WHERE rowid IN (SELECT rowid FROM probes WHERE until_ms <= ? LIMIT 2000)",
               samples);
  deleted += database.changes();
  const std::array<Millis, 3> kept{std::min(finest_kept, retention.samples), retention.minutes,
                                   retention.hours};
  for (std::size_t i = 0; i < widths.size(); ++i) {
    database.run(
        "DELETE FROM rollups WHERE rowid IN (SELECT rowid FROM rollups WHERE width_ms = ? AND start_ms < ? "
        "LIMIT 2000)",
        widths.at(i), advance(database, widths.at(i), latest - kept.at(i), i == 0 ? minute : hour));
    deleted += database.changes();
  }
  return deleted >= 2000;
}

}  // namespace

void Store::tidy(const Retention& retention, Millis now) {
  const std::optional<Span> span = extent();
  const Millis latest = span ? std::min(now, span->until) : 0;
  // Deleting comes first, since it may make the room that rolling up needs.
  const auto expire = [&] {
    bool more = true;
    for (int piece = 0; more && piece < 50; ++piece) {
      writing([&](Database& database) { more = expire_piece(database, retention, latest); });
    }
  };
  expire();

  std::int64_t last = 0;
  std::int64_t rolled = 0;
  writing([&](Database& database) {
    last = database.number("SELECT max(id) FROM samples").value_or(0);
    rolled = database.fact("rolled").value_or(0);
    if (database.fact("tidied").value_or(0) / hour != now / hour) {
      database.run("DELETE FROM received WHERE at_ms < ?", now - sources_kept);
      database.run("DELETE FROM jobs WHERE until_ms < ?", latest - retention.hours);
      database.run("DELETE FROM notes WHERE until_ms < ?", latest - retention.hours);
    }
    database.set_fact("tidied", now);
  });
  while (rolled < last) writing([&](Database& database) { rolled = roll_piece(database, last); });
}

}  // namespace closwright::monitor
