#include "server/state.hpp"

#include <algorithm>
#include <cstdio>
#include <utility>

#include "base/text.hpp"
#include "monitor/wire.hpp"
#include "server/alerts.hpp"
#include "server/stamp.hpp"
#include "server/tenure.hpp"

namespace closwright::server {

using monitor::Millis;

State::State(std::filesystem::path file, std::vector<std::string> overrides,
             std::shared_ptr<monitor::Store> store, std::shared_ptr<const monitor::History> history)
    : file_(std::move(file)),
      overrides_(std::move(overrides)),
      store_(std::move(store)),
      history_(std::move(history)) {
  auto site = std::make_shared<const Site>(file_, overrides_);
  const Stamp stamp(site->description.files);
  stamp_ = stamp.text;
  // A change while the server was away counts from when the file was written.
  const Millis now = monitor::now();
  adopt(std::move(site), std::min(now, std::max(stamp.changed, store_->last_tidied().value_or(now))));
}

void State::adopt(std::shared_ptr<const Site> site, Millis at) {
  store_->hold(holdings_of(*site), at);
  auto tenure = std::make_shared<const Tenure>(std::move(site), store_->holdings());
  const std::scoped_lock lock(mutex_);
  tenure_ = std::move(tenure);
}

void State::follow() {
  const std::scoped_lock lock(following_);
  const Stamp stamp(site()->description.files);
  if (stamp.text == stamp_) return;
  auto fresh = std::make_shared<const Site>(file_, overrides_);
  adopt(std::move(fresh), monitor::now());
  stamp_ = stamp.text;
}

std::shared_ptr<const Tenure> State::tenure() const {
  const std::scoped_lock lock(mutex_);
  return tenure_;
}

std::shared_ptr<const Site> State::site() const { return tenure()->site(); }

std::shared_ptr<const monitor::History> State::history(const Caller& caller) const {
  return caller.role == Role::tenant ? tenant_history(tenure(), caller.tenant, history_, store_) : history_;
}

std::vector<KeptAlert> State::alerts(const Caller& caller, monitor::Span span) const {
  const std::shared_ptr<const Tenure> now = tenure();
  std::vector<KeptAlert> all = kept_alerts(*store_, *now->site(), span);
  if (caller.role != Role::tenant || all.empty()) return all;
  const Millis first = std::ranges::min(all, {}, &KeptAlert::since).since;
  const std::vector<monitor::JobRun> jobs = history(caller)->jobs({first, std::max(span.until, first + 1)});
  std::vector<KeptAlert> own;
  for (const KeptAlert& alert : all) {
    if (auto seen = tenant_alert(*now, caller.tenant, alert, jobs)) own.push_back(std::move(*seen));
  }
  return own;
}

bool State::simulated() const { return store_->simulated(); }

bool State::ingest(const monitor::Batch& batch) {
  try {
    const bool stored = store_->add(batch, tenure()->charges(batch));
    if (stored) report("ingest", "");
    return stored;
  } catch (const monitor::StoreError& error) {
    report("ingest", error.what());
    throw;
  }
}

void State::report(const std::string& part, const std::string& problem) {
  const std::scoped_lock lock(mutex_);
  if (problem.empty() ? problems_.erase(part) == 0 : std::exchange(problems_[part], problem) == problem) {
    return;
  }
  const std::string line = part + ": " + (problem.empty() ? "works again" : base::printable(problem)) + "\n";
  static_cast<void>(std::fputs(line.c_str(), stderr));
}

std::map<std::string, std::string> State::problems() const {
  const std::scoped_lock lock(mutex_);
  return problems_;
}

}  // namespace closwright::server
