#include "monitor/agent/probe_socket.hpp"

#include <netinet/in.h>
#include <netinet/ip_icmp.h>
#include <sys/socket.h>

#include <array>
#include <cerrno>
#include <chrono>
#include <cstring>
#include <span>

// It needs timespec from those above.
#include <linux/errqueue.h>

namespace closwright::monitor {
namespace {

using Kind = ProbeMessage::Kind;

constexpr std::uint64_t magic = 0x636c'6f73'7772'0001;  // "closwr", and the version.
constexpr int full_ttl = 64;
constexpr std::size_t short_size = 24;
// Long, since damage hits long packets more often, and yet within any MTU.
constexpr std::size_t long_size = 1024;
// A pending ICMP error makes the next call fail, whatever that is for.
constexpr int attempts = 3;

using Bytes = std::array<std::uint8_t, long_size>;

/// What is answered is long, so that the answers are never more than it.
std::size_t size_of(Kind kind) {
  return kind == Kind::trace || kind == Kind::traced_back ? short_size : long_size;
}

Bytes encode(const ProbeMessage& message) {
  const std::uint64_t fields = (std::uint64_t{static_cast<std::uint8_t>(message.kind)} << 56U) |
                               (std::uint64_t{message.hop} << 48U) | message.value;
  const std::array<std::uint64_t, 3> words{htobe64(magic), htobe64(fields), htobe64(message.token)};
  Bytes bytes{};
  std::memcpy(bytes.data(), words.data(), short_size);
  return bytes;
}

std::optional<ProbeMessage> decode(const Bytes& bytes, std::size_t size) {
  std::array<std::uint64_t, 3> words{};
  std::memcpy(words.data(), bytes.data(), short_size);
  const ProbeMessage message{static_cast<Kind>(bytes[8]), bytes[9],
                             static_cast<std::uint32_t>(be64toh(words[1])), be64toh(words[2])};
  if (be64toh(words[0]) != magic || message.kind < Kind::probe || message.kind > Kind::traced_back ||
      size != size_of(message.kind))
    return {};
  return message;
}

sockaddr_in to_socket(UdpAddress address) {
  return {AF_INET, htons(static_cast<std::uint16_t>(address.port)), {htonl(address.address)}, {}};
}

template <class T>
T content(const cmsghdr* header, std::size_t offset = 0) {
  T value{};
  std::memcpy(&value, CMSG_DATA(header) + offset, sizeof(T));
  return value;
}

}  // namespace

std::int64_t wall_ns() {
  return std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count();
}

bool ProbeSocket::open(UdpAddress own, int dscp) {
  Descriptor fresh(socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
  const auto set = [&](int level, int name, int value) {
    return setsockopt(fresh.get(), level, name, &value, sizeof(value)) == 0;
  };
  const sockaddr_in address = to_socket(own);
  // Like RoCE's packets it can take an ECN mark, or a full queue would drop it instead.
  if (!fresh.is_open() || !set(IPPROTO_IP, IP_TOS, (dscp * 4) + IPTOS_ECN_ECT0) ||
      !set(IPPROTO_IP, IP_RECVERR, 1) || !set(IPPROTO_IP, IP_RECVTTL, 1) ||
      !set(SOL_SOCKET, SO_TIMESTAMPNS, 1) ||
      bind(fresh.get(), reinterpret_cast<const sockaddr*>(&address), sizeof(address)) != 0)
    return false;
  socket_ = std::move(fresh);
  return true;
}

void ProbeSocket::send(UdpAddress to, const ProbeMessage& message) const {
  Bytes bytes = encode(message);
  sockaddr_in address = to_socket(to);
  iovec data{bytes.data(), size_of(message.kind)};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control{};
  msghdr header{&address, sizeof(address), &data, 1, control.data(), control.size(), 0};
  const int ttl = message.kind == Kind::trace ? message.hop : full_ttl;
  cmsghdr* option = CMSG_FIRSTHDR(&header);
  option->cmsg_len = CMSG_LEN(sizeof(ttl));
  option->cmsg_level = IPPROTO_IP;
  option->cmsg_type = IP_TTL;
  std::memcpy(CMSG_DATA(option), &ttl, sizeof(ttl));
  for (int attempt = 0; attempt < attempts; ++attempt) {
    if (sendmsg(socket_.get(), &header, 0) >= 0) return;
  }
}

std::optional<ProbeSocket::Arrival> ProbeSocket::receive(bool complaint) const {
  Bytes bytes{};
  sockaddr_in peer{};
  iovec data{bytes.data(), bytes.size()};
  alignas(cmsghdr) std::array<char, 256> control{};
  msghdr header{&peer, sizeof(peer), &data, 1, control.data(), control.size(), 0};
  ssize_t size = -1;
  for (int attempt = 0; attempt < attempts && size < 0; ++attempt) {
    size = recvmsg(socket_.get(), &header, complaint ? MSG_ERRQUEUE : MSG_TRUNC);
    if (size < 0 && errno == EAGAIN) break;
  }
  if (size < 0) return {};

  // A switch may pad what it quotes.
  const auto length = static_cast<std::size_t>(size);
  Arrival arrival{{ntohl(peer.sin_addr.s_addr), ntohs(peer.sin_port)},
                  decode(bytes, complaint ? std::min(length, short_size) : length),
                  wall_ns()};
  for (cmsghdr* each = CMSG_FIRSTHDR(&header); each != nullptr; each = CMSG_NXTHDR(&header, each)) {
    if (each->cmsg_level == SOL_SOCKET && each->cmsg_type == SCM_TIMESTAMPNS) {
      const auto time = content<timespec>(each);
      arrival.at_ns = (time.tv_sec * 1'000'000'000) + time.tv_nsec;
    } else if (each->cmsg_level == IPPROTO_IP && each->cmsg_type == IP_TTL) {
      arrival.switches = std::max(0, full_ttl - content<int>(each));
    } else if (each->cmsg_level == IPPROTO_IP && each->cmsg_type == IP_RECVERR) {
      const auto error = content<sock_extended_err>(each);
      if (error.ee_origin == SO_EE_ORIGIN_ICMP && error.ee_type == ICMP_TIME_EXCEEDED)
        arrival.expired = ntohl(content<sockaddr_in>(each, sizeof(error)).sin_addr.s_addr);
    }
  }
  return arrival;
}

}  // namespace closwright::monitor
