#include "monitor/agent/kernel.hpp"

#include <fcntl.h>
#include <linux/ethtool.h>
#include <linux/sockios.h>
#include <net/if.h>
#include <sys/ioctl.h>
#include <sys/stat.h>

#include <charconv>
#include <cstring>

#include "base/text.hpp"

namespace closwright::monitor {

std::string_view Attribute::text() {
  for (int attempt = 0; attempt < 2; ++attempt) {
    if (!file_.is_open()) file_ = Descriptor(open(path_.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
    if (!file_.is_open()) break;
    struct stat status = {};
    const bool there = fstat(file_.get(), &status) == 0 && status.st_nlink > 0;
    const ssize_t size = there ? pread(file_.get(), buffer_.data(), buffer_.size(), 0) : -1;
    if (size >= 0) {
      const std::string_view all(buffer_.data(), static_cast<std::size_t>(size));
      return base::trim(all.substr(0, all.find('\n')));
    }
    file_ = Descriptor();
  }
  return {};
}

std::optional<std::uint64_t> Attribute::number() {
  const std::string_view digits = text();
  const char* const end = digits.data() + digits.size();
  std::uint64_t value = 0;
  const auto result = std::from_chars(digits.data(), digits.data() + digits.size(), value);
  if (result.ec != std::errc{} || result.ptr != end) return {};
  return value;
}

void Attribute::follow() {
  struct stat held = {};
  struct stat named = {};
  if (file_.is_open() && (fstat(file_.get(), &held) != 0 || stat(path_.c_str(), &named) != 0 ||
                          held.st_ino != named.st_ino || held.st_dev != named.st_dev))
    file_ = Descriptor();
}

Statistics ethtool_statistics(const std::string& interface) {
  const Descriptor socket(::socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0));
  if (interface.size() >= IFNAMSIZ) return {};
  const auto ask = [&](void* data) {
    ifreq request{};
    interface.copy(request.ifr_name, interface.size());
    request.ifr_data = static_cast<char*>(data);
    return ioctl(socket.get(), SIOCETHTOOL, &request) == 0;
  };
  ethtool_drvinfo driver{};
  driver.cmd = ETHTOOL_GDRVINFO;
  if (!ask(&driver) || driver.n_stats == 0) return {};

  // The kernel writes all that the driver has by then, however small the buffer, and queues can be added.
  const std::size_t count = driver.n_stats;
  const std::size_t room = (2 * count) + 32'768;
  constexpr std::size_t names_header = 3;   // ethtool_gstrings, in words: command, set and length.
  constexpr std::size_t values_header = 2;  // ethtool_stats: command and length.
  std::vector<std::uint32_t> names(names_header + (room * ETH_GSTRING_LEN / 4));
  std::vector<std::uint32_t> values(values_header + (room * 2));
  names[0] = ETHTOOL_GSTRINGS;
  names[1] = ETH_SS_STATS;
  values[0] = ETHTOOL_GSTATS;
  names[2] = values[1] = driver.n_stats;
  if (!ask(names.data()) || !ask(values.data()) || names[2] != count || values[1] != count) return {};

  Statistics all(count);
  for (std::size_t i = 0; i < count; ++i) {
    const char* name = reinterpret_cast<const char*>(&names[names_header]) + (i * ETH_GSTRING_LEN);
    all[i].first.assign(name, strnlen(name, ETH_GSTRING_LEN));
    std::memcpy(&all[i].second, &values[values_header + (2 * i)], sizeof(std::uint64_t));
  }
  return all;
}

}  // namespace closwright::monitor
