#include "services/matches/write/recorder.h"

#include <algorithm>
#include <iterator>
#include <vector>

#include "engine/core/status.h"
#include "services/matches/caches.h"
#include "services/store/block_codec.h"

namespace scoresheet {
namespace {

// A match holds its setup and profile in its header, in its terms, parsed, and in its game. The
// copies of small ones are part of what an ordinary match takes.
size_t TermsBytes(const Fold& fold) {
  size_t bytes = fold.terms().setup.size() + fold.terms().profile.size();
  if (const auto& proposal = fold.swaps().open()) bytes += proposal->profile.size();
  if (fold.swapped()) bytes += fold.profile().ByteSizeLong();
  if (bytes < 4 * limits::kKiB) return bytes;
  return 2 * (bytes + fold.setup().SpaceUsedLong() + fold.profile().SpaceUsedLong());
}

// Otherwise a snapshot at each append would cost play more than it saves reads, which keep their
// own.
bool IsCostlyToFold(const Fold& fold) {
  return fold.ruleset().info().sandbox != 0 || fold.state_bytes() >= limits::kKiB;
}

// It names the match's whole history, where a count of events would not after a restore.
absl::StatusOr<Bytes32> LastChain(const MatchRepository& repository, const std::string& id) {
  ASSIGN_OR_RETURN(const MatchRecord match, repository.Find(id));
  return repository.ChainAfter(match, match.events);
}

}  // namespace

Recorder::Recorder(const MatchRepository& repository, Workloads& workloads, Watchers& watchers,
                   std::function<int64_t()> now_ms, size_t cached_matches)
    : repository_(repository),
      workloads_(workloads),
      watchers_(watchers),
      now_ms_(std::move(now_ms)),
      capacity_(cached_matches) {}

void Recorder::Submit(std::span<Job> jobs) {
  for (MatchQueue* queue : Enqueue(jobs)) Start(*queue);
  repository_.store().Flush();
}

void Recorder::SubmitInParallel(std::span<Job> jobs) {
  constexpr size_t kMostDrafts = 32;  // In memory at once.
  while (!jobs.empty()) {
    // A match comes once in a round. Behind a job that is refused, it would wait and lose its
    // place.
    size_t size = 1;
    while (size < std::min(kMostDrafts, jobs.size()) &&
           std::ranges::count(jobs.first(size), jobs[size].match, &Job::match) == 0) {
      ++size;
    }
    const std::vector<MatchQueue*> ready = Enqueue(jobs.first(size));
    jobs = jobs.subspan(size);
    std::vector<Drafted> drafts(ready.size());
    ParallelFor(drafts.size(), [&](size_t i) {
      drafts[i] = DraftJob(*ready[i]);
      auto* transaction = std::get_if<Transaction>(&drafts[i]);
      if (transaction == nullptr || !transaction->match) return;
      if (absl::Status status = EncodeBlocks(*transaction->match); !status.ok()) {
        ready[i]->match = nullptr;
        drafts[i] = std::move(status);
      }
    });
    for (size_t i = 0; i < drafts.size(); ++i) Commit(*ready[i], std::move(drafts[i]));
  }
  repository_.store().Flush();
}

std::vector<Recorder::MatchQueue*> Recorder::Enqueue(std::span<Job> jobs) {
  std::vector<MatchQueue*> ready;
  ready.reserve(jobs.size());
  const MutexLock lock(mutex_);
  for (Job& job : jobs) {
    const auto [entry, is_new] = by_id_.try_emplace(job.match);
    if (is_new) entry->second = queues_.insert(queues_.begin(), MatchQueue{.id = job.match});
    queues_.splice(queues_.begin(), queues_, entry->second);
    MatchQueue& queue = queues_.front();
    if (queue.running != nullptr) {
      queue.waiting.push_back(std::move(job));
    } else {
      queue.running = std::make_unique<Job>(std::move(job));
      ready.push_back(&queue);
    }
  }
  return ready;
}

std::string Recorder::ScriptedGame(const MatchQueue& queue) const {
  std::string game(queue.running->game);
  if (queue.match != nullptr) {
    const storage::v1::MatchHeader& header = queue.match->record.header;
    return header.sandbox() == 0 ? "" : header.game();
  }
  if (game.empty()) {
    if (const auto match = repository_.Find(queue.id); match.ok()) game = match->header.game();
  }
  const auto is_this = [&game](const auto& compiled) { return compiled->info().name == game; };
  return std::ranges::any_of(repository_.registry().all(), is_this) ? "" : game;
}

void Recorder::Start(MatchQueue& queue) {
  const Job& job = *queue.running;
  const std::string game = &ExecutorOf(job) == &workloads_.play.threads ? ScriptedGame(queue) : "";
  if (game.empty()) return Commit(queue, DraftJob(queue));

  const bool gives_way = job.large_batch || queue.script_failed;
  Executor& executor = gives_way ? workloads_.bulk.threads : workloads_.scripts.threads;
  Requester requester = job.requester;
  if (job.large_batch) {
    requester.stop = *job.large_batch;
  } else {
    requester.tenant = std::hash<std::string>()(game);
  }
  executor.Post(std::move(requester), [this, &queue] {
    Commit(queue, DraftJob(queue));
    repository_.store().Flush();
  });
}

Recorder::Drafted Recorder::DraftJob(MatchQueue& queue) {
  const bool from_cache = queue.match != nullptr;
  const Bytes32 cached_chain = from_cache ? queue.match->chain : Bytes32{};
  auto match = from_cache ? std::move(queue.match) : LiveMatch::Load(repository_, queue.id);
  if (!match.ok()) return match.status();

  const bool creates = *match == nullptr;
  Draft draft(repository_, queue.id, *std::move(match), queue.now_ms ? *queue.now_ms : now_ms_());
  if (!creates && draft.match()->record.header.sandbox() != 0 && watchers_.Watches(queue.id)) {
    draft.ShareSteps();
  }
  absl::Status verdict = queue.running->write(draft);
  if (draft.changed()) queue.script_failed = false;
  if (!verdict.ok() && ReasonOf(verdict) == v1::REASON_SCRIPT_FAULT) queue.script_failed = true;
  // A refusal discards its draft, so due timers are a write of their own, and the job runs again.
  queue.wrote_timers = draft.waits_for_timer();
  if (queue.wrote_timers) {
    queue.now_ms = draft.now_ms();
    verdict = draft.RedraftAsDueTimers();
  }
  if (from_cache && (!verdict.ok() || !draft.changed())) {
    // Nothing will test this state against the store, and another server may have moved it on.
    const absl::StatusOr<Bytes32> stored = LastChain(repository_, queue.id);
    if (!stored.ok() || *stored != cached_chain) return DraftJob(queue);
  }
  if (verdict.ok() && draft.changed() && !creates && IsCostlyToFold(draft.match()->fold)) {
    // No read finds it until its events are stored.
    repository_.caches().AddState(queue.id, draft.match()->fold, draft.match()->chain);
  }
  const bool commits = verdict.ok() && !draft.empty();
  const bool keeps_match = verdict.ok() || !draft.changed();
  Transaction transaction = draft.TakeTransaction();
  if (keeps_match) queue.match = draft.TakeMatch();
  if (queue.match != nullptr && (queue.match->fold.spent() || queue.match->fold.finished())) {
    queue.match = nullptr;
  }
  if (queue.match != nullptr) {
    const Fold& fold = queue.match->fold;
    if (!from_cache || fold.swapped() || fold.swaps().open()) queue.terms_bytes = TermsBytes(fold);
    // An ordinary match counts as 1 in the cache, and one with a large state or terms as many.
    queue.next_weight = 1 + (queue.terms_bytes + fold.state_bytes()) / limits::kKiB;
  }
  if (!commits) return verdict;
  return transaction;
}

void Recorder::Commit(MatchQueue& queue, Drafted&& drafted) {
  if (const auto* verdict = std::get_if<absl::Status>(&drafted)) return Finish(queue, *verdict);
  const auto committed = [this, &queue](const absl::Status& status) {
    if (status.ok() && queue.wrote_timers) return StartLater(queue);
    if (!status.ok()) queue.match = nullptr;
    if (!IsConflict(status)) return Finish(queue, status);
    if (++queue.attempts == kMaxWriteAttempts) return Finish(queue, TooManyConflicts());
    StartLater(queue);
  };
  repository_.store().Enqueue(std::get<Transaction>(std::move(drafted)), committed);
}

void Recorder::StartLater(MatchQueue& queue) {
  const Job& job = *queue.running;
  ExecutorOf(job).Post(job.requester, [this, &queue] {
    Start(queue);
    repository_.store().Flush();
  });
}

void Recorder::Finish(MatchQueue& queue, const absl::Status& status) {
  Queues dropped;
  MutexLock lock(mutex_);
  std::unique_ptr<Job> job = std::move(queue.running);
  queue.attempts = 0;
  queue.now_ms.reset();
  weight_ -= std::exchange(queue.weight, queue.match != nullptr ? queue.next_weight : 0);
  weight_ += queue.weight;
  const bool has_next = !queue.waiting.empty();
  if (has_next) {
    queue.running = std::make_unique<Job>(std::move(queue.waiting.front()));
    queue.waiting.pop_front();
  } else if (queue.match == nullptr) {
    Drop(by_id_.at(queue.id), dropped);
  }
  DropIdlest(dropped);
  lock.Unlock();

  job->done(status);
  job.reset();
  if (has_next) StartLater(queue);  // Only now, so that a match's jobs are done in order.
}

void Recorder::Drop(Queues::iterator queue, Queues& dropped) {
  weight_ -= queue->weight;
  by_id_.erase(queue->id);
  dropped.splice(dropped.end(), queues_, queue);
}

void Recorder::DropIdlest(Queues& dropped) {
  for (auto after = queues_.end(); weight_ > capacity_ && after != queues_.begin();) {
    if (const auto queue = std::prev(after); queue->running != nullptr) {
      after = queue;
    } else {
      Drop(queue, dropped);
    }
  }
}

}  // namespace scoresheet
