// What the readers and writers of files have in common.

#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <ostream>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/core/arena.h"
#include "scoresheet/v1/log_service.pb.h"

namespace scoresheet {

// One match as a file has it.
struct ReadMatch {
  static constexpr size_t kUsualBytes = size_t{16} << 10;

  // Why it cannot be taken whole, with the line and the cause. Then `match` is meaningless.
  absl::Status status;
  std::shared_ptr<v1::ImportedMatch> match =
      NewOnArena(v1::ImportedMatch::default_instance(), kUsualBytes);

  uint64_t line = 0;                  // Where it starts, from 1.
  std::vector<uint64_t> event_lines;  // Where each of its events stands.

  // What was left out or changed, such as "variations". The same words each time, to be counted.
  std::vector<std::string> notes;
};

// Reads the matches of one file in turn, holding only one in memory.
class MatchSource {
 public:
  virtual ~MatchSource() = default;

  // Empty at the end. It fails only if the rest of the file cannot be read.
  virtual absl::StatusOr<std::optional<ReadMatch>> Next() = 0;

  // Where an event of a match that it returned stands, for an error: "line 12, move 7... Nf6".
  virtual std::string Place(const ReadMatch& match, size_t event_index) const = 0;

  // How much of the file has been read, for progress.
  virtual uint64_t bytes_read() const = 0;
};

// Opens a PGN file or a match file, telling them apart by content. "-" is standard input.
// A file without a byte order mark is UTF-8, unless `encoding` names another that iconv knows.
absl::StatusOr<std::unique_ptr<MatchSource>> OpenMatchSource(const std::string& path,
                                                             const std::string& encoding = "");

// The lines of a match file, from what an auditor gets from ExportMatches with JSON payloads.
// `reports` are those that follow the header or the event there.
absl::StatusOr<std::string> MatchFileOpening(const v1::Match& match,
                                             std::span<const v1::ViewReport> reports = {});
absl::StatusOr<std::string> MatchFileEvent(const v1::Event& event,
                                           std::span<const v1::ViewReport> reports = {});

// An upload that nobody has checked, as a match file that makes the same upload again.
absl::StatusOr<std::string> MatchFileOfUpload(const v1::ImportedMatch& upload);

// For a match that was read with proto payloads and descriptions. It writes nothing if it fails.
absl::Status WritePgn(const v1::Match& match, std::span<const v1::Event> events, std::ostream& out);

}  // namespace scoresheet
