#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/core/fold.h"
#include "services/matches/repository.h"
#include "services/matches/snapshots.h"

namespace scoresheet {

// A spec's version that asks for the newest on purpose.
inline constexpr std::string_view kNewestVersion = "newest";

// A match at the end of its log, ready for the next event.
// It fills jemalloc's class of 1,024 bytes, so one more field costs 256 for each open match.
struct LiveMatch {
  MatchRecord record;
  Fold fold;
  Bytes32 chain;
  SnapshotSchedule snapshots;

  // Null if there is no such match.
  static absl::StatusOr<std::unique_ptr<LiveMatch>> Load(const MatchRepository& repository,
                                                         const std::string& id);

  // When the server must next act on it unasked: to fire a timer, or to let a proposal lapse.
  Time deadline_ms() const;
};

// The key of a match's row in Table::kDeadlines. It sorts by time.
std::string DeadlineKey(int64_t deadline_ms, std::string_view match = "");

// What a match's summary should say, given the fold of all its events.
storage::v1::MatchSummary Summarise(const Fold& fold);

// One write to one match, under construction. It moves the live match on as events are added, and
// builds the transaction that stores them; if that is not committed, the live match must be thrown
// away.
class Draft {
 public:
  // `match` is null if it does not exist yet.
  Draft(const MatchRepository& repository, std::string id, std::unique_ptr<LiveMatch> match,
        int64_t now_ms);

  const MatchRepository& repository() const { return repository_; }
  const std::string& id() const { return id_; }
  const LiveMatch* match() const { return match_.get(); }

  // Creates the match, or checks that the one which exists was created from the same content.
  // `start_ms` is for a match that began elsewhere.
  absl::Status CreateOrConfirm(const v1::MatchSpec& spec, v1::Origin origin, Time start_ms = {});

  // Creates the match, which must not exist, as a fork. `Copy` then adds the parent's events.
  absl::Status CreateFork(const v1::MatchSpec& spec, const v1::ForkPoint& parent, Time start_ms) {
    return Create(spec, v1::ORIGIN_FORKED, start_ms, &parent);
  }
  absl::Status Copy(const Event& recorded);

  // Makes the match that is about to be created belong to a challenge.
  void SetChallenge(std::string challenge) { challenge_ = std::move(challenge); }

  // Leaves what each action of a script does in the cache of steps, so that no follower runs it.
  void ShareSteps() { shares_steps_ = true; }

  // Marks the finished match as voided.
  void MarkVoided();

  int64_t now_ms() const { return now_ms_; }

  // The server's time, but never earlier than the match's last event.
  int64_t Stamp() const;

  // Applies a request, which a refusal leaves out of the draft. The event lasts until the next
  // call.
  absl::StatusOr<const Event*> Add(const v1::NewEvent& request, Time at_ms);

  // The same, at the server's time. If a live match's timer is due it fails, and sets
  // `waits_for_timer`.
  absl::StatusOr<const Event*> AddLive(const v1::NewEvent& request);
  bool waits_for_timer() const { return waits_for_timer_; }

  // Logs the next timer: as fired, or as dropped if the rules fail to handle it.
  absl::Status FireTimer(int64_t at_ms);

  // Discards the rows written so far, and logs every timer that is due, at the server's time.
  absl::Status RedraftAsDueTimers();

  // Writes a row in the same transaction.
  void Write(Row row) { transaction_.writes.push_back(std::move(row)); }

  // Makes room for so many more, and for the draft's own, so that a long list is not copied to
  // grow.
  void ReserveRows(size_t rows) {
    constexpr size_t kOthers = 4;
    transaction_.writes.reserve(transaction_.writes.size() + rows + snapshots_.size() + kOthers);
  }

  // Adds a precondition: the row must have this value. If it does not, the write is drafted again.
  void Require(Row row) { transaction_.conditions.push_back(std::move(row)); }

  // For code that adds its own rows and preconditions to a transaction.
  Transaction& transaction() { return transaction_; }

  // Whether the match has been created or moved on.
  bool changed() const { return transaction_.match.has_value(); }
  bool empty() const { return !changed() && transaction_.writes.empty(); }

  // Both end the draft, and in this order.
  Transaction TakeTransaction();
  std::unique_ptr<LiveMatch> TakeMatch() { return std::move(match_); }

 private:
  absl::Status Create(const v1::MatchSpec& spec, v1::Origin origin, Time start_ms,
                      const v1::ForkPoint* parent = nullptr);
  absl::Status Confirm(const v1::MatchSpec& spec, Time start_ms) const;
  absl::StatusOr<const Event*> Keep(Event&& event);  // One that the fold has just taken.
  void AddSnapshot();
  void UpdateSummary();
  void UpdateSeedRow();

  const MatchRepository& repository_;
  std::string id_;
  std::string challenge_;
  std::unique_ptr<LiveMatch> match_;
  int64_t now_ms_;
  Time old_deadline_ms_;
  bool live_ = false;  // An import sets no deadline: its next upload may bring what happened.
  bool waits_for_timer_ = false;
  bool shares_steps_ = false;
  Transaction transaction_;
  std::map<uint32_t, std::string> snapshots_;  // By turn.
  size_t snapshot_bytes_ = 0;
  uint32_t snapshot_stride_ = kMinTurnsPerSnapshot;  // Only its multiples are kept.
};

// Fails unless `id` may name a new match.
absl::Status CheckMatchId(const std::string& id);

// An id made of the first bytes of a hash or of random bytes.
std::string MatchIdFrom(std::string_view bytes);

// The same refusal, naming the request's event that caused it.
absl::Status AtEvent(size_t index, const absl::Status& status);

}  // namespace scoresheet
