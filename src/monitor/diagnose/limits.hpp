#pragma once

#include "monitor/samples.hpp"

/// Every threshold of the diagnosis. docs/diagnose.md names the sources; the rest are judgements, with their
/// reasons here.
namespace closwright::monitor::rules::limits {

// A step holds a report or more of an agent, and a window stays within about 64 MB.
inline constexpr Millis shortest_step = 10'000;
inline constexpr std::size_t most_steps = 30;
inline constexpr std::size_t fewest_steps = 6;
inline constexpr std::size_t most_values = 16'000'000;

/// Reports of probes. Up to four times as many are read, which a store gives at once.
inline constexpr std::size_t enough_probes = 100'000;

/// Reports are not aligned, so two things that began together may be this many steps apart.
inline constexpr std::size_t together = 2;

/// Error counts differ severalfold between sound ports, so "stands out" is an order of magnitude.
inline constexpr double stands_out = 10;

/// One loss of a link is a reboot or a hand on the cable.
inline constexpr double flaps = 2;

/// A lost lane or a slower generation costs a quarter or more; line coding, less than a tenth.
inline constexpr double full_speed = 0.9;

/// After FEC, IEEE 802.3 allows 1e-13 at 200G and 400G, and 1e-12 below.
inline constexpr double errors_per_bit = 1e-12;
/// At one stray error an hour, chance gives one port in 300 million so many within seven minutes.
inline constexpr double several_errors = 6;
/// A tenth of the 2.4e-4 that RS(544,514) can mend.
inline constexpr double mended_per_bit = 2.4e-5;
/// A DR4 receiver may declare loss of signal below this.
inline constexpr double dim_dbm = -10;
/// Two thirds of the 3 dB that a DR4 link has between its least launched and least received power.
inline constexpr double faded_db = 2;

/// A pause frame holds a port for at most 65,535 quanta of 512 bit times (IEEE 802.1Qbb).
inline constexpr double pause_bits = 65535.0 * 512;
/// A stalled port is held for most of the time,
inline constexpr double stalled = 0.5;
/// and for this much of the time in which it is held or sends: more than a PCIe link at an eighth costs.
inline constexpr double starved = 0.9;
/// Pauses for less of the time than this cost less than a job's usual jitter.
inline constexpr double held = 0.05;

/// Headers and acknowledgements take the rest of a full link.
inline constexpr double saturated = 0.85;
/// Congestion control that halves its senders' rates leaves a link no emptier than this.
inline constexpr double swamped = 0.5;
/// Below this load, a port carries only chatter, from which nothing follows.
inline constexpr double active = 0.01;
/// DCQCN's usual marking probability at the top of its ramp: more means that the queue stays beyond it.
inline constexpr double marked = 0.01;
/// A receiver of many senders gets at least twice what it, or its usual peer, sends.
inline constexpr double lopsided = 2;
/// A slower PCIe link has half the rate; this lies half-way.
inline constexpr double capped = 0.75;

/// The same flows now fill only this share of the uplinks that they filled: as if one of three were lost.
inline constexpr double narrowed = 2.0 / 3;
/// With a thousand switches, one diagnosis in a thousand then blames a fair hash.
inline constexpr double chance = 1e-6;

/// One packet in a million: go-back-N then starts to cost a percent of a fast, long pipe.
inline constexpr double lost = 1e-6;

/// A job is slower if it moves this much less, and if that is beyond `sigmas` of its own scatter.
inline constexpr double slower = 0.05;
inline constexpr double sigmas = 4;
/// GPUs under a power cap differ by some percent.
inline constexpr double throttled = 0.9;
/// GPUs in step are busy for the same time. One that departs by this factor sets the pace.
inline constexpr double straggling = 1.15;

/// People read no more alerts of one kind; the rest become one.
inline constexpr std::size_t most_alike = 10;

}  // namespace closwright::monitor::rules::limits
