#include "base/files.hpp"

#include <gmock/gmock.h>

#include "support/scratch.hpp"

namespace closwright::base {
namespace {

namespace fs = std::filesystem;
using ::testing::HasSubstr;
using testing::refusal;

std::ptrdiff_t entries(const fs::path& folder) { return std::distance(fs::directory_iterator(folder), {}); }

TEST(Files, WritingMakesFoldersAndLeavesNoDraft) {
  const testing::Scratch scratch;
  write_files({{scratch.path("a/b/one"), "1"}, {scratch.path("a/b/two"), "2"}});
  EXPECT_EQ(scratch.read("a/b/one") + scratch.read("a/b/two"), "12");
  EXPECT_EQ(entries(scratch.path("a/b")), 2);
}

TEST(Files, OneFailureLeavesEveryFileAsItWas) {
  testing::Scratch scratch;
  const fs::path old = scratch.write("old", "before");
  // The second name is too long for a draft, which shows only once the first draft is on disk.
  for (const fs::path& bad : {old / "below", scratch.path(std::string(254, 'n'))}) {
    EXPECT_THAT(refusal([&] { write_files({{old, "after"}, {bad, ""}}); }), HasSubstr("cannot be written"));
    EXPECT_EQ(scratch.read("old"), "before");
    EXPECT_EQ(entries(scratch.path()), 1);
  }
}

TEST(Files, ReplacingKeepsLinksAndPermissionsAndCanBeRefused) {
  testing::Scratch scratch;
  const fs::path target = scratch.write("target", "before");
  const fs::path link = scratch.path("link");
  const fs::perms private_file = fs::perms::owner_read | fs::perms::owner_write;
  fs::permissions(target, private_file);
  fs::create_symlink(target, link);
  EXPECT_THAT(refusal([&] { write_files({{link, "x"}}, Existing::refuse); }), HasSubstr("already exists"));
  write_files({{link, "after"}});
  EXPECT_TRUE(fs::is_symlink(link));
  EXPECT_EQ(scratch.read("target"), "after");
  EXPECT_EQ(fs::status(target).permissions(), private_file);
}

TEST(Files, ReadingRefusesWhatIsMissingOrTooLarge) {
  testing::Scratch scratch;
  EXPECT_THAT(refusal([&] { return read_text(scratch.path("none")); }), HasSubstr("none: cannot be read"));
  EXPECT_THAT(refusal([&] { return read_text(scratch.path()); }), HasSubstr("cannot be read"));
  EXPECT_THAT(refusal([&] { return read_text(scratch.write("big", "12345"), 4); }),
              HasSubstr("larger than the limit"));
}

}  // namespace
}  // namespace closwright::base
