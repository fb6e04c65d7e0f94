#include "monitor/store/packing.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "monitor/store/sqlite.hpp"

namespace closwright::monitor {
namespace {

constexpr std::size_t header_bytes = 12;

std::size_t columns_of(std::uint64_t mask) { return 3 + static_cast<std::size_t>(std::popcount(mask)); }

double merged(Merge merge, double old, Millis old_length, double next, Millis length) {
  if (merge == Merge::sum) return old + next;
  if (merge == Merge::least) return std::min(old, next);
  if (merge == Merge::most) return std::max(old, next);
  if (length == 0) return old;
  return old + ((next - old) * static_cast<double>(length) / static_cast<double>(old_length + length));
}

}  // namespace

void Packer::add(std::uint32_t place, Millis end, Millis length,
                 std::span<const std::pair<Metric, double>> values) {
  std::uint64_t mask = 0;
  std::array<float, metrics.size()> by_metric{};
  for (const auto& [metric, value] : values) {
    if (!std::isfinite(value)) continue;
    mask |= std::uint64_t{1} << static_cast<int>(metric);
    by_metric.at(static_cast<std::size_t>(metric)) = static_cast<float>(value);
  }
  // Looking only at the latest few keeps a row with very many masks from taking quadratic time.
  auto block = std::find_if(blocks_.end() - std::min<std::ptrdiff_t>(std::ssize(blocks_), 16), blocks_.end(),
                            [&](const auto& known) { return known.first == mask; });
  if (block == blocks_.end()) block = blocks_.emplace(block, mask, std::vector<std::uint32_t>());
  std::vector<std::uint32_t>& words = block->second;
  length = std::clamp<Millis>(length, 0, std::numeric_limits<std::uint32_t>::max());
  words.insert(words.end(), {place, static_cast<std::uint32_t>(end), static_cast<std::uint32_t>(length)});
  for (; mask != 0; mask &= mask - 1) {
    words.push_back(std::bit_cast<std::uint32_t>(by_metric.at(std::countr_zero(mask))));
  }
}

std::string Packer::bytes() const {
  std::string row;
  for (const auto& [mask, words] : blocks_) {
    const std::size_t columns = columns_of(mask);
    const auto count = static_cast<std::uint32_t>(words.size() / columns);
    std::size_t at = row.size();
    row.resize(at + header_bytes + (4 * words.size()));
    std::memcpy(&row[at], &mask, 8);
    std::memcpy(&row[at + 8], &count, 4);
    at += header_bytes;
    for (std::size_t column = 0; column < columns; ++column) {
      for (std::size_t i = 0; i < count; ++i, at += 4)
        std::memcpy(&row[at], &words[(i * columns) + column], 4);
    }
  }
  return row;
}

Block::Block(std::string_view& row) {
  if (row.size() >= header_bytes) {
    std::memcpy(&mask_, row.data(), 8);
    std::memcpy(&size_, row.data() + 8, 4);
  }
  const std::size_t bytes = header_bytes + (4 * columns_of(mask_) * size_);
  if (row.size() < bytes) throw StoreError("a row of samples is damaged", false);
  words_ = row.data() + header_bytes;
  row.remove_prefix(bytes);
}

void Rollup::add(std::string_view row) {
  std::vector<std::size_t> indexes;
  while (!row.empty()) {
    const Block block(row);
    indexes.resize(block.size());
    for (std::size_t i = 0; i < block.size(); ++i) {
      const auto [found, is_new] = index_.try_emplace(block.place(i), places_.size());
      if (is_new) places_.emplace_back().first = block.place(i);
      indexes[i] = found->second;
    }
    for (std::size_t metric = 0; metric < metrics.size(); ++metric) {
      const std::size_t column = block.column(static_cast<Metric>(metric));
      for (std::size_t i = 0; column != 0 && i < block.size(); ++i) {
        Cell& cell = places_[indexes[i]].second.at(metric);
        const double value = block.value(column, i);
        const Millis length = block.length(i);
        cell = cell.covered < 0
                   ? Cell{value, length}
                   : Cell{merged(metrics.at(metric).merge, cell.value, cell.covered, value, length),
                          cell.covered + length};
      }
    }
  }
}

std::string Rollup::bytes(Millis width) const {
  Packer packer;
  std::vector<std::pair<Metric, double>> values;
  for (auto [place, cells] : places_) {
    // Metrics that cover different times, as those of two sources may, make a reading each.
    for (std::size_t first = 0; first < cells.size(); ++first) {
      const Millis covered = cells.at(first).covered;
      if (covered < 0) continue;
      values.clear();
      for (std::size_t metric = first; metric < cells.size(); ++metric) {
        if (cells.at(metric).covered != covered) continue;
        values.emplace_back(static_cast<Metric>(metric), cells.at(metric).value);
        cells.at(metric).covered = -1;
      }
      packer.add(place, width, covered, values);
    }
  }
  return packer.bytes();
}

}  // namespace closwright::monitor
