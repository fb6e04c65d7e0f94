#include "formats/size_cdf.hpp"

#include <gmock/gmock.h>

#include "support/findings.hpp"
#include "support/outside.hpp"
#include "support/scratch.hpp"

namespace closwright::formats {
namespace {

using testing::Corpus;
using ::testing::HasSubstr;

SizeCdf cdf_of(const std::string& text, base::Findings& findings) {
  testing::Scratch scratch;
  return read_size_cdf(scratch.write("cdf.txt", text), findings);
}

TEST(SizeCdf, IsStraightBetweenPointsOnEitherScale) {
  for (const char* text :
       {"0 0\n1000 50\n5000 100\n", "# sizes\r\n0,0\r\n1KB,0.5\r\n\r\n5e3,1", "0;0\n1000;0,5\n5000;1\n"}) {
    base::Findings findings;
    const SizeCdf cdf = cdf_of(text, findings);
    EXPECT_DOUBLE_EQ(cdf.mean(), (500 + 3000) / 2.0) << text;
    EXPECT_DOUBLE_EQ(cdf.at(0.25), 500);
    EXPECT_DOUBLE_EQ(cdf.at(0.75), 3000);
    EXPECT_EQ(testing::text_of(findings), "");
  }
}

TEST(SizeCdf, TheFirstPointHoldsAllBelowIt) {
  base::Findings findings;
  const SizeCdf cdf = cdf_of("size share\n100 0.5\n300 1\n", findings);
  EXPECT_DOUBLE_EQ(cdf.at(0.1), 100);
  EXPECT_DOUBLE_EQ(cdf.mean(), 150);
  EXPECT_THAT(testing::text_of(findings), HasSubstr("cdf.txt:1: this line is taken for a heading"));
}

TEST(SizeCdf, RefusesWhatIsNotCumulative) {
  base::Findings findings;
  const auto fault = [&](const char* text) {
    return testing::refusal([&] { return cdf_of(text, findings); });
  };
  EXPECT_THAT(fault("10 60\n20 40\n"), HasSubstr("cdf.txt:2: the size or the share is lower"));
  EXPECT_THAT(fault("10 60\n20 90\n"), HasSubstr("cdf.txt:2: the shares end at 90"));
  EXPECT_THAT(fault("10 1 1\n"), HasSubstr("cdf.txt:1: expected 2 values"));
  EXPECT_THAT(fault("\n"), HasSubstr("there is no point"));
  EXPECT_THAT(fault("0 1\n"), HasSubstr("below one byte"));
}

TEST_F(Corpus, SizeCdfsHaveTheirKnownMeans) {
  base::Findings findings;
  const auto mean = [&](const std::string& name) {
    return read_size_cdf(file("flow-cdf/" + name), findings).mean();
  };
  EXPECT_NEAR(mean("hpcc-WebSearch_distribution.txt"), 1'711'250.0, 0.1);
  EXPECT_NEAR(mean("hpcc-FbHdp_distribution.txt"), 120'420.8, 0.1);
  EXPECT_NEAR(mean("hpcc-GoogleRPC2008.txt"), 2891.6, 0.1);
  EXPECT_NEAR(mean("powertcp-websearch.txt"), 1'711'222.5, 0.1);
  EXPECT_EQ(testing::text_of(findings), "");
}

}  // namespace
}  // namespace closwright::formats
