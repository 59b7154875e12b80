// What clients say that they saw. Reports are rows beside the log, so they change no digest or
// chain value. Nothing here compares one with the state: storing a guess tells nobody anything.

#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <string>

#include "absl/container/btree_map.h"
#include "absl/status/statusor.h"
#include "scoresheet/v1/determinism_service.pb.h"
#include "services/matches/people/erasure.h"
#include "services/matches/write/draft.h"

namespace scoresheet {

// Adds reports to a draft of a match that exists. For each reporter and turn, the first hash and
// the first view stand.
class ReportWriter {
 public:
  // What becomes of a report that contradicts an earlier one, or of a view past the limit.
  // Sent with events, it is ignored, because a move must never be lost over a diagnosis.
  enum class OnConflict { kRefuse, kIgnore };

  // Make it before the draft takes any event.
  ReportWriter(Draft& draft, OnConflict on_conflict)
      : draft_(draft), on_conflict_(on_conflict), stored_turns_(draft.match()->record.turns) {}

  absl::Status Add(const v1::ViewReport& report);

  // Adds the report that `event` carries, if any.
  absl::Status Add(const v1::NewEvent& event, uint32_t turn);

  // Puts the rows that have changed into the draft.
  void Finish();

 private:
  // A row's value is empty while it is absent.
  struct Touched {
    std::string before;
    std::string after;
  };

  absl::Status Merge(v1::ViewReport report);
  absl::Status Charge(const v1::ViewReport& report);
  absl::StatusOr<std::string*> Touch(const std::string& key);

  Draft& draft_;
  OnConflict on_conflict_;
  uint32_t stored_turns_;
  std::map<std::string, Touched> rows_;
  absl::btree_map<uint32_t, std::string> new_turns_;  // By place. An import may have a million.
};

// Reads a match's reports in order: by turn, then by seat, with the referee's last.
class ReportReader {
 public:
  ReportReader(const Store& store, const std::string& match, uint32_t turn, uint32_t seat = 0);

  // The next report, or null at the end. It stays the next until `Take`.
  absl::StatusOr<const v1::ViewReport*> Peek();
  v1::ViewReport Take();

 private:
  const Store& store_;
  std::string prefix_;
  std::string next_key_;
  std::deque<v1::ViewReport> ahead_;
};

// A report's place among those of its turn: its seat, or one past any seat for the referee.
uint32_t ReporterOf(const v1::ViewReport& report);

// Whose view it claims to be.
Viewer ViewerOf(const v1::ViewReport& report);

absl::StatusOr<v1::ReportViewsResponse> DraftReports(Draft& draft,
                                                     const v1::ReportViewsRequest& request);

absl::StatusOr<v1::ListReportsResponse> ListReports(const MatchRepository& repository,
                                                    const v1::ListReportsRequest& request);

// Drops each view that names the player. Its hash stays, so that the report can still be judged.
absl::StatusOr<uint64_t> EraseFromReports(Store& store, const Erasure& erasure);

}  // namespace scoresheet
