#include "base/quantity.hpp"

#include <gmock/gmock.h>

#include "support/scratch.hpp"

namespace closwright::base {
namespace {

using ::testing::HasSubstr;
using testing::refusal;

TEST(Quantity, EverySpellingOfARateIsOneRate) {
  for (const char* text : {"400G", "400Gb/s", "400 Gbps", "50GB/s", "0.4T", "400GbE", "4e11bps"}) {
    EXPECT_EQ(parse_rate(text), gbps(400)) << text;
  }
}

TEST(Quantity, SizesAreDecimalOrBinary) {
  EXPECT_EQ(parse_size("4096"), 4096);
  EXPECT_EQ(parse_size("1KB"), 1000);
  EXPECT_EQ(parse_size("1.5 KiB"), 1536);
  EXPECT_EQ(parse_size("5GB"), 5'000'000'000);
  EXPECT_THAT(refusal([] { return parse_size("10Mb"); }), HasSubstr("not one of its units"));
  EXPECT_THAT(refusal([] { return parse_size("1.5"); }), HasSubstr("whole number of bytes"));
}

TEST(Quantity, ALongTimeKeepsItsPicoseconds) {
  const Time time{86'400'000'000'000'001};
  EXPECT_EQ(parse_time("86400.000000000001s"), time);
  EXPECT_EQ(parse_time(exact(time)), time);
  EXPECT_EQ(parse_time("1µs"), Time{1'000'000});
}

TEST(Quantity, BareRatesAndTimesAreRefused) {
  EXPECT_THAT(refusal([] { return parse_rate("100"); }), HasSubstr("has no unit"));
  EXPECT_THAT(refusal([] { return parse_time("5"); }), HasSubstr("has no unit"));
}

TEST(Quantity, OverflowAndNonsenseAreRefused) {
  EXPECT_THAT(refusal([] { return parse_time("1e30s"); }), HasSubstr("above the limit"));
  EXPECT_THAT(refusal([] { return parse_size("-1MB"); }), HasSubstr("below the limit"));
  EXPECT_THAT(refusal([] { return parse_number("nan", 0, 1); }), HasSubstr("not a number"));
  EXPECT_THAT(refusal([] { return parse_number("1/0", 0, 1); }), HasSubstr("not a number"));
  EXPECT_THAT(refusal([] { return parse_integer("2.5", 0, 9); }), HasSubstr("not a whole number"));
}

TEST(Quantity, NumbersMayBeSharesOrFractions) {
  EXPECT_DOUBLE_EQ(parse_number("20%", 0, 1), 0.2);
  EXPECT_DOUBLE_EQ(parse_number("1/256", 0, 1), 0.00390625);
}

TEST(Units, WireTimeRoundsUp) {
  EXPECT_EQ(wire_time(4178, gbps(100)), Time{334'240});
  EXPECT_EQ(wire_time(1, gbps(3)), Time{2667});
  EXPECT_EQ(wire_time(limits::size, mbps(1)), never);
}

}  // namespace
}  // namespace closwright::base
