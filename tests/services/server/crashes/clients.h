#pragma once

#include <future>
#include <map>
#include <optional>
#include <random>
#include <set>
#include <string>
#include <vector>

#include "tests/services/harness/service.h"
#include "tests/services/server/crashes/model.h"
#include "tests/services/server/crashes/simulation.h"

namespace scoresheet::test {

// The clients of a simulation, which outlive its servers: a writer in every seat of a few matches,
// a follower of one match and a follower of the feed. They retry as real ones must.
//
// Each call fails as UNAVAILABLE if the server did, and otherwise only if it broke a promise.
class Clients {
 public:
  Clients(uint64_t seed, Ordeal& ordeal);

  // All the writers send at once, and the followers take what has come.
  absl::Status PlayRound(Api& api);

  // Reads every match whole.
  absl::Status Audit(Api& api);

  // Before the server goes.
  absl::Status HangUp(Api& api);

  // The followers read to the end, and must then have had every event.
  absl::Status CatchUp(Api& api);

  // What the feed has reported.
  const std::multiset<std::string>& pruned_matches() const { return pruned_matches_; }

 private:
  struct Match {
    MatchModel model;
    bool created = false;
    uint32_t fed = 0;  // The events that the feed has given.
  };

  struct Writer {
    std::string match;
    uint32_t seat = 0;
    uint32_t numbers = 0;
    std::vector<v1::AppendRequest> appends;
    bool answered = true;  // The last of them.
    bool failed = false;
  };

  template <typename Request>
  struct Follower {
    Request request;  // Resumes where it has got to.
    std::optional<Pages<Request>> pages;
    std::future<absl::StatusOr<std::optional<ResponseTo<Request>>>> next;
  };

  absl::Status CreateMatches(Api& api);
  void Compose(Writer& writer);
  absl::Status Hear(Writer& writer, size_t append, const absl::StatusOr<v1::AppendResponse>& reply);

  template <typename Request>
  absl::Status Follow(Api& api, Follower<Request>& follower, bool to_the_end);
  absl::Status Take(const v1::StreamMatchResponse& page);
  absl::Status Take(const v1::StreamFeedResponse& page);

  std::mt19937_64 random_;
  Ordeal& ordeal_;
  std::map<std::string, Match> matches_;
  std::vector<Writer> writers_;
  Follower<v1::StreamMatchRequest> watcher_;
  Follower<v1::StreamFeedRequest> feed_;
  std::multiset<std::string> pruned_matches_;
};

}  // namespace scoresheet::test
