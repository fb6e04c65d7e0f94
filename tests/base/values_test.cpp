#include <gmock/gmock.h>

#include "base/distribution.hpp"
#include "base/hostlist.hpp"
#include "base/text.hpp"
#include "support/property.hpp"
#include "support/scratch.hpp"

namespace closwright::base {
namespace {

using testing::any_between;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using testing::refusal;

TEST(Hostlist, ExpandsRangesInOrder) {
  EXPECT_THAT(expand_hostlist("h[08-10,3], login", 9), ElementsAre("h08", "h09", "h10", "h3", "login"));
  EXPECT_THAT(expand_hostlist("r[1-2]n[1,5]x", 9), ElementsAre("r1n1x", "r1n5x", "r2n1x", "r2n5x"));
}

TEST(Hostlist, RefusesMalformedAndHugeLists) {
  const auto fault = [](const char* list) { return refusal([&] { return expand_hostlist(list, 100); }); };
  EXPECT_THAT(fault("h[3-1]"), HasSubstr("runs backwards"));
  EXPECT_THAT(fault("h[1-3"), HasSubstr("unpaired brackets"));
  EXPECT_THAT(fault("h[a-c]"), HasSubstr("not a number"));
  EXPECT_THAT(fault("a,,b"), HasSubstr("empty name"));
  EXPECT_THAT(fault("h[1-999999999999]"), HasSubstr("limit of 100 names"));
  EXPECT_THAT(fault("r[1-11]n[1-10]"), HasSubstr("limit of 100 names"));
}

TEST(Hostlist, FoldingIsUndoneByExpanding) {
  EXPECT_EQ(fold_hostlist(std::vector<std::string>{"h9", "h10", "h12", "login", "g01"}),
            "h[9-10,12],login,g01");
  testing::check_property([] {
    std::vector<std::string> names(static_cast<std::size_t>(any_between(1, 20)));
    for (std::string& name : names) {
      name = *rc::gen::element<std::string>("h", "h0", "r1n") + std::to_string(any_between(7, 12));
    }
    RC_ASSERT(expand_hostlist(fold_hostlist(names), 20) == names);
  });
}

TEST(Distribution, QuantilesAreSamplesByRank) {
  Distribution low;
  Distribution all;
  for (int i = 100; i >= 1; --i) (i <= 30 ? low : all).add(Time{10 * i});
  all.merge(low);
  EXPECT_EQ(all.count(), 100);
  EXPECT_EQ(all.mean(), Time{505});
  EXPECT_THAT(all.quantiles({0, 0.5, 0.99, 1}), ElementsAre(Time{10}, Time{500}, Time{990}, Time{1000}));
  EXPECT_THAT(Distribution().quantiles({0.5}), ElementsAre(Time{}));
}

TEST(Distribution, ManySamplesKeepFourteenBitsAndAnExactMean) {
  Distribution many;
  many.add(Time{1'000'001}, 3'000'000);
  many.add(Time{5'000'001}, 1'000'000);
  EXPECT_EQ(many.mean(), Time{2'000'001});
  // 1,000,001 has 20 bits, so it falls to a multiple of 64.
  EXPECT_THAT(many.quantiles({0.5, 1}), ElementsAre(Time{1'000'000}, Time{5'000'001}));
}

TEST(Text, MessagesAreSafeAndShort) {
  EXPECT_EQ(printable("a\x1b[2J\xff\u00e9"), "a\\x1b[2J\\xff\u00e9");
  EXPECT_EQ(join(std::vector<std::string>{"a", "b", "c", "d"}, "and", 2), "a, b and 2 more");
  EXPECT_EQ(counted(1200, "switch"), "1,200 switches");
  const std::vector<std::string> choices{"servers", "fabrics"};
  EXPECT_EQ(nearest("fabircs", choices), "fabrics");
  EXPECT_EQ(nearest("colour", choices), std::nullopt);
}

}  // namespace
}  // namespace closwright::base
