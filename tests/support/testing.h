// What every test needs: matchers for statuses, and places for files.

#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

#include "engine/core/status.h"

namespace scoresheet::test {

inline absl::Status StatusOf(const absl::Status& status) { return status; }
template <typename T>
absl::Status StatusOf(const absl::StatusOr<T>& result) {
  return result.status();
}

// The value, or an exception that fails the test with the status.
template <typename T>
T Must(absl::StatusOr<T> result) {
  if (!result.ok()) throw std::runtime_error(result.status().ToString());
  return *std::move(result);
}

// Whether `status` is a refusal for `reason` whose message contains `text`.
testing::AssertionResult IsRefusal(const absl::Status& status, v1::Reason reason,
                                   std::string_view text);

// A file in the checkout.
std::filesystem::path SourcePath(std::string_view relative);

// A file that the build has made.
std::filesystem::path BuildPath(std::string_view relative);

// A file of published chess data, which is not part of the project. It is looked for in
// $TEST_DATA_DIR, or else in ../shared/data. Tests that need one skip when it is absent.
std::optional<std::filesystem::path> PublishedData(std::string_view relative);

std::string ReadFile(const std::filesystem::path& path);

// A folder that is removed with this object.
class ScratchDir {
 public:
  ScratchDir();
  ScratchDir(const ScratchDir&) = delete;
  ScratchDir& operator=(const ScratchDir&) = delete;
  ~ScratchDir();

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

}  // namespace scoresheet::test

#define EXPECT_OK(result) EXPECT_EQ(::scoresheet::test::StatusOf(result), absl::OkStatus())
#define ASSERT_OK(result) ASSERT_EQ(::scoresheet::test::StatusOf(result), absl::OkStatus())

// EXPECT_REFUSED(table.Act(...), ILLEGAL_EVENT, "not your turn")
#define EXPECT_REFUSED(result, reason, text)                                      \
  EXPECT_TRUE(::scoresheet::test::IsRefusal(::scoresheet::test::StatusOf(result), \
                                            ::scoresheet::v1::REASON_##reason, text))
