// Uploads to a challenge. Nothing in one is trusted: it gets the challenge's own terms, and is then
// imported like any other match.

#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <string>

#include "absl/status/statusor.h"
#include "engine/core/mutex.h"
#include "services/base/caller.h"
#include "services/log/upload.h"
#include "services/matches/challenges/challenge.h"
#include "services/matches/write/recorder.h"

namespace scoresheet {

struct UploadedRun {
  // Refuses all that can be refused without playing it.
  static absl::StatusOr<UploadedRun> Check(const MatchRepository& repository, const Caller& caller,
                                           const Upload& sent, int64_t now_ms);

  const std::string& player() const { return upload.match().spec().players(0); }

  StoredChallenge challenge;
  Upload upload;  // With the challenge's terms in place of those that it stated.
  const Ruleset* rules;
};

absl::Status DraftRun(Draft& draft, const UploadedRun& run, uint64_t order,
                      v1::ImportResult& result);

// Hands the recorder one run of each player at a time. Side by side, all but one would lose the
// race for the player's tries, and be played again. Thread-safe.
class RunQueue {
 public:
  explicit RunQueue(Recorder& recorder) : recorder_(recorder) {}

  // A number that grows with each upload, and breaks ties on a leaderboard.
  uint64_t NextOrder(int64_t now_ms);

  void Submit(const std::string& player, Recorder::Job job);

 private:
  void StartNext(const std::string& player);

  Recorder& recorder_;
  Mutex mutex_;
  uint64_t last_order_ ABSL_GUARDED_BY(mutex_) = 0;
  // Has each player with a run in the recorder.
  std::map<std::string, std::deque<Recorder::Job>> waiting_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace scoresheet
