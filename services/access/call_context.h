#pragma once

#include <cstdint>
#include <functional>
#include <memory>

#include "engine/core/mutex.h"
#include "services/access/checks.h"
#include "services/access/fields.h"
#include "services/access/table.h"
#include "services/access/token_cache.h"
#include "services/base/executor.h"
#include "services/base/stream.h"
#include "services/matches/repository.h"

namespace scoresheet {

// One call or stream by one token. It authorises each request and filters each response.
// Thread-safe, and owned by a shared_ptr.
class CallContext : public std::enable_shared_from_this<CallContext> {
 public:
  struct Dependencies {
    const MatchRepository& repository;
    Executor& blocking;  // Where it waits for the store.
    const std::function<int64_t()>& now_ms;
    const LabelNames& analyst_labels;
  };

  CallContext(Dependencies dependencies, const AccessRule& rule,
              std::shared_ptr<VerifiedToken> verified)
      : dependencies_(dependencies), rule_(rule), token_(std::move(verified)) {
    ++token_->open_calls;
  }
  ~CallContext() { --token_->open_calls; }

  const Caller& caller() const { return token_->claims.caller; }

  // Each token is a tenant.
  size_t tenant() const { return std::hash<std::shared_ptr<VerifiedToken>>()(token_); }

  // Fails once the token has expired or lost its key.
  absl::Status CheckValid() const { return token_->CheckValid(dependencies_.now_ms()); }

  // Refuses a request, or narrows it. Returns the matches that it names, if the next two need them.
  absl::StatusOr<MatchIds> Admit(Message& request, size_t sent_bytes = 0);

  // Tells `then` whether the token is good for those matches' games: at once, or on another thread
  // if the store must say.
  void CheckMatches(MatchIds named, const Requester& requester,
                    std::function<void(absl::Status)> then);

  // Wraps `reply`: removes what the caller may not see, and delays the response until the access
  // log has it. A null response marks the end of a stream.
  Reply FilterResponse(MatchIds named, Reply reply);

 private:
  bool logged() const;
  bool looks_up_games() const;
  bool filters_games() const;
  absl::Status Release(const MatchIds& named, const absl::StatusOr<AnyMessage>& answer);
  absl::Status Log(MatchIds matches, const absl::StatusOr<AnyMessage>& answer);

  const Dependencies dependencies_;
  const AccessRule& rule_;
  const std::shared_ptr<VerifiedToken> token_;
  LabelValues wanted_labels_;  // What was taken out of the filter of an analyst's ListMatches.

  Mutex log_mutex_;
  bool in_log_ ABSL_GUARDED_BY(log_mutex_) = false;
  MatchIds matches_in_log_ ABSL_GUARDED_BY(log_mutex_);  // A stream logs each match once.
};

}  // namespace scoresheet
