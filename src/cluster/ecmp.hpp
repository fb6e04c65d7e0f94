#pragma once

#include <array>
#include <bit>
#include <cstdint>

namespace closwright::cluster {

/// The header fields that ECMP hashes. The hash is Austin Appleby's 32-bit MurmurHash3 over the source
/// address, the destination address and the two UDP ports. The half of it that does not depend on the
/// switch is done once, here.
class FlowKey {
 public:
  constexpr FlowKey() = default;
  constexpr FlowKey(std::uint32_t source, std::uint32_t destination, std::uint16_t source_port,
                    std::uint16_t destination_port)
      : blocks_{scramble(source), scramble(destination),
                scramble(source_port | (std::uint32_t{destination_port} << 16U))} {}

  [[nodiscard]] constexpr std::uint32_t hash(std::uint32_t salt) const {
    std::uint32_t state = salt;
    for (const std::uint32_t block : blocks_) state = (std::rotl(state ^ block, 13) * 5) + 0xe6546b64U;
    state ^= sizeof(blocks_);
    state = (state ^ (state >> 16U)) * 0x85ebca6bU;
    state = (state ^ (state >> 13U)) * 0xc2b2ae35U;
    return state ^ (state >> 16U);
  }

 private:
  static constexpr std::uint32_t scramble(std::uint32_t word) {
    return std::rotl(word * 0xcc9e2d51U, 15) * 0x1b873593U;
  }

  std::array<std::uint32_t, 3> blocks_{};
};

}  // namespace closwright::cluster
