#include "services/store/committer.h"

#include <string>
#include <utility>

#include "engine/core/status.h"
#include "services/base/metrics.h"
#include "services/store/block_codec.h"

namespace scoresheet {
namespace {

constexpr size_t kRowKeyBytes = 2048;  // PostgreSQL cannot index much more.

size_t RowBytes(const std::vector<Row>& rows) {
  size_t bytes = 0;
  for (const Row& row : rows) {
    bytes += sizeof(row) + row.key.size() + (row.value ? row.value->size() : 0);
  }
  return bytes;
}

absl::Status CheckAndEncode(Transaction& transaction) {
  for (const Row& row : transaction.writes) {
    RETURN_IF_ERROR(CheckLimit("a row's key", row.key.size(), kRowKeyBytes, "bytes"));
  }
  return transaction.match ? EncodeBlocks(*transaction.match) : absl::OkStatus();
}

std::vector<std::string> TakeWrittenIds(std::span<PendingCommit> group) {
  std::vector<std::string> ids;
  for (PendingCommit& pending : group) {
    std::optional<MatchWrite>& write = pending.transaction.match;
    if (write && pending.outcome.ok()) ids.push_back(std::move(write->id));
  }
  return ids;
}

// Recorded once for each group, so that the cost is not paid for each append.
class CommitMetrics {
 public:
  void Begin(size_t transactions, size_t bytes) {
    size_.Observe(static_cast<double>(transactions));
    bytes_.Observe(static_cast<double>(bytes));
    watch_ = {};
  }

  void End(std::span<const PendingCommit> group) {
    seconds_.Observe(watch_.seconds());
    double events = 0;
    for (const PendingCommit& pending : group)
      events += pending.outcome.ok() ? pending.new_events : 0;
    events_.Increment(events);
    if (absl::IsUnavailable(group.front().outcome)) failures_.Increment();
  }

 private:
  metrics::Stopwatch watch_;
  metrics::Histogram& size_ = metrics::HistogramOf(
      "commit_group_transactions", "Transactions that shared one sync.", {1, 4, 16, 64, 256, 1024});
  metrics::Histogram& bytes_ =
      metrics::HistogramOf("commit_queue_bytes", "How deep the write queue was when it was taken.",
                           {1 << 10, 1 << 14, 1 << 18, 1 << 22, 1 << 24, 1 << 25});
  metrics::Histogram& seconds_ = metrics::HistogramOf(
      "commit_seconds", "Time to write and sync one group.", metrics::BoundsInSeconds());
  metrics::Counter& events_ = metrics::CounterOf("events_total", "Events stored.");
  metrics::Counter& failures_ =
      metrics::CounterOf("commit_failures_total", "Groups that the disk or the database failed.");
};

}  // namespace

PendingCommit PendingCommit::From(Transaction transaction, Store::Done done) {
  EncodedBlocks encoded;
  if (transaction.match) encoded = std::move(transaction.match->encoded);
  PendingCommit pending{std::move(encoded), std::move(transaction), 0, std::move(done)};
  pending.bytes = sizeof(pending) + RowBytes(pending.transaction.conditions) +
                  RowBytes(pending.transaction.writes);
  if (!pending.transaction.match) return pending;

  const MatchWrite& write = *pending.transaction.match;
  pending.bytes += write.id.size() + (write.header ? write.header->size() : 0) +
                   (write.summary ? write.summary->size() : 0);
  for (const std::string& block : pending.blocks) pending.bytes += block.size();
  return pending;
}

Committer::Committer(size_t queue_bytes, WriteGroup write, WriteNotifier* notifier)
    : queue_limit_bytes_(queue_bytes),
      write_(std::move(write)),
      notifier_(notifier),
      thread_([this] { Run(); }) {}

Committer::~Committer() {
  {
    const MutexLock lock(mutex_);
    stopping_ = true;
  }
  queue_changed_.notify_one();
  thread_.join();
}

void Committer::Enqueue(Transaction transaction, Store::Done done) {
  if (absl::Status status = CheckAndEncode(transaction); !status.ok()) {
    return done(std::move(status));
  }
  PendingCommit pending = PendingCommit::From(std::move(transaction), std::move(done));

  MutexLock lock(mutex_);
  if (!queue_.empty() && queued_bytes_ + pending.bytes > queue_limit_bytes_) {
    lock.Unlock();
    return pending.done(Refuse(v1::REASON_OVERLOADED,
                               "the store's write queue of {} bytes is full; retry after a pause",
                               queue_limit_bytes_));
  }
  queued_bytes_ += pending.bytes;
  queue_.push_back(std::move(pending));
}

void Committer::Flush() {
  const MutexLock lock(mutex_);
  if (queue_.empty() || flushed_) return;
  flushed_ = true;
  queue_changed_.notify_one();
}

void Committer::Run() {
  CommitMetrics commit_metrics;
  for (std::vector<PendingCommit> group;; group.clear()) {
    size_t bytes = 0;
    {
      MutexLock lock(mutex_);
      while (!stopping_ && !flushed_) lock.Wait(queue_changed_);
      if (queue_.empty()) return;
      group.swap(queue_);
      flushed_ = false;
      bytes = std::exchange(queued_bytes_, 0);
    }
    commit_metrics.Begin(group.size(), bytes);
    if (const absl::Status status = write_(group); !status.ok()) {
      for (PendingCommit& pending : group) pending.outcome = status;
    }
    commit_metrics.End(group);
    for (const PendingCommit& pending : group) pending.done(pending.outcome);
    if (notifier_ != nullptr) notifier_->Notify(TakeWrittenIds(group));
  }
}

}  // namespace scoresheet
