#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/quantity.hpp"
#include "base/text.hpp"
#include "cli/command.hpp"
#include "cli/interrupt.hpp"
#include "cli/prometheus.hpp"
#include "cli/terminal.hpp"
#include "monitor/agent/endpoint.hpp"
#include "monitor/agent/exposition.hpp"
#include "monitor/agent/outbox.hpp"
#include "monitor/agent/prober.hpp"
#include "monitor/agent/run.hpp"
#include "monitor/collect/gnmi.hpp"
#include "monitor/collect/infiniband.hpp"
#include "monitor/collect/mapping.hpp"
#include "monitor/drill/sysfs.hpp"
#include "monitor/wire.hpp"

namespace closwright::cli {
namespace {

using namespace std::chrono_literals;
using monitor::Millis;
using Sources = std::vector<std::unique_ptr<monitor::Source>>;

void log(const std::string& message) { tell(message); }

void require(bool holds, const char* cause, const char* remedy) {
  if (!holds) throw base::InputError({"closwright agent"}, cause, remedy);
}

Millis time_of(const char* flag, const std::string& text, base::Time least, base::Time most) {
  const base::Time time =
      base::located({"closwright agent"}, flag, [&] { return base::parse_time(text, least, most); });
  return std::chrono::round<std::chrono::milliseconds>(time).count();
}

void check(const Arguments& arguments) {
  std::error_code error;
  const bool probes = arguments.probe || !arguments.probe_plan.empty();
  require(!arguments.server.empty() || (arguments.token_file.empty() && arguments.ca_file.empty()),
          "--token-file and --ca-file are for --server", "Give the server's URL.");
  require(!arguments.probe || !arguments.server.empty() || !arguments.probe_plan.empty(),
          "--probe takes its plan from the server", "Give --server, or --probe-plan with a file.");
  require(!arguments.once || !probes, "--once does not probe", "Leave out one or the other.");
  require(!arguments.once || (!arguments.infiniband && arguments.gnmi.empty() && arguments.mapping.empty()),
          "--once reads only this host", "Leave it out. --json prints each report.");
  require(arguments.mapping.empty() == arguments.prometheus.empty(), "--mapping and --prometheus go together",
          "Give both.");
  require(!arguments.gnmi.empty() || (arguments.gnmi_login.empty() && arguments.gnmi_ca.empty()),
          "--gnmi-login-file and --gnmi-ca-file are for --gnmi", "Give the switches.");
  require(std::filesystem::is_directory(arguments.sysfs, error), "--sysfs names no folder",
          "Give the one that holds class/infiniband, such as /sys.");
  require(arguments.host.size() < 256 && base::printable(arguments.host) == arguments.host,
          "--name is no host's name", "Give the server's name in the description or the inventory.");
  for (const std::string& name : arguments.interfaces) {
    if (name.find('/') != std::string::npos || name.starts_with('.') || name.empty() ||
        !std::filesystem::is_directory(std::filesystem::path(arguments.sysfs) / "class/net" / name, error))
      throw base::InputError({"--interface"}, "there is no interface " + base::quote(name),
                             "'ip link' lists them.");
  }
}

std::string host_name() {
  std::array<char, 256> name{};
  require(gethostname(name.data(), name.size() - 1) == 0 && name[0] != 0, "this host has no name",
          "Give --name.");
  return name.data();
}

std::function<monitor::ProbePlan()> plan_source(const Arguments& arguments, const std::string& host,
                                                const std::optional<monitor::Client>& client) {
  if (arguments.probe_plan.empty()) {
    return [host, &client] {
      const monitor::Reply reply = client->get("/api/v1/probe-plan", {{"server", host}});
      if (!reply.ok()) throw std::runtime_error(reply.problem());
      return monitor::read_probe_plan(reply.body);
    };
  }
  auto read = [host, file = arguments.probe_plan] {
    return base::located({file}, "probe plan",
                         [&] { return monitor::read_probe_plan(base::read_text(file)); })
        .share(host);
  };
  if (read().nics.empty()) {
    throw base::InputError({arguments.probe_plan}, "it has no probes for " + base::quote(host),
                           "Give this server's name in the plan with --name.");
  }
  return read;
}

Sources collectors(const Arguments& arguments, Millis period) {
  auto collector = std::make_unique<monitor::Collector>(period, log);
  if (std::optional<monitor::Endpoint> prometheus = prometheus_of(arguments)) {
    prometheus->timeout = 10s;  // A query under way holds up the agent's end.
    collect_mapped(*collector, arguments.mapping, *prometheus, period);
  }
  if (!arguments.gnmi.empty())
    collect_gnmi(*collector, {arguments.gnmi, arguments.gnmi_login, arguments.gnmi_ca, period});
  if (arguments.infiniband) collect_infiniband(*collector, log);
  Sources sources;
  if (!collector->empty()) sources.push_back(std::move(collector));
  return sources;
}

std::string to_text(const monitor::Batch& batch) {
  std::string text = batch.simulated ? "These counters are simulated.\n" : "";
  for (const monitor::Reading& reading : batch.readings) {
    text += fmt::format("{} {}, in {:.1f} s\n", base::printable(reading.place.device),
                        base::printable(reading.place.port),
                        static_cast<double>(reading.span.until - reading.span.from) / 1e3);
    for (const auto& [metric, value] : reading.values) {
      text += fmt::format(
          "  {:<16} {}\n", info(metric).name,
          value >= 1e3 ? base::grouped(static_cast<std::int64_t>(value)) : fmt::format("{:.4g}", value));
    }
  }
  return text;
}

ExitStatus run_agent(const Arguments& arguments) {
  check(arguments);
  const std::string report = !arguments.report.empty() ? arguments.report : arguments.once ? "1s" : "10s";
  const monitor::Pace pace{time_of("--sample", arguments.sample, 10ms, 1h),
                           time_of("--report", report, 100ms, 1h), arguments.once};
  require(pace.sample <= pace.report, "--sample is longer than --report",
          "Shorten the one or lengthen the other.");
  const Millis probe_every = time_of("--probe-every", arguments.probe_every, 10ms, 1min);
  const auto buffer = static_cast<std::size_t>(base::located(
      {"closwright agent"}, "--buffer", [&] { return base::parse_size(arguments.buffer, 1000); }));
  const std::string host = arguments.host.empty() ? host_name() : arguments.host;
  const std::atomic<bool>& stop = catch_interrupts();

  std::optional<monitor::Client> client;
  std::optional<monitor::Outbox> outbox;
  if (!arguments.server.empty()) {
    client.emplace(monitor::Endpoint{arguments.server, arguments.token_file, arguments.ca_file});
    outbox.emplace([&](const monitor::Batch& batch) { return client->send(batch); }, buffer, log);
  }
  monitor::Exposition exposition;
  std::optional<monitor::MetricsEndpoint> endpoint;
  if (!arguments.once && arguments.metrics != "off")
    endpoint.emplace(arguments.metrics,
                     [&] { return exposition.text() + (outbox ? outbox->exposed() : ""); });

  Sources others = collectors(arguments, pace.report);
  if (arguments.probe || !arguments.probe_plan.empty())
    others.push_back(std::make_unique<monitor::Prober>(plan_source(arguments, host, client), probe_every,
                                                       pace.report, log));
  monitor::Nics nics({host, arguments.sysfs, arguments.interfaces, log}, monitor::now());
  if (nics.empty() && others.empty()) {
    require(!arguments.once, "there is no RDMA device in class/infiniband",
            "For a plain NIC, give --interface.");
    tell("There is no RDMA device yet. For a plain NIC, give --interface.");
  }
  if (endpoint) tell("Metrics are at " + endpoint->url());

  std::int64_t reports = 0;
  const auto deliver = [&](monitor::Batch batch) {
    exposition.expire(monitor::now() - std::max<Millis>(3 * pace.report, 120'000));
    std::error_code error;
    batch.simulated = exists(std::filesystem::path(arguments.sysfs) / monitor::drill::simulated_mark, error);
    exposition.add_report(batch, monitor::now());
    batch.source = host;
    batch.sequence = reports++;
    if (arguments.json || arguments.once)
      print(arguments.json ? monitor::to_wire(batch) + "\n" : to_text(batch));
    if (outbox) outbox->put(std::move(batch));
  };
  monitor::run_agent(pace, nics, others, deliver, stop);
  others.clear();
  const bool delivered = !outbox || outbox->close();
  return delivered || !arguments.once ? done : unfinished;
}

}  // namespace

Command agent_command() {
  return {
      "agent", "Read this host's NIC counters, probe the fabric, and report to Prometheus or to 'serve'",
      "closwright agent --server https://monitor:9470 --token-file /etc/closwright/token --probe",
      with_prometheus(
          "Take in what --mapping names from there",
          {{"--once", &Arguments::once, "Print one report and end. Otherwise --json prints each as one line"},
           {"--name", &Arguments::host, "This server's name, if not its host name", "NAME"},
           {"--sysfs", &Arguments::sysfs, "Where sysfs is", "DIR", "/sys"},
           {"--interface", &Arguments::interfaces, "A network interface to read besides the RDMA devices",
            "NAME"},
           {"--sample", &Arguments::sample, "How often byte counters are read, from 10ms", "TIME", "100ms"},
           {"--report", &Arguments::report, "How often all are read and reported: 10s, or 1s with --once",
            "TIME"},
           {"--listen", &Arguments::metrics, "Where /metrics is served, or 'off'", "HOST:PORT",
            "127.0.0.1:9471"},
           {"--server", &Arguments::server, "Send reports to this 'closwright serve'", "URL"},
           {"--token-file", &Arguments::token_file, "Holds a token that may write to the server", "FILE"},
           {"--ca-file", &Arguments::ca_file, "The authority that signed the server's certificate", "FILE"},
           {"--buffer", &Arguments::buffer, "How much is kept while the server is away", "SIZE", "64MB"},
           {"--probe", &Arguments::probe, "Probe other agents and answer them, by the server's plan"},
           {"--probe-plan", &Arguments::probe_plan, "The same by a plan from 'closwright probes --json'",
            "FILE"},
           {"--probe-every", &Arguments::probe_every, "How often each flow is probed", "TIME",
            fmt::format("{}ms", monitor::probe_interval)},
           {"--infiniband", &Arguments::infiniband,
            "Also read every switch of this host's InfiniBand subnet"},
           {"--gnmi", &Arguments::gnmi, "Switches to subscribe to, as leaf[1-8]:9339 or NAME=HOST:PORT",
            "TARGET"},
           {"--gnmi-login-file", &Arguments::gnmi_login, "Holds their user and password, a line each",
            "FILE"},
           {"--gnmi-ca-file", &Arguments::gnmi_ca, "The authority of their certificates", "FILE"},
           {"--mapping", &Arguments::mapping, "Which series of --prometheus are which metrics", "FILE"}}),
      run_agent};
}

}  // namespace closwright::cli
