#include "tools/client/append_pipe.h"

#include <utility>

#include "engine/core/limits.h"
#include "engine/core/status.h"

namespace scoresheet {
namespace {

// Requests of a middling size let the client, the rules and the disk all work at once.
constexpr size_t kAppendsPerRequest = 256;
constexpr size_t kFullStreamRequestBytes = limits::kMiB;
constexpr size_t kRequestsInFlight = 8;
constexpr size_t kArenaBlockBytes = 256 * limits::kKiB;  // Holds a usual request or response.
// The largest event that still fits when the request is all but full.
constexpr size_t kLargestEventBytes = 2 * limits::kMiB;
// What a waiting event counts for beyond its encoded size.
constexpr size_t kEventOverheadBytes = 256;

thread_local const AppendPipe* delivering_pipe = nullptr;

// An event that the server could not even parse would end the call for every match.
absl::Status CheckSendable(const v1::NewEvent& event, size_t bytes) {
  RETURN_IF_ERROR(CheckLimit("an event", bytes, kLargestEventBytes, "bytes"));
  if (IsUtf8(event.action().json()) && IsUtf8(event.propose().profile().json()) &&
      IsUtf8(event.client_hash()) && IsUtf8(event.client_view())) {
    return absl::OkStatus();
  }
  return Invalid("an event holds text that is not UTF-8");
}

absl::Status WriterClosed() {
  return absl::CancelledError("the writer was closed, so the event may or may not be stored");
}

}  // namespace

AppendPipe::AppendPipe(OpenCall open, RetryOptions retry, size_t buffer_bytes)
    : open_(std::move(open)),
      buffer_bytes_(buffer_bytes),
      backoff_(std::move(retry)),
      writer_(&AppendPipe::Run, this) {}

bool AppendPipe::InCallback() const { return delivering_pipe == this; }

absl::Status AppendPipe::Send(const EntryPtr& entry, SendQueue::Pending pending) {
  const size_t bytes = pending.event.ByteSizeLong();
  const absl::Status sendable = CheckSendable(pending.event, bytes);
  pending.bytes = bytes + kEventOverheadBytes;

  Lock lock(mutex_);
  if (!InCallback()) {
    delivered_.wait(lock, [&] { return unanswered_ == 0 || pending_bytes_ < buffer_bytes_; });
  }
  entry->queue.Stop(closed_ ? absl::CancelledError("the writer is closed") : sendable);
  RETURN_IF_ERROR(entry->queue.stopped());
  pending_bytes_ += pending.bytes;
  ++unanswered_;
  ++entry->unanswered;
  entry->queue.Add(std::move(pending));
  if (std::exchange(entry->busy, true)) return absl::OkStatus();
  ready_.push_back(entry);
  lock.unlock();
  // What a run of callbacks sends leaves together, when the run is over.
  if (!InCallback()) writable_.notify_one();
  return absl::OkStatus();
}

absl::Status AppendPipe::Flush(const Entry& entry) {
  if (InCallback()) return absl::FailedPreconditionError("a callback cannot wait for answers");
  Lock lock(mutex_);
  delivered_.wait(lock, [&] { return entry.unanswered == 0; });
  return entry.queue.stopped();
}

void AppendPipe::Continue(Entry& entry) {
  const Lock lock(mutex_);
  entry.queue.Continue();
}

void AppendPipe::FlushAll() {
  Lock lock(mutex_);
  delivered_.wait(lock, [&] { return unanswered_ == 0 || InCallback(); });
}

void AppendPipe::Close() {
  Lock lock(mutex_);
  if (std::exchange(closed_, true)) return;
  if (call_) call_->Cancel();
  lock.unlock();
  writable_.notify_one();
  writer_.join();
}

void AppendPipe::Run() {
  Lock lock(mutex_);
  for (;;) {
    writable_.wait(lock, [&] { return closed_ || !ready_.empty(); });
    if (closed_) return AbandonAll(WriterClosed(), lock);
    const absl::Status failure = RunCall(lock);
    if (closed_ || ready_.empty()) continue;

    lock.unlock();  // It may call the user. No reader runs, so `backoff_` is this thread's.
    const auto pause = backoff_.After(failure);
    lock.lock();
    if (pause) {
      writable_.wait_for(lock, *pause, [&] { return closed_; });
    } else {
      backoff_.Reset();
      AbandonAll(failure, lock);
    }
  }
}

absl::Status AppendPipe::RunCall(Lock& lock) {
  lock.unlock();  // Opening waits for a connection.
  std::unique_ptr<AppendCall> call = open_();
  lock.lock();
  call_ = std::move(call);
  if (closed_) call_->Cancel();
  call_ended_ = false;
  std::thread reader(&AppendPipe::ReadAll, this);
  WriteAll(lock);

  lock.unlock();
  call_->WritesDone();
  reader.join();
  absl::Status failure = call_->Finish();
  lock.lock();
  call_.reset();
  for (; !in_flight_.empty(); in_flight_.pop_back()) {
    for (const EntryPtr& entry : in_flight_.back()) entry->queue.Recall();
    ready_.insert(ready_.begin(), in_flight_.back().begin(), in_flight_.back().end());
  }
  if (!call_error_.ok()) return std::exchange(call_error_, absl::OkStatus());
  return failure.ok() ? absl::UnavailableError("the server ended the call") : failure;
}

void AppendPipe::WriteAll(Lock& lock) {
  const auto over = [&] { return closed_ || call_ended_ || !call_error_.ok(); };
  std::vector<char> block(kArenaBlockBytes);
  google::protobuf::Arena arena(block.data(), block.size());
  for (;;) {
    writable_.wait(
        lock, [&] { return over() || (!ready_.empty() && in_flight_.size() < kRequestsInFlight); });
    if (over()) return;

    auto* request = google::protobuf::Arena::CreateMessage<v1::AppendStreamRequest>(&arena);
    Batch& batch = in_flight_.emplace_back();
    for (size_t bytes = 0;
         !ready_.empty() && batch.size() < kAppendsPerRequest && bytes < kFullStreamRequestBytes;
         ready_.pop_front()) {
      bytes += ready_.front()->queue.Dispatch(*request->add_appends());
      batch.push_back(std::move(ready_.front()));
    }
    lock.unlock();
    const bool written = call_->Write(*request);
    arena.Reset();
    lock.lock();
    if (!written) return;
  }
}

void AppendPipe::ReadAll() {
  std::vector<char> block(kArenaBlockBytes);
  for (google::protobuf::Arena arena(block.data(), block.size());; arena.Reset()) {
    auto& response = *google::protobuf::Arena::CreateMessage<v1::AppendStreamResponse>(&arena);
    if (!call_->Read(response)) break;
    Lock lock(mutex_);
    if (in_flight_.empty() || std::ssize(in_flight_.front()) != response.results_size()) {
      call_error_ = absl::InternalError("the server's response does not match the request");
      call_->Cancel();
      break;
    }
    Settle(response, lock);
    lock.unlock();
    writable_.notify_one();
  }
  const Lock lock(mutex_);
  call_ended_ = true;
  writable_.notify_one();
}

void AppendPipe::Settle(const v1::AppendStreamResponse& response, Lock& lock) {
  auto result = response.results().begin();
  for (EntryPtr& entry : in_flight_.front()) {
    if (result->has_stored()) {
      entry->queue.Stored(result->stored().receipt(), answers_);
    } else if (const absl::Status failure = FromError(result->error()); IsTransient(failure)) {
      entry->queue.Recall();
      call_error_.Update(failure);
    } else {
      entry->queue.Refused(result->error(), answers_);
    }
    ++result;
    answered_.resize(answers_.size(), entry);
    entry->busy = !entry->queue.empty();
    if (entry->busy) ready_.push_back(std::move(entry));
  }
  in_flight_.pop_front();
  if (!answers_.empty()) backoff_.Reset();
  Deliver(lock);
}

void AppendPipe::AbandonAll(const absl::Status& failure, Lock& lock) {
  for (const EntryPtr& entry : std::exchange(ready_, {})) {
    entry->queue.Abandon(failure, answers_);
    entry->busy = false;
    answered_.resize(answers_.size(), entry);
  }
  Deliver(lock);
}

void AppendPipe::Deliver(Lock& lock) {
  lock.unlock();  // Only one thread at a time has answers to deliver.
  delivering_pipe = this;
  size_t bytes = 0;
  absl::StatusOr<v1::Receipt> stored = v1::Receipt();  // One, whose memory serves them all.
  for (const SendQueue::Answer& answer : answers_) {
    bytes += answer.bytes;
    if (!answer.on_answer) continue;
    if (answer.receipt != nullptr) *stored = *answer.receipt;
    answer.receipt != nullptr ? answer.on_answer(stored) : answer.on_answer(answer.failure);
  }
  answers_.clear();
  delivering_pipe = nullptr;
  lock.lock();

  pending_bytes_ -= bytes;
  unanswered_ -= answered_.size();
  for (const EntryPtr& entry : answered_) --entry->unanswered;
  answered_.clear();
  delivered_.notify_all();
}

}  // namespace scoresheet
