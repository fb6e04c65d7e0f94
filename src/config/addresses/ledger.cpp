#include "config/addresses/ledger.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "base/csv_writer.hpp"
#include "base/table.hpp"
#include "base/text.hpp"

namespace closwright::config {
namespace {

std::uint32_t parse_value(const std::string& kind, const std::string& text) {
  const std::vector<std::string> kinds{"loopback", "asn", "link", "subnet", "nic"};
  if (std::ranges::count(kinds, kind) == 0)
    throw base::ValueError("there is no kind " + base::quote(kind), base::suggest(kind, kinds));
  if (kind != "asn") {
    if (const std::optional<Prefix> prefix = base::parse_prefix(text)) return prefix->address;
    throw base::ValueError(base::quote(text) + " is not an IPv4 address", "Write it as 10.0.0.1/31.");
  }
  std::uint32_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error == std::errc{} && end == text.data() + text.size()) return number;
  throw base::ValueError(base::quote(text) + " is not an AS number",
                         "Write all its digits, in a column of text.");
}

void write(const Intent& intent, std::span<const Fabric* const> fabrics, Output& output) {
  base::CsvWriter csv;
  csv.row({"fabric", "kind", "device", "port", "value", "name"});
  for (const Fabric* fabric : fabrics) {
    visit_addresses(intent, *fabric,
                    [&](const Holder& holder, const std::string& name, const std::string& value) {
                      csv.row({holder.fabric, holder.kind, holder.device, holder.port, value, name});
                    });
  }
  output.files.push_back({"addresses.csv", "", std::move(csv).finish()});
}

}  // namespace

std::string Holder::text() const {
  if (port.empty()) return fmt::format("the {} of {}", kind == "asn" ? "AS number" : kind, device);
  return kind == "subnet" ? fmt::format("the subnet of {} for rail {}", device, port)
                          : fmt::format("{} port {}", device, port);
}

void visit_addresses(
    const Intent& intent, const Fabric& fabric,
    const std::function<void(const Holder&, const std::string&, const std::string&)>& visit) {
  for (const Switch& box : fabric.switches) {
    if (fabric.routed) {
      visit({fabric.name, "loopback", box.planned}, box.name, base::dotted(box.loopback));
      visit({fabric.name, "asn", box.planned}, box.name, std::to_string(box.asn));
    }
    for (const auto& [rail, subnet] : box.subnets)
      visit({fabric.name, "subnet", box.planned, std::to_string(rail)}, box.name, dotted(subnet));
    for (const SwitchPort& port : box.ports) {
      if (port.server == none && port.address)
        visit({fabric.name, "link", box.planned, port.label}, box.name, dotted(*port.address));
    }
  }
  for (const Host& host : intent.hosts) {
    for (const Nic& nic : host.nics) {
      if (&intent.fabrics[nic.fabric] == &fabric && nic.address && !nic.standby)
        visit({fabric.name, "nic", host.planned, nic.label}, host.name, dotted(*nic.address));
    }
  }
}

Ledger::Ledger(Intent& intent) {
  const auto& path = intent.description->configuration->addresses;
  if (!path) return;
  static constexpr std::array<base::Column, 6> columns{
      {{"fabric"}, {"kind"}, {"device"}, {"port", false}, {"value"}, {"name", false}}};
  base::read_table(*path, columns, intent.findings, [&](const base::Row& row) {
    const Holder holder{row.cells[0], base::lower(row.cells[1]),
                        std::string(base::unguard_cell(row.cells[2])), row.cells[3]};
    const std::uint32_t value =
        base::located(row.where, "the row", [&] { return parse_value(holder.kind, row.cells[4]); });
    const auto [first, is_new] = entries_.try_emplace(holder.key(), Entry{value, row.where});
    if (!is_new)
      throw base::InputError(
          row.where,
          fmt::format("line {} has {} too", first->second.where.line, base::printable(holder.text())),
          "Keep one.");
  });
}

Ledger::Entry* Ledger::find(const Holder& holder) {
  if (entries_.empty()) return nullptr;
  const auto found = entries_.find(holder.key());
  if (found == entries_.end()) return nullptr;
  found->second.used = true;
  return &found->second;
}

void Ledger::report_unused(base::Findings& findings) const {
  const base::Location* first = nullptr;
  std::int64_t count = 0;
  for (const auto& [key, entry] : entries_) {
    if (entry.used) continue;
    ++count;
    if (first == nullptr || entry.where.line < first->line) first = &entry.where;
  }
  if (first == nullptr) return;
  findings.push_back(
      {"unused-address",
       base::Severity::warning,
       fmt::format(
           "{}: this is the first of {} for which the plan has no use. Their addresses are free again.",
           first->text(), base::counted(count, "row")),
       {first->file},
       "Check their spelling, or replace the file with the addresses.csv of this run."});
}

Target addresses_target() {
  return {.name = "addresses",
          .suits = [](const Fabric& fabric) { return !fabric.infiniband; },
          .write = write,
          .apply = "Keep it beside the description, and name it in config.addresses."};
}

}  // namespace closwright::config
