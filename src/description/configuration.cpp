#include "description/configuration.hpp"

#include <fmt/core.h>

#include <charconv>

#include "base/text.hpp"
#include "description/declarations.hpp"

namespace closwright::description {
namespace {

constexpr int most_dscp = 63;

Type<AsRange> as_range_type() {
  const auto parse = [](const std::string& text) {
    const auto number = [](std::string_view digits) {
      std::uint32_t value = 0;
      const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value);
      return error == std::errc{} && end == digits.data() + digits.size() ? value : 0;
    };
    const std::vector<std::string_view> ends = base::split(text, '-');
    const AsRange range{number(base::trim(ends.front())), number(base::trim(ends.back()))};
    if (ends.size() != 2 || range.first == 0 || range.last < range.first || range.last == 0xffffffffU)
      throw base::ValueError(base::quote(text) + " is not a range of AS numbers", "Write it as 64512-65534.");
    return range;
  };
  return {[parse](const Value& value) { return types::parsed(value, "a range of AS numbers", parse); },
          {Shape::Kind::text, "range"}};
}

Type<Pools> pools_type() {
  return Record<Pools>()
      .key("hosts", &Pools::hosts, network_type(),
           derived("10.0.0.0/10, and the next /10 for the next fabric"),
           "For the NICs: an equal part for each rail, and in it a subnet for each leaf.")
      .key("links", &Pools::links, network_type(), derived("100.64.0.0/12, and so on"),
           "For the /31 of each link between switches.")
      .key("loopbacks", &Pools::loopbacks, network_type(), derived("172.24.0.0/16, and so on"),
           "For the switches' own addresses.")
      .key("asns", &Pools::asns, as_range_type(), derived("4200000000-4200099999, and so on"),
           "For the switches' AS numbers.")
      .type();
}

Type<FabricConfiguration> fabric_configuration_type() {
  using T = FabricConfiguration;
  const auto size = types::integer(1, 100'000'000);
  const auto tables =
      Record<Tables>()
          .key("acl_rules", &Tables::acl_rules, size, derived("the platform's"), "Ingress IPv4 rules.")
          .key("vrfs", &Tables::vrfs, size, derived("the platform's"), "VRFs.")
          .key("routes", &Tables::routes, size, derived("the platform's"), "IPv4 routes.")
          .type();
  return Record<T>()
      .key("dialect", &T::dialect, types::enumeration<Dialect>(dialect_names),
           derived("cumulus, huawei or h3c by the switch's vendor, else sonic"),
           "What its switches run. `config` writes this one unless `--target` names another.")
      .key("pools", &T::pools, pools_type(), preset("{}"), "Where its addresses come from.")
      .key("dscp", &T::dscps, types::map("PRIORITY", types::integer(1, 7), types::integer(1, most_dscp)),
           derived("eight times the priority, and 2: 26 for priority 3"), "The DSCP of each priority.")
      .key("cnp_dscp", &T::cnp_dscp, types::integer(1, most_dscp), preset("48"),
           "The DSCP of congestion notifications.")
      .key("interfaces", &T::interfaces, types::list(types::name()),
           derived("the fabric's name and a number"),
           "What a server calls its ports on this fabric, in their order. The inventory wins.")
      .key("rdma_devices", &T::rdma_devices, types::list(types::name()), derived("mlx5_0, mlx5_1 and so on"),
           "The same for its RDMA devices.")
      .key("port_config", &T::port_config, types::file(), derived("the platform's"),
           "SONiC's `port_config.ini` of your switches, for the names and lanes of their ports.")
      .key("isolation", &T::isolation,
           types::choice<Isolation>(
               {{"acl", Isolation::acl}, {"vrf", Isolation::vrf}, {"none", Isolation::none}}),
           preset("acl"),
           "How tenants are kept apart: by ACLs, or by a VRF each with EVPN and VXLAN. InfiniBand uses "
           "partitions for either.")
      .key("macsec", &T::macsec, types::boolean(), preset("false"),
           "Whether links between sites are encrypted.")
      .key("tables", &T::tables, tables, preset("{}"), "What one switch can hold.")
      .type();
}

/// A path that may hold "{name}", and so cannot be looked for yet.
Type<std::filesystem::path> pattern_type() {
  const Type<std::filesystem::path> file = types::file();
  return {[read = file.read](const Value& value) {
            const std::string& text = value.scalar("the path of a file");
            return text.find("{name}") == std::string::npos ? read(value) : value.reading.folder / text;
          },
          file.shape};
}

Type<Configuration> configuration_type() {
  using T = Configuration;
  std::vector<std::pair<std::string, std::string>> based{{"opensm", "opensm"}};
  for (const std::string_view name : dialect_names) based.emplace_back(name, name);
  return Record<T>()
      .key("inventory", &T::inventory, types::file(), derived(),
           "A CSV file of real names, serial numbers, GUIDs and management addresses.")
      .key("guids", &T::guids, types::list(types::file()), derived(),
           "Outputs of `ibnetdiscover` to take GUIDs from.")
      .key("addresses", &T::addresses, types::file(), derived(),
           "The `addresses.csv` of an earlier run. Every address in it is kept.")
      .key("base", &T::base, types::map("TARGET", types::choice(based), pattern_type()), derived(),
           "For a switch dialect or `opensm`, your own config, which is kept. `{name}` in the path is a "
           "switch's name.")
      .key("drained", &T::drained, types::list(types::name()), derived(),
           "What is out of service: a switch, or a link as `device:port`.")
      .key("fabrics", &T::fabrics, types::named(fabric_configuration_type()), derived(),
           "Settings of each fabric.")
      .type();
}

void link_configuration(Description& description, const Value& root) {
  Configuration configuration = *description.configuration;
  std::vector<std::string> names(description.fabrics.size());
  std::ranges::transform(description.fabrics, names.begin(), &Fabric::name);
  for (const FabricConfiguration& given : configuration.fabrics) {
    if (std::ranges::count(names, given.name) > 0) continue;
    const Value section = root.child(*root.node.find("config"));
    section.child(*section.node.find("fabrics"))
        .fail_at(given.name, "there is no such fabric", base::suggest(given.name, names));
  }
  static const Type<FabricConfiguration> type = fabric_configuration_type();
  std::vector<FabricConfiguration> all;
  all.reserve(names.size());
  for (const Fabric& fabric : description.fabrics) {
    const auto given = std::ranges::find(configuration.fabrics, fabric.name, &FabricConfiguration::name);
    if (given != configuration.fabrics.end()) {
      all.push_back(*given);
    } else {
      all.push_back(type.read({Node{.kind = Node::Kind::map}, root.reading}));
      all.back().name = fabric.name;
      all.back().where = fabric.where;
    }
    if (!root.has("config") || all.back().pools.where.line == 0) all.back().pools.where = all.back().where;
  }
  configuration.fabrics = std::move(all);
  if (!root.has("config")) configuration.where = description.where;
  description.configuration = std::make_shared<const Configuration>(std::move(configuration));
}

}  // namespace

Type<base::Prefix> network_type() {
  const auto parse = [](const std::string& text) {
    const std::optional<base::Prefix> prefix = base::parse_prefix(text);
    if (!prefix || prefix->length == 0 || text.find('/') == std::string::npos)
      throw base::ValueError(base::quote(text) + " is not an IPv4 network", "Write it as 10.0.0.0/16.");
    if (*prefix != prefix->network()) {
      throw base::ValueError(base::quote(text) + " is an address inside a network",
                             fmt::format("Write {}.", dotted(prefix->network())));
    }
    // RFC 6890: this network, loopback, link-local, and multicast with all above it.
    for (const base::Prefix reserved :
         {base::Prefix{0, 8}, {0x7f000000, 8}, {0xa9fe0000, 16}, {0xe0000000, 3}}) {
      if (prefix->overlaps(reserved))
        throw base::ValueError(
            fmt::format("{} overlaps {}, which is not routed", base::quote(text), dotted(reserved)),
            "Choose a part of 10.0.0.0/8.");
    }
    return *prefix;
  };
  return {[parse](const Value& value) { return types::parsed(value, "an IPv4 network", parse); },
          {Shape::Kind::text, "IPv4 network"}};
}

void declare_configuration(Record<Description>& record) {
  record
      .key("config", &Description::configuration, types::boxed(configuration_type()), preset("{}"),
           "What `config` needs to know about the real devices.")
      .then(link_configuration);
}

}  // namespace closwright::description
