#include "monitor/diagnose/scene.hpp"

#include <algorithm>

#include "description/description.hpp"

namespace closwright::monitor::rules {
namespace {

using enum Metric;

constexpr std::array wanted{
    tx_bytes,      rx_bytes,        tx_pauses,       rx_pauses,       paused_us,   pausing_us,  ecn_marks,
    cnps_sent,     cnps_received,   sequence_errors, timeouts,        tx_discards, rx_discards, rx_errors,
    fec_corrected, fec_uncorrected, link_downs,      watchdog_events, up,          speed_gbps,  rx_power_dbm,
    tx_peak_gbps,  rx_peak_gbps,    gpu_busy,        gpu_clock_mhz,   gpu_celsius};

constexpr std::size_t tiers = 8;

double either(double first, double second) { return known(first) ? first : second; }

}  // namespace

double quantile(std::vector<double> values, double share) {
  std::erase_if(values, [](double value) { return !known(value); });
  if (values.empty()) return not_known;
  const auto at =
      values.begin() + static_cast<std::ptrdiff_t>(share * static_cast<double>(values.size() - 1));
  std::ranges::nth_element(values, at);
  return *at;
}

double median(Series series, std::size_t from, std::size_t until) {
  std::array<float, limits::most_steps> values{};
  std::size_t count = 0;
  for (std::size_t step = from; step < std::min(until, series.size()); ++step) {
    if (known(series[step])) values.at(count++) = series[step];
  }
  if (count == 0) return not_known;
  std::ranges::sort(std::span(values).first(count));
  return (values.at((count - 1) / 2) + values.at(count / 2)) / 2.0;
}

double total(Series series) {
  double sum = 0;
  for (const float value : series) sum += or_zero(value);
  return sum;
}

Scene::Scene(const Network& planned, const History& history, Span asked) : network(planned) {
  lay_out();
  const std::size_t places = ends.size() + gpu_rows_.size() + 1;
  const std::size_t room =
      std::clamp(limits::most_values / (places * wanted.size()), limits::fewest_steps, limits::most_steps);
  const Millis length = std::max<Millis>(asked.until - asked.from, 1);
  steps = std::clamp<std::size_t>(length / limits::shortest_step, 1, room);
  step = length / static_cast<Millis>(steps);
  span = {asked.until - (step * static_cast<Millis>(steps)), asked.until};
  recent = steps - ((steps + 4) / 5);

  window_ = history.read({span, step, {wanted.begin(), wanted.end()}, {}});
  columns_.fill(-1);
  for (std::size_t i = 0; i < window_.metrics.size(); ++i)
    columns_.at(static_cast<std::size_t>(window_.metrics[i])) = static_cast<int>(i);
  take_rates();
  join_places();
  loads_.resize(ends.size() * steps);
  holds_.resize(loads_.size());
  timed_.resize(ends.size());
  for (Port port = 0; port < ports(); ++port) derive(port);
  for (JobRun& run : history.jobs(span)) jobs.push_back(job_of(std::move(run), lost_nodes));
}

void Scene::lay_out() {
  const cluster::Cluster& cluster = network.cluster();
  for (std::uint32_t index = 0; index < cluster.fabrics.size(); ++index) {
    const cluster::Fabric& fabric = cluster.fabrics[index];
    const Port first = first_port_.emplace_back(ports());
    for (cluster::PortId id = 0; id < fabric.ports().size(); ++id) {
      const cluster::Port& port = fabric.ports()[id];
      const cluster::IdRange own = fabric.port_ids(port.node);
      const bool box = fabric.is_switch(port.node);
      ends.push_back({{index, id},
                      first + port.reverse,
                      {first + own.first, first + own.end},
                      box ? none : fabric.endpoints[port.node].server,
                      box ? fabric.switch_at(port.node).tier : -1,
                      static_cast<double>(fabric.link_of(id).speed.bits_per_second)});
    }
  }
  port_rows_.assign(ends.size(), none);
  gpu_rows_.assign(cluster.gpu_count(), none);
}

void Scene::take_rates() {
  for (std::size_t place = 0; place < window_.places.size(); ++place) {
    const Series seconds = window_.covered(place);
    for (std::size_t column = 0; column < window_.metrics.size(); ++column) {
      const Metric metric = window_.metrics[column];
      if (info(metric).merge != Merge::sum || metric == link_downs || metric == watchdog_events) continue;
      const std::size_t first = ((place * window_.metrics.size()) + column) * window_.steps;
      for (std::size_t i = 0; i < window_.steps; ++i) {
        float& value = window_.values[first + i];
        value = seconds[i] > 0 ? value / seconds[i] : static_cast<float>(not_known);
      }
    }
  }
}

void Scene::join_places() {
  const std::vector<Located> located = network.locate(window_.places);
  const std::size_t size = window_.metrics.size() * window_.steps;
  for (std::uint32_t place = 0; place < located.size(); ++place) {
    if (total(window_.covered(place)) == 0) continue;
    if (!located[place].found()) {
      strangers.push_back(window_.places[place]);
      continue;
    }
    std::uint32_t& own =
        located[place].gpu == none ? port_rows_[port_of(located[place].port)] : gpu_rows_[located[place].gpu];
    if (own == none) own = place;
    for (std::size_t i = 0; own != place && i < size; ++i) {
      float& value = window_.values[(own * size) + i];
      if (!known(value)) value = window_.values[(place * size) + i];
    }
  }
}

void Scene::derive(Port port) {
  const Port other = ends[port].reverse;
  const double speed = ends[port].bits_per_second;
  const auto told = [&](Metric near, Metric distant, std::size_t i) {
    return either(value_at(at(port, near), i), value_at(at(other, distant), i));
  };
  for (std::size_t i = 0; i < steps; ++i) {
    const double busy = told(tx_bytes, rx_bytes, i) * 8 / speed;
    // A watchdog makes a port ignore pauses, which its neighbour still asks for.
    double share = std::fmax(value_at(at(port, paused_us), i), value_at(at(other, pausing_us), i)) / 1e6;
    if (known(share)) {
      timed_[port] = true;
    } else if (const double frames = told(rx_pauses, tx_pauses, i); known(frames) && !timed_[port]) {
      share = std::min(frames * limits::pause_bits / speed, std::max(0.0, 1 - or_zero(busy)));
    }
    loads_[(port * steps) + i] = static_cast<float>(busy);
    holds_[(port * steps) + i] = static_cast<float>(share > 1 ? 1 : share);
  }
}

Job Scene::job_of(JobRun run, std::vector<std::string>& unknown) const {
  Job job{.run = std::move(run)};
  for (const std::string& name : job.run.servers) {
    if (const audit::Device device = network.names().device(name); device.is_server()) {
      job.servers.push_back(device.server);
    } else {
      unknown.push_back(name);
    }
  }
  std::ranges::sort(job.servers);
  for (const cluster::ServerId server : job.servers) {
    const std::vector<Port> own = nics_of(server);
    job.nics.insert(job.nics.end(), own.begin(), own.end());
  }
  job.running = job.run.until.value_or(span.until) >= span.until;
  job.first = job.run.from <= span.from ? 0 : step_of(job.run.from - 1) + 1;
  job.end = job.running ? steps : step_of(job.run.until.value_or(0));

  // Each NIC is weighed by its own usual rate, so that one that misses a report does not move the pace.
  std::vector<double> sent(steps);
  std::vector<double> usual(steps);
  double all = 0;
  double count = 0;
  for (const Port nic : job.nics) {
    const double own = median(load(nic), job.first, job.end);
    if (!known(own)) continue;
    const double bytes = ends[nic].bits_per_second / 8;
    all += (own * bytes) + 1;
    ++count;
    for (std::size_t i = job.first; i < job.end; ++i) {
      if (!known(load(nic)[i])) continue;
      sent[i] += load(nic)[i] * bytes;
      usual[i] += (own * bytes) + 1;
    }
  }
  job.pace.reserve(steps);
  for (std::size_t i = 0; i < steps; ++i)
    job.pace.push_back(static_cast<float>(usual[i] > all / 2 ? sent[i] / usual[i] * all / count : not_known));
  return job;
}

std::vector<Port> Scene::nics_of(cluster::ServerId server) const {
  std::vector<Port> nics;
  for (std::uint32_t index = 0; index < first_port_.size(); ++index) {
    const cluster::Fabric& fabric = network.cluster().fabrics[index];
    for (auto nic = fabric.server_nics[server].first; nic < fabric.server_nics[server].end; ++nic) {
      if (fabric.access_port(nic) != none) nics.push_back(port_of({index, fabric.access_port(nic)}));
    }
  }
  return nics;
}

const description::Fabric& Scene::spec_of(Port port) const {
  return network.description().fabrics[ends[port].planned.fabric];
}

std::size_t Scene::step_of(Millis time) const {
  return static_cast<std::size_t>((std::clamp(time, span.from, span.until) - span.from) / step);
}

Series Scene::row(std::uint32_t place, Metric metric) const {
  const int column = columns_.at(static_cast<std::size_t>(metric));
  return place == none || column < 0 ? Series() : window_.series(place, column);
}

std::size_t Peers::group_of(Port port) const {
  const auto level = [](const End& end) { return std::min<std::size_t>(end.tier + 1, tiers - 1); };
  const End& end = scene_->ends[port];
  return (((end.planned.fabric * tiers) + level(end)) * tiers) + level(scene_->far(port));
}

void Peers::rank(double share) {
  std::vector<std::vector<double>> groups(scene_->network.cluster().fabrics.size() * tiers * tiers);
  for (Port port = 0; port < values_.size(); ++port) groups[group_of(port)].push_back(values_[port]);
  usual_.reserve(groups.size());
  for (std::vector<double>& group : groups) usual_.push_back(quantile(std::move(group), share));
}

}  // namespace closwright::monitor::rules
