#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>

#include "services/access/checks.h"
#include "services/access/fields.h"
#include "services/access/table.h"
#include "services/access/token_cache.h"
#include "services/base/executor.h"
#include "services/base/stream.h"
#include "services/matches/repository.h"

namespace scoresheet {

// One call or stream by one token. It passes each request on the way in, and each answer on the way
// out. Thread-safe, and owned by a shared_ptr.
class Visit : public std::enable_shared_from_this<Visit> {
 public:
  struct Surroundings {
    const Archive& archive;
    Executor& blocking;  // Where it waits for the access log.
    const std::function<int64_t()>& now_ms;
    const LabelNames& analyst_labels;
  };

  Visit(Surroundings around, const AccessRule& rule, std::shared_ptr<Badge> badge)
      : around_(around), rule_(rule), badge_(std::move(badge)) {
    ++badge_->visits;
  }
  ~Visit() { --badge_->visits; }

  const Caller& caller() const { return badge_->claims.caller; }

  // Fails once the token has expired or lost its key.
  absl::Status CheckValid() const { return badge_->CheckValid(around_.now_ms()); }

  // Refuses a request, or narrows it. Returns the matches that it names, if `Screen` needs them.
  absl::StatusOr<MatchIds> Admit(Message& request);

  // The reply to use in place of `reply`. It takes out what the caller may not see, and holds the
  // answer back until the access log has it. A null answer stands for the end of a stream.
  Reply<AnyMessage> Screen(MatchIds named, Reply<AnyMessage> reply);

 private:
  bool logged() const;
  bool confined_to_games() const;
  absl::Status ConfineToGames(const MatchIds& named, absl::StatusOr<AnyMessage>& answer) const;
  absl::Status Log(MatchIds matches, const absl::StatusOr<AnyMessage>& answer);

  const Surroundings around_;
  const AccessRule& rule_;
  const std::shared_ptr<Badge> badge_;

  std::mutex log_mutex_;
  bool in_log_ = false;
  MatchIds matches_in_log_;  // A follower's later pages about these need no entry.
};

}  // namespace scoresheet
