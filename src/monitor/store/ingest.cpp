#include <algorithm>
#include <utility>

#include "base/error.hpp"
#include "monitor/store/store.hpp"
#include "monitor/wire.hpp"

namespace closwright::monitor {
namespace {

constexpr std::int64_t most_places = 2'000'000;

/// False if it is there already.
bool receive(Database& database, const Batch& batch) {
  std::int64_t first = batch.sequence;
  {
    Rows run =
        database.query("SELECT first, last FROM received WHERE source = ? AND first <= ? ORDER BY first DESC",
                       batch.source, batch.sequence);
    if (run.next() && run.integer(1) >= batch.sequence - 1) {
      if (run.integer(1) >= batch.sequence) return false;
      first = run.integer(0);
    }
  }
  database.run("REPLACE INTO received VALUES (?, ?, ?, ?)", batch.source, first, batch.sequence, now());
  return true;
}

/// The first samples decide whether a database holds real or simulated ones.
bool fits(Database& database, const Batch& batch) {
  const auto simulated = database.fact("simulated");
  const bool decides = batch.simulated || !batch.readings.empty() || !batch.probes.empty();
  if (!simulated && decides) database.set_fact("simulated", batch.simulated ? 1 : 0);
  return !simulated || (simulated == 1) == batch.simulated;
}

template <class Item>
Span cover(Database& database, const std::vector<Item>& items) {
  Span all = items.front().span;
  for (const Item& item : items) {
    all = {std::min(all.from, item.span.from), std::max(all.until, item.span.until)};
  }
  if (const auto from = database.fact("from"); !from || *from > all.from) database.set_fact("from", all.from);
  if (database.fact("until") < all.until) database.set_fact("until", all.until);
  return all;
}

void write_job(Database& database, const JobRun& job) {
  const std::string text = to_wire({.source = "store", .jobs = {job}});
  database.run("REPLACE INTO jobs VALUES (?, ?, ?, ?)", job.id, job.from, job.until, text);
}

void write_rest(Database& database, const Batch& batch, const Charges& charges) {
  if (!batch.probes.empty()) {
    const Span span = cover(database, batch.probes);
    database.run("INSERT INTO probes VALUES (?, ?, ?)", span.from, span.until,
                 to_wire({.source = "store", .probes = batch.probes}));
  }
  for (const JobRun& job : batch.jobs) write_job(database, job);
  for (const auto& [key, traffic] : charges) {
    database.run(
        "INSERT INTO traffic VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE SET "
        "tx_bytes = tx_bytes + excluded.tx_bytes, rx_bytes = rx_bytes + excluded.rx_bytes",
        key.first, key.second, traffic.tx_bytes, traffic.rx_bytes);
  }
}

}  // namespace

struct Store::Pending {
  const Batch* batch = nullptr;
  const Charges* charges = nullptr;
  bool done = false;
  bool fits = false;
  bool stored = false;
  std::exception_ptr error;
};

Store::Device& Store::device_named(const std::string& name) {
  const auto [found, is_new] = devices_.try_emplace(name);
  Device& device = found->second;
  if (!is_new) return device;
  Rows rows = writer_->query("SELECT id, port, shard FROM places WHERE device = ?", name);
  while (rows.next()) {
    device.ports.emplace(rows.text(1), static_cast<std::uint32_t>(rows.integer(0)));
    device.shard = rows.integer(2);
  }
  return device;
}

void Store::write_readings(const std::vector<Reading>& readings) {
  if (readings.empty()) return;
  std::map<std::pair<Millis, std::int64_t>, Packer> rows;
  for (const auto& [place, span, values] : readings) {
    Device& device = device_named(place.device);
    std::uint32_t& id = device.ports[place.port];
    if (id == 0) {
      const std::int64_t next = writer_->number("SELECT max(id) FROM places").value_or(0) + 1;
      if (next > most_places) throw StoreError("it has 2 million places, and takes no more", true);
      if (device.shard == 0) device.shard = next;
      writer_->run("INSERT INTO places VALUES (?, ?, ?, ?)", next, place.device, place.port, device.shard);
      id = static_cast<std::uint32_t>(next);
    }
    const Millis start = slot_of(span.until, widths.front());
    rows[{start, device.shard}].add(id, span.until - start, span.until - span.from, values);
  }
  for (const auto& [key, packer] : rows) {
    writer_->run("INSERT INTO samples (start_ms, shard, data) VALUES (?, ?, ?)", key.first, key.second,
                 Blob{packer.bytes()});
  }
  cover(*writer_, readings);
}

void Store::commit(const std::vector<Pending*>& group) {
  std::exception_ptr error;
  try {
    writer_->transaction([&] {
      for (Pending* pending : group) {
        pending->fits = fits(*writer_, *pending->batch);
        pending->stored = pending->fits && receive(*writer_, *pending->batch);
        if (!pending->stored) continue;
        write_readings(pending->batch->readings);
        write_rest(*writer_, *pending->batch, *pending->charges);
      }
    });
  } catch (...) {
    devices_.clear();  // It may hold ids that were rolled back.
    error = std::current_exception();
  }
  for (Pending* pending : group) {
    pending->done = true;
    pending->error = error;
  }
}

bool Store::add(const Batch& batch, const Charges& charges) {
  base::ensure(writer_ != nullptr, "a store that is written to was opened for that");
  Pending own{&batch, &charges};
  std::unique_lock queue(mutex_);
  pending_.push_back(&own);
  queue.unlock();

  // Whoever gets the writer commits all that have been waiting, with one flush to disk.
  const std::scoped_lock lock(writer_mutex_);
  if (!own.done) {
    queue.lock();
    const std::vector<Pending*> group = std::exchange(pending_, {});
    queue.unlock();
    commit(group);
  }
  if (own.error) std::rethrow_exception(own.error);
  if (!own.fits) {
    throw MixError(batch.simulated ? "the database holds real samples, and takes no simulated ones"
                                   : "the database holds simulated samples, and takes no real ones");
  }
  return own.stored;
}

void Store::put(const JobRun& job) {
  writing([&](Database& database) { write_job(database, job); });
}

}  // namespace closwright::monitor
