#pragma once

#include <fstream>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "tests/support/testing.h"
#include "tools/formats/match_source.h"

namespace scoresheet::test {

// Some bytes in a file, and all that a reader makes of them.
struct SampleFile {
  explicit SampleFile(std::string_view bytes, const std::string& encoding = "") {
    const ScratchDir folder;
    std::ofstream(folder.path() / "sample", std::ios::binary) << bytes;
    status = ReadAll(folder.path() / "sample", encoding);
  }

  // The one match, or an exception that fails the test.
  const ReadMatch& Only() const {
    if (!status.ok()) throw std::runtime_error(status.ToString());
    if (matches.size() != 1) throw std::runtime_error(fmt::format("{} matches", matches.size()));
    if (!matches[0].status.ok()) throw std::runtime_error(matches[0].status.ToString());
    return matches[0];
  }

  absl::Status ReadAll(const std::string& path, const std::string& encoding) {
    ASSIGN_OR_RETURN(source, OpenMatchSource(path, encoding));
    while (true) {
      ASSIGN_OR_RETURN(std::optional<ReadMatch> read, source->Next());
      if (!read) return absl::OkStatus();
      matches.push_back(*std::move(read));
    }
  }

  std::unique_ptr<MatchSource> source;
  std::vector<ReadMatch> matches;
  absl::Status status;  // Of the file as a whole.
};

}  // namespace scoresheet::test
