#include "tests/support/testing.h"

#include <cstdlib>
#include <fstream>
#include <sstream>

namespace scoresheet::test {

testing::AssertionResult IsRefusal(const absl::Status& status, v1::Reason reason,
                                   std::string_view text) {
  if (!status.ok() && ReasonOf(status) == reason &&
      MessageOf(status).find(text) != std::string_view::npos) {
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure()
         << "expected " << v1::Reason_Name(reason) << " with \"" << text << "\", got "
         << (status.ok() ? "OK" : v1::Reason_Name(ReasonOf(status))) << " " << status.message();
}

std::filesystem::path SourcePath(std::string_view relative) {
  return std::filesystem::path(SCORESHEET_SOURCE_DIR) / relative;
}

std::filesystem::path BuildPath(std::string_view relative) {
  return std::filesystem::path(SCORESHEET_BUILD_DIR) / relative;
}

std::optional<std::filesystem::path> PublishedData(std::string_view relative) {
  const char* chosen = std::getenv("TEST_DATA_DIR");
  const auto path = (chosen != nullptr ? chosen : SourcePath("../shared/data")) / relative;
  return std::filesystem::exists(path) ? std::optional(path) : std::nullopt;
}

std::string ReadFile(const std::filesystem::path& path) {
  const std::ifstream file(path, std::ios::binary);
  if (!file) throw std::runtime_error("cannot read " + path.string());
  std::ostringstream text;
  text << file.rdbuf();
  return text.str();
}

ScratchDir::ScratchDir() {
  std::string name = std::filesystem::temp_directory_path() / "scoresheet-test-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) throw std::runtime_error("cannot make " + name);
  path_ = name;
}

ScratchDir::~ScratchDir() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

}  // namespace scoresheet::test
