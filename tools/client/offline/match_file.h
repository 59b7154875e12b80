// For a game that is played with no connection: it writes a match file as it goes, and imports the
// file whenever it can. Importing again stores only what was added since.

#pragma once

#include <cstdio>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "tools/client/client.h"
#include "tools/client/events.h"
#include "tools/client/retry.h"

namespace scoresheet {

// One match, in a file of its own. Payloads must be in the JSON form. Used by one thread at a time.
class MatchFile {
 public:
  // Makes a new file that only its owner can read, under a random id if `spec` has none. A game
  // with dice must give its seed. For rules with a clock the match begins `at`, by default now.
  static absl::StatusOr<MatchFile> Create(const std::string& path, v1::MatchSpec spec,
                                          std::optional<google::protobuf::Timestamp> at = {});

  // Reopens a file that `Create` made. It drops a last line that a crash left unfinished.
  static absl::StatusOr<MatchFile> Reopen(const std::string& path);

  // Writes one line and syncs it. An event without a time gets the present one, or the last
  // event's if the clock has gone back. No rules run here: the import judges the match.
  absl::Status Append(v1::NewEvent event);

  // How many events the file holds.
  size_t events() const { return lines_ - 1; }

 private:
  struct Closer {
    void operator()(std::FILE* file) const { std::fclose(file); }
  };

  static absl::StatusOr<MatchFile> Open(const std::string& path, int flags);
  absl::Status WriteLine(std::string line);

  std::string path_;
  std::unique_ptr<std::FILE, Closer> file_;
  size_t lines_ = 0;
  google::protobuf::Timestamp last_at_;  // Of the last event, or else of the start.
  off_t bytes_ = 0;                      // Of the whole lines.
};

// Imports a match file or a PGN file. There is a result for each match, in order, and a refusal's
// message names its line. A file without a byte order mark is UTF-8, unless `encoding` names
// another.
absl::StatusOr<std::vector<v1::ImportResult>> ImportFile(const Client& client,
                                                         const std::string& path,
                                                         const RetryOptions& retry = {},
                                                         const std::string& encoding = "");

}  // namespace scoresheet
