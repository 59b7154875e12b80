#include "services/log/attempts.h"

#include <spdlog/spdlog.h>

#include <set>
#include <utility>
#include <vector>

#include "engine/core/limits.h"
#include "engine/core/status.h"
#include "services/base/future_status.h"
#include "services/base/requester.h"
#include "services/log/attempt_rings.h"

namespace scoresheet {
namespace {

struct RingWrite {
  std::string ring;
  std::vector<v1::Attempt> attempts;
  uint64_t count = 0;
};

// Commits the writes side by side, and again those at which another server came first.
absl::Status CommitToRings(Store& store, std::vector<RingWrite> writes) {
  absl::Status first_failure;
  RETURN_IF_ERROR(RetryOnConflict([&] {
    std::vector<FutureStatus> results(writes.size());
    for (size_t i = 0; i < writes.size(); ++i) {
      auto draft = DraftAttempts(store, writes[i].ring, writes[i].attempts, writes[i].count);
      if (draft.ok()) {
        store.Commit(*std::move(draft), results[i].Setter());
      } else {
        results[i].Setter()(draft.status());
      }
    }
    std::vector<RingWrite> again;
    absl::Status conflict;
    for (size_t i = 0; i < writes.size(); ++i) {
      const absl::Status status = results[i].Wait();
      if (IsConflict(status)) again.push_back(std::move(writes[i]));
      (IsConflict(status) ? conflict : first_failure).Update(status);
    }
    writes = std::move(again);
    return conflict;
  }));
  return first_failure;
}

// Each player once, or the empty id if the upload names nobody.
std::set<std::string> PlayersOf(const v1::MatchSpec& spec) {
  std::set<std::string> players;
  for (const std::string& player : spec.players()) {
    if (players.size() == limits::kSeats) break;
    if (!player.empty() && player.size() <= limits::kNameBytes) players.insert(player);
  }
  if (players.empty()) players.emplace();
  return players;
}

}  // namespace

Attempts::Attempts(const MatchRepository& repository, std::function<int64_t()> now_ms)
    : repository_(repository), now_ms_(std::move(now_ms)) {}

void Attempts::RecordAppend(AttemptSource source, const v1::AppendRequest& request,
                            std::optional<Progress> progress, const absl::Status& why) {
  // An unknown outcome is no refusal, and what names no match has nowhere to be kept.
  if (absl::IsUnavailable(why) || absl::IsCancelled(why) ||
      ReasonOf(why) == v1::REASON_UNKNOWN_MATCH || request.match().size() > limits::kMatchIdBytes) {
    return;
  }
  Refusal refusal(source, request, progress, why, now_ms_());
  const std::string ring = RingOfSeat(request.match(), refusal.seat());
  Push(ring, std::move(refusal), /*upload=*/false);
}

void Attempts::RecordUpload(const Caller& caller, const Upload& upload, uint32_t turn,
                            const absl::Status& why) {
  if (absl::IsUnavailable(why) || absl::IsCancelled(why)) return;
  const Refusal refusal(caller, upload, turn, why, now_ms_());
  // A player's refusals are their own, whomever they name.
  if (caller.role == Role::kPlayer) return Push(caller.subject, refusal, /*upload=*/true);
  for (const std::string& player : PlayersOf(upload.match().spec()))
    Push(player, refusal, /*upload=*/true);
}

void Attempts::RecordDenied(const Caller& caller, const Message& request, const absl::Status& why) {
  if (request.GetDescriptor() != v1::AppendRequest::descriptor()) return;
  const auto& append = As<v1::AppendRequest>(request);
  // Only a match's participants may add to its attempts.
  if (caller.role != Role::kPlayer && caller.role != Role::kBackend) return;
  if (caller.match.empty() ? caller.confined_to_games() : caller.match != append.match()) return;
  RecordAppend(AttemptSource(caller), append, std::nullopt, why);
}

void Attempts::Push(const std::string& key, Refusal refusal, bool upload) {
  const MutexLock lock(mutex_);
  // Whole uploads must leave room for the attempts of others.
  if (queued_bytes_ > limits::kQueuedAttemptBytes / 2) refusal.DropContent();
  const size_t bytes = refusal.bytes();
  if (queued_bytes_ + bytes > limits::kQueuedAttemptBytes) {
    ++lost_;
    return;
  }
  Queue& queue = upload ? uploads_[key] : appends_[key];
  if (queue.newest.size() == limits::kAttemptsKept) {
    queued_bytes_ -= queue.newest.front().bytes();
    queue.newest.pop_front();
  }
  queue.newest.push_back(std::move(refusal));
  ++queue.count;
  queued_bytes_ += bytes;
}

absl::Status Attempts::Flush() {
  const Requester patient = CurrentRequester().Uncancellable();  // It takes them off the queue.
  const RequesterScope scope(patient);
  const MutexLock flushing(flushing_);
  MutexLock lock(mutex_);
  const Queues appends = std::exchange(appends_, {});
  const Queues uploads = std::exchange(uploads_, {});
  const uint64_t lost = std::exchange(lost_, 0);
  queued_bytes_ = 0;
  lock.Unlock();

  if (lost > 0) spdlog::warn("{} refused attempts came too fast to be kept", lost);
  return Save(appends, uploads);
}

absl::Status Attempts::Save(const Queues& by_ring, const Queues& by_player) const {
  absl::Status first_failure;
  std::vector<RingWrite> writes;
  const auto add = [&](const std::string& ring, const Queue& queue) {
    RingWrite write{.ring = ring, .count = queue.count};
    for (const Refusal& refusal : queue.newest) {
      absl::StatusOr<v1::Attempt> attempt = refusal.Complete(repository_);
      if (absl::IsNotFound(attempt.status()) || absl::IsInvalidArgument(attempt.status())) return;
      if (!attempt.ok()) return first_failure.Update(attempt.status());
      write.attempts.push_back(*std::move(attempt));
    }
    writes.push_back(std::move(write));
  };
  for (const auto& [ring, queue] : by_ring) add(ring, queue);

  std::vector<std::string> players;
  for (const auto& [player, queue] : by_player) players.push_back(player);
  const auto people = ReferToAll(repository_.store(), players);
  first_failure.Update(people.status());
  for (size_t i = 0; people.ok() && i < players.size(); ++i) {
    add(RingOfUploads((*people)[i]), by_player.at(players[i]));
  }
  first_failure.Update(CommitToRings(repository_.store(), std::move(writes)));
  return first_failure;
}

absl::StatusOr<v1::ListAttemptsResponse> Attempts::List(const v1::ListAttemptsRequest& request) {
  Flush().IgnoreError();  // What was stored before can still be read.
  return ReadAttempts(repository_.store(), request);
}

absl::StatusOr<uint64_t> Attempts::Erase(const Erasure& erasure) {
  Flush().IgnoreError();  // What it cannot store is dropped, so nothing is left to erase.
  return EraseFromAttempts(repository_.store(), erasure);
}

}  // namespace scoresheet
