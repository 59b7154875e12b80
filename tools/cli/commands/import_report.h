#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <unordered_map>

#include "scoresheet/v1/log_service.pb.h"
#include "tools/cli/command_line.h"
#include "tools/terminal/table.h"

namespace scoresheet::cli {

// Prints the result of each match that `import` or `simulate` sent, in order, and keeps count.
class ImportReport {
 public:
  // `quiet` leaves out the matches that were stored.
  ImportReport(bool json, bool quiet) : json_(json), quiet_(quiet) {}

  // `seats` is 0 where it is not known.
  void Stored(const v1::ImportResult& result, const v1::MatchSpec& spec, uint32_t seats);

  // The failure's message names the place.
  void Refused(const absl::Status& failure);

  // A failure that belongs to no one match, such as a file that cannot be read.
  void Failed(const absl::Status& failure);

  // Flushes the lines so far. Call it before writing anything else.
  void Flush();

  // "Stored 30 matches (2,411 turns) in 0.1 s; 2 were refused." Beside JSON, on standard error.
  void PrintSummary() const;

  uint64_t matches() const { return matches_; }
  Exit exit() const { return exit_; }

 private:
  const bool json_;
  const bool quiet_;
  const std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  TextTable table_{">INDEX", "MATCH", ">TURNS", "OUTCOME", ""};
  uint64_t matches_ = 0;
  uint64_t stored_ = 0;
  uint64_t duplicates_ = 0;
  uint64_t refused_ = 0;
  uint64_t turns_ = 0;
  // The turns counted of each match that is open, since a later file may extend it.
  std::unordered_map<std::string, uint32_t> open_turns_;
  Exit exit_ = Exit::kOk;
};

}  // namespace scoresheet::cli
