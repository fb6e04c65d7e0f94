#include <algorithm>
#include <set>

#include "monitor/memory.hpp"
#include "monitor/store/store.hpp"

namespace closwright::monitor {

struct Store::Catalogue {
  std::int64_t last_id = 0;
  std::vector<Place> places;  ///< In order.
  std::vector<std::uint32_t> ids;
  std::vector<std::int64_t> shards;
};

namespace {

constexpr std::size_t unwanted = -1;

/// Answers a query from the coarsest rows that lie wholly inside its steps.
class Scan {
 public:
  Scan(Database& database, const Query& query, Folder& folder)
      : database_(database), query_(query), folder_(folder), rolled_(database.fact("rolled").value_or(0)) {
    samples_from_ = database.fact(kept_from(0)).value_or(0);
    for (std::size_t i = 0; i < widths.size(); ++i) {
      kept_.at(i) = database.fact(kept_from(widths.at(i))).value_or(0);
    }
    const std::set<Metric> distinct(query.metrics.begin(), query.metrics.end());
    metrics_.assign(distinct.begin(), distinct.end());
  }

  std::vector<std::size_t> index;  ///< By a place's id: its index in the window.
  std::optional<std::set<std::int64_t>> shards;

  void run() {
    const auto first = database_.fact("from");
    const auto last = database_.fact("until");
    if (!first || !last || metrics_.empty()) return;
    const Millis from = std::max({query_.span.from, *first - 1, kept_.back()});
    const Millis until = std::min(query_.span.until, *last);
    for (Millis start = slot_of(from + 1, hour); start < until; start += hour) {
      if (whole(2, start)) continue;
      for (Millis part = start; part < start + hour; part += minute) {
        if (part + minute <= from || part >= until || whole(1, part)) continue;
        for (Millis slot = part; slot < part + minute; slot += widths.front()) {
          if (slot + widths.front() > from && slot < until && !whole(0, slot)) read_samples(slot);
        }
      }
    }
    Rows rows = database_.query("SELECT start_ms, shard, id FROM samples WHERE id > ?", rolled_);
    while (rows.next()) {
      const Millis start = rows.integer(0);
      if (start >= until || start + widths.front() <= query_.span.from) continue;
      if (shards && !shards->contains(rows.integer(1))) continue;
      fold(start, database_.query("SELECT data FROM samples WHERE id = ?", rows.integer(2)));
    }
  }

 private:
  /// Beyond so many devices, one pass over all rows is faster than a search for each.
  [[nodiscard]] bool few() const { return shards && shards->size() <= 512; }

  /// Reads a slot of a roll-up, unless finer rows are needed and are there.
  bool whole(std::size_t level, Millis start) {
    const Millis width = widths.at(level);
    if (start < kept_.at(level)) return false;
    const Millis offset = start - query_.span.from;
    const bool inside = offset >= 0 && start + width <= query_.span.until &&
                        offset / query_.step == (offset + width - 1) / query_.step;
    if (!inside && start >= (level == 2 ? kept_[1] : samples_from_)) return false;
    if (!folder_.wants(start + width)) return true;
    if (!few()) {
      fold(start,
           database_.query("SELECT data FROM rollups WHERE width_ms = ? AND start_ms = ?", width, start));
      return true;
    }
    for (const std::int64_t shard : *shards) {
      fold(start,
           database_.query("SELECT data FROM rollups WHERE width_ms = ? AND start_ms = ? AND shard = ?",
                           width, start, shard));
    }
    return true;
  }

  void read_samples(Millis start) {
    if (!few()) {
      fold(start,
           database_.query("SELECT data FROM samples WHERE start_ms = ? AND +id <= ?", start, rolled_));
      return;
    }
    for (const std::int64_t shard : *shards) {
      fold(start, database_.query("SELECT data FROM samples WHERE start_ms = ? AND shard = ? AND +id <= ?",
                                  start, shard, rolled_));
    }
  }

  void fold(Millis start, Rows rows) {
    while (rows.next()) {
      for (std::string_view row = rows.text(0); !row.empty();) fold(start, Block(row));
    }
  }

  void fold(Millis start, const Block& block) {
    columns_.clear();
    for (const Metric metric : metrics_) {
      if (block.column(metric) != 0) columns_.emplace_back(metric, block.column(metric));
    }
    for (std::size_t i = 0; !columns_.empty() && i < block.size(); ++i) {
      const std::size_t place = block.place(i) < index.size() ? index[block.place(i)] : unwanted;
      const Millis end = start + block.end(i);
      if (place == unwanted || !folder_.begin(place, {end - block.length(i), end})) continue;
      for (const auto& [metric, column] : columns_) folder_.add(metric, block.value(column, i));
    }
  }

  Database& database_;
  const Query& query_;
  Folder& folder_;
  std::int64_t rolled_;
  Millis samples_from_ = 0;
  std::array<Millis, widths.size()> kept_{};
  std::vector<Metric> metrics_;
  std::vector<std::pair<Metric, std::size_t>> columns_;
};

/// Gives a place that was asked for twice the values of its first mention.
void copy_place(Window& window, std::size_t from, std::size_t to) {
  for (std::vector<float>* cells : {&window.values, &window.seconds}) {
    const std::size_t count = cells->size() / window.places.size();
    std::copy_n(cells->data() + (from * count), count, cells->data() + (to * count));
  }
}

}  // namespace

std::shared_ptr<const Store::Catalogue> Store::catalogue(Database& database) const {
  const std::int64_t last_id = database.number("SELECT max(id) FROM places").value_or(0);
  const std::scoped_lock lock(catalogue_mutex_);
  if (catalogue_ && catalogue_->last_id >= last_id) return catalogue_;
  auto fresh = std::make_shared<Catalogue>();
  fresh->last_id = last_id;
  Rows rows = database.query("SELECT device, port, id, shard FROM places ORDER BY device, port");
  while (rows.next()) {
    fresh->places.push_back({std::string(rows.text(0)), std::string(rows.text(1))});
    fresh->ids.push_back(static_cast<std::uint32_t>(rows.integer(2)));
    fresh->shards.push_back(rows.integer(3));
  }
  return catalogue_ = fresh;
}

std::shared_ptr<const std::vector<Place>> Store::places() const {
  std::shared_ptr<const Catalogue> known;
  reading([&](Database& database) { known = catalogue(database); });
  return {known, &known->places};
}

Window Store::read(const Query& query) const {
  Window window;
  reading([&](Database& database) {
    const std::shared_ptr<const Catalogue> known = catalogue(database);
    Folder folder(query, query.places.empty() ? known->places : query.places);
    Scan scan(database, query, folder);
    scan.index.assign(static_cast<std::size_t>(known->last_id) + 1, unwanted);
    if (query.places.empty()) {
      for (std::size_t i = 0; i < known->ids.size(); ++i) scan.index.at(known->ids[i]) = i;
    } else {
      scan.shards.emplace();
    }
    std::vector<std::pair<std::size_t, std::size_t>> twice;
    for (std::size_t i = 0; i < query.places.size(); ++i) {
      const auto found = std::ranges::lower_bound(known->places, query.places[i]);
      if (found == known->places.end() || *found != query.places[i]) continue;
      const auto at = static_cast<std::size_t>(found - known->places.begin());
      std::size_t& index = scan.index.at(known->ids[at]);
      if (index != unwanted) twice.emplace_back(index, i);
      index = std::min(index, i);
      scan.shards->insert(known->shards[at]);
    }
    scan.run();
    window = std::move(folder).finish();
    for (const auto& [from, to] : twice) copy_place(window, from, to);
  });
  return window;
}

}  // namespace closwright::monitor
