#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "services/matches/caches.h"
#include "services/matches/repository.h"

namespace scoresheet {

// Reads one match's events in order, with what each did. Far from the match's end it folds them for
// itself. Near the end, where followers gather, one reader folds each event for all.
//
// Whatever it is asked fails as INVALID_CURSOR once the match no longer starts with the events that
// were read, so that a restore or a failover never splices two games into one.
class MatchReader {
 public:
  // At the place that `cursor` names or, with no cursor, after so many events.
  static absl::StatusOr<MatchReader> Open(const MatchRepository& repository, std::string_view id,
                                          std::string_view cursor, uint32_t after);

  // Whether the text has the form of this class's cursors, rather than of the feed's.
  static bool IsCursor(std::string_view text);

  // Looks for new events. Followers that the same notification has woken share one look.
  absl::Status Refresh(uint64_t notification);

  // Folds turn 0, before any event is read.
  absl::Status Start(std::vector<Effect>* effects);

  // Not at the end. With `bare`, the description and the effects may be left out.
  absl::StatusOr<std::shared_ptr<const Step>> Next(bool bare = false);

  // The state after the events that were read, until the next call.
  absl::StatusOr<const Fold*> State();

  // Frees what was read ahead, before a wait.
  void Trim();

  const MatchRecord& match() const { return tail_.match; }
  const LogPosition& position() const { return position_; }
  bool at_end() const { return position_.events == tail_.match.events; }
  bool shares() const {
    return near_end_ && tail_.sound;
  }  // Others are likely to read the same events.
  std::string cursor() const;

 private:
  MatchReader(const MatchRepository& repository, MatchRecord match, LogPosition position);

  absl::Status CheckNotRewound() const;
  absl::Status ReadTail();
  absl::Status ReadAhead();
  void DropStaleFold();
  absl::StatusOr<Step> FoldEvent(ChainedEvent& next, bool bare);

  MatchRepository repository_;
  LogPosition position_;
  bool near_end_;
  MatchTail tail_;
  std::optional<Fold> fold_;              // At `position_`, or just before `unfolded_`.
  std::shared_ptr<const Step> unfolded_;  // The last event, if another reader folded it.
};

}  // namespace scoresheet
