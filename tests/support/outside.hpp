#pragma once

#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>

namespace closwright::testing {

/// A fixture for tests of files that are not in the repository. They skip unless `variable` names a folder.
class OutsideFiles : public ::testing::Test {
 protected:
  explicit OutsideFiles(const char* variable) : variable_(variable) {}

  void SetUp() override {
    const char* value = std::getenv(variable_);
    if (value == nullptr || *value == '\0')
      GTEST_SKIP() << variable_ << " does not name a folder of outside files";
    folder_ = value;
    ASSERT_TRUE(std::filesystem::is_directory(folder_)) << variable_ << " is " << folder_;
  }

  [[nodiscard]] std::filesystem::path file(const std::string& name) const { return folder_ / name; }

 private:
  const char* variable_;
  std::filesystem::path folder_;
};

/// Real files of other tools.
struct Corpus : OutsideFiles {
  Corpus() : OutsideFiles("CLOSWRIGHT_CORPUS") {}
};

/// Runs of other simulators, with their results.
struct Reference : OutsideFiles {
  Reference() : OutsideFiles("CLOSWRIGHT_REFERENCE") {}
};

}  // namespace closwright::testing
