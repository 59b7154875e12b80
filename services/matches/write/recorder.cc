#include "services/matches/write/recorder.h"

#include <algorithm>
#include <iterator>
#include <vector>

#include "engine/core/status.h"

namespace scoresheet {
namespace {

// An ordinary match counts as 1 in the cache, and one with a large state or terms as many.
uint32_t CacheWeight(const LiveMatch& match) {
  const Terms& terms = match.fold.terms();
  return 1 + (terms.setup.size() + terms.profile.size() + match.fold.state_bytes()) / limits::kKiB;
}

// It names the match's whole history, where a count of events would not after a restore.
absl::StatusOr<Bytes32> LastChain(const MatchRepository& repository, const std::string& id) {
  ASSIGN_OR_RETURN(const MatchRecord match, repository.Find(id));
  return repository.ChainAfter(match, match.events);
}

constexpr size_t kHotGameBytes = 768;

// Only a hint, so it may reach past the object's end.
void Prefetch(const void* object, size_t bytes) {
  constexpr size_t kCacheLineBytes = 64;
  for (size_t offset = 0; offset < bytes; offset += kCacheLineBytes) {
    __builtin_prefetch(static_cast<const char*>(object) + offset);
  }
}

class FunctionJob final : public Recorder::Job {
 public:
  FunctionJob(std::string match, std::function<absl::Status(Draft&)> write,
              std::function<void(absl::Status)> done)
      : match_(std::move(match)), write_(std::move(write)), done_(std::move(done)) {}

  const std::string& match() const override { return match_; }
  absl::Status Write(Draft& draft) override { return write_(draft); }

  void Done(const absl::Status& status) override {
    done_(status);
    delete this;
  }

 private:
  std::string match_;
  std::function<absl::Status(Draft&)> write_;
  std::function<void(absl::Status)> done_;
};

}  // namespace

Recorder::Recorder(const MatchRepository& repository, Executor& executor,
                   std::function<int64_t()> now_ms, size_t cached_matches)
    : repository_(repository),
      executor_(executor),
      now_ms_(std::move(now_ms)),
      capacity_(cached_matches) {}

void Recorder::Submit(const std::string& match, std::function<absl::Status(Draft&)> write,
                      std::function<void(absl::Status)> done) {
  Job* const job = new FunctionJob(match, std::move(write), std::move(done));
  Submit({&job, 1});
}

void Recorder::Submit(std::span<Job* const> jobs) {
  std::vector<Job*> ready;
  ready.reserve(jobs.size());
  {
    const std::lock_guard lock(mutex_);
    std::ranges::copy_if(jobs, std::back_inserter(ready), [this](Job* job) { return Enter(*job); });
  }
  // A live match is cold by the time of its next move, and to fetch it costs more than its rules.
  const auto cached = [&](size_t i) {
    return i < ready.size() ? ready[i]->lane_->match.get() : nullptr;
  };
  for (size_t i = 0; i < ready.size(); ++i) {
    if (const LiveMatch* match = cached(i + 2)) Prefetch(match, sizeof(*match));
    if (const LiveMatch* match = cached(i + 1)) Prefetch(&match->fold.game(), kHotGameBytes);
    Run(*ready[i]);
  }
  repository_.store().Flush();
}

bool Recorder::Enter(Job& job) {
  const auto [entry, is_new] = lanes_by_id_.try_emplace(job.match());
  if (is_new) entry->second = lanes_.insert(lanes_.begin(), Lane{.id = job.match()});
  lanes_.splice(lanes_.begin(), lanes_, entry->second);
  job.lane_ = &lanes_.front();
  if (!std::exchange(job.lane_->busy, true)) return true;
  job.lane_->waiting.push_back(&job);
  return false;
}

void Recorder::Run(Job& job) {
  Lane& lane = *job.lane_;
  const bool from_cache = lane.match != nullptr;
  const Bytes32 cached_chain = from_cache ? lane.match->chain : Bytes32{};
  auto match = from_cache ? std::move(lane.match) : LiveMatch::Load(repository_, lane.id);
  if (!match.ok()) return Finish(job, match.status());

  Draft draft(repository_, lane.id, *std::move(match), now_ms_());
  const absl::Status verdict = job.Write(draft);
  if (from_cache && (!verdict.ok() || !draft.changed())) {
    // Nothing will test this state against the store, and another server may have moved it on.
    const absl::StatusOr<Bytes32> stored = LastChain(repository_, lane.id);
    if (!stored.ok() || *stored != cached_chain) return Run(job);
  }
  if (verdict.ok() || !draft.changed()) lane.match = draft.TakeMatch();
  if (lane.match != nullptr && (lane.match->fold.spent() || lane.match->fold.finished())) {
    lane.match = nullptr;
  }
  job.weight_ = lane.match != nullptr ? CacheWeight(*lane.match) : 0;
  if (!verdict.ok() || draft.empty()) return Finish(job, verdict);

  repository_.store().Enqueue(draft.TakeTransaction(), [this, &job](const absl::Status& status) {
    if (!status.ok()) job.lane_->match = nullptr;
    absl::IsAborted(status) ? Retry(job) : Finish(job, status);
  });
}

void Recorder::RunLater(Job& job) {
  executor_.Post([this, &job] {
    Run(job);
    repository_.store().Flush();
  });
}

void Recorder::Retry(Job& job) {
  constexpr int kMaxAttempts = 16;
  if (++job.attempts_ < kMaxAttempts) return RunLater(job);
  Finish(job, Refuse(v1::REASON_OVERLOADED, "other servers keep writing to this match first"));
}

void Recorder::Finish(Job& job, const absl::Status& status) {
  Lanes dropped;
  Job* next = nullptr;
  {
    const std::lock_guard lock(mutex_);
    Lane& lane = *job.lane_;
    weight_ -= std::exchange(lane.weight, job.weight_);
    weight_ += lane.weight;
    lane.busy = !lane.waiting.empty();
    if (lane.busy) {
      next = lane.waiting.front();
      lane.waiting.pop_front();
    } else if (lane.match == nullptr) {
      Drop(lanes_by_id_.at(lane.id), dropped);
    }
    DropIdlest(dropped);
  }
  job.Done(status);
  if (next != nullptr) RunLater(*next);  // Only now, so that a match's jobs are done in order.
}

void Recorder::Drop(Lanes::iterator lane, Lanes& dropped) {
  weight_ -= lane->weight;
  lanes_by_id_.erase(lane->id);
  dropped.splice(dropped.end(), lanes_, lane);
}

void Recorder::DropIdlest(Lanes& dropped) {
  for (auto after = lanes_.end(); weight_ > capacity_ && after != lanes_.begin();) {
    if (const auto lane = std::prev(after); lane->busy) {
      after = lane;
    } else {
      Drop(lane, dropped);
    }
  }
}

}  // namespace scoresheet
