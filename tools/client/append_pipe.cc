#include "tools/client/append_pipe.h"

#include <chrono>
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
      IsUtf8(event.timer().name()) && IsUtf8(event.client_hash()) && IsUtf8(event.client_view())) {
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

  MutexLock lock(mutex_);
  while (!InCallback() && unanswered_ > 0 && pending_bytes_ >= buffer_bytes_) lock.Wait(delivered_);
  entry->queue.Stop(closed_ ? absl::CancelledError("the writer is closed") : sendable);
  RETURN_IF_ERROR(entry->queue.stopped());
  pending_bytes_ += pending.bytes;
  ++unanswered_;
  ++entry->unanswered;
  entry->queue.Add(std::move(pending));
  if (std::exchange(entry->busy, true)) return absl::OkStatus();
  ready_.push_back(entry);
  lock.Unlock();
  // What a run of callbacks sends is batched, and leaves when the run is over.
  if (!InCallback()) writable_.notify_one();
  return absl::OkStatus();
}

absl::Status AppendPipe::Flush(const Entry& entry) {
  if (InCallback()) return absl::FailedPreconditionError("a callback cannot wait for answers");
  MutexLock lock(mutex_);
  while (entry.unanswered > 0) lock.Wait(delivered_);
  return entry.queue.stopped();
}

void AppendPipe::Continue(Entry& entry) {
  const MutexLock lock(mutex_);
  entry.queue.Continue();
}

void AppendPipe::FlushAll() {
  MutexLock lock(mutex_);
  while (unanswered_ > 0 && !InCallback()) lock.Wait(delivered_);
}

void AppendPipe::Close() {
  MutexLock lock(mutex_);
  if (std::exchange(closed_, true)) return;
  if (call_ != nullptr) call_->Cancel();
  lock.Unlock();
  writable_.notify_one();
  writer_.join();
}

void AppendPipe::Run() {
  for (;;) {
    MutexLock lock(mutex_);
    while (!closed_ && ready_.empty()) lock.Wait(writable_);
    if (closed_) break;
    lock.Unlock();
    const absl::Status failure = RunCall();
    if (failure.ok()) continue;

    if (const auto pause = backoff_.After(failure)) {
      const auto deadline = std::chrono::steady_clock::now() + *pause;
      MutexLock pausing(mutex_);
      while (!closed_ && pausing.WaitUntil(writable_, deadline)) continue;
    } else {
      backoff_.Reset();
      AbandonAll(failure);
    }
  }
  AbandonAll(WriterClosed());
}

absl::Status AppendPipe::RunCall() {
  const std::unique_ptr<AppendCall> call = open_();
  MutexLock lock(mutex_);
  call_ = call.get();
  if (closed_) call->Cancel();
  call_ended_ = false;
  lock.Unlock();

  std::thread reader([&] { ReadAll(*call); });
  WriteAll(*call);
  call->WritesDone();
  reader.join();
  absl::Status failure = call->Finish();

  lock.Lock();
  call_ = nullptr;
  for (; !in_flight_.empty(); in_flight_.pop_back()) {
    for (const EntryPtr& entry : in_flight_.back()) entry->queue.Recall();
    ready_.insert(ready_.begin(), in_flight_.back().begin(), in_flight_.back().end());
  }
  if (!call_error_.ok()) failure = std::exchange(call_error_, absl::OkStatus());
  if (closed_ || ready_.empty()) return absl::OkStatus();
  return failure.ok() ? absl::UnavailableError("the server ended the call") : failure;
}

void AppendPipe::WriteAll(AppendCall& call) {
  std::vector<char> block(kArenaBlockBytes);
  google::protobuf::Arena arena(block.data(), block.size());
  MutexLock lock(mutex_);
  while (!closed_ && !call_ended_ && call_error_.ok()) {
    if (ready_.empty() || in_flight_.size() >= kRequestsInFlight) {
      lock.Wait(writable_);
      continue;
    }
    auto* request = google::protobuf::Arena::CreateMessage<v1::AppendStreamRequest>(&arena);
    Batch& batch = in_flight_.emplace_back();
    for (size_t bytes = 0;
         !ready_.empty() && batch.size() < kAppendsPerRequest && bytes < kFullStreamRequestBytes;
         ready_.pop_front()) {
      bytes += ready_.front()->queue.Dispatch(*request->add_appends());
      batch.push_back(std::move(ready_.front()));
    }
    lock.Unlock();
    if (!call.Write(*request)) return;
    arena.Reset();
    lock.Lock();
  }
}

void AppendPipe::ReadAll(AppendCall& call) {
  std::vector<char> block(kArenaBlockBytes);
  for (google::protobuf::Arena arena(block.data(), block.size());; arena.Reset()) {
    auto& response = *google::protobuf::Arena::CreateMessage<v1::AppendStreamResponse>(&arena);
    if (!call.Read(response)) break;
    MutexLock lock(mutex_);
    if (in_flight_.empty() || std::ssize(in_flight_.front()) != response.results_size()) {
      call_error_ = absl::InternalError("the server's response does not match the request");
      call.Cancel();
      break;
    }
    HandleResponse(response);
    lock.Unlock();
    Deliver();
    writable_.notify_one();
  }
  const MutexLock lock(mutex_);
  call_ended_ = true;
  writable_.notify_one();
}

void AppendPipe::HandleResponse(const v1::AppendStreamResponse& response) {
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
}

void AppendPipe::AbandonAll(const absl::Status& failure) {
  MutexLock lock(mutex_);
  for (const EntryPtr& entry : std::exchange(ready_, {})) {
    entry->queue.Abandon(failure, answers_);
    entry->busy = false;
    answered_.resize(answers_.size(), entry);
  }
  lock.Unlock();
  Deliver();
}

void AppendPipe::Deliver() {
  delivering_pipe = this;
  size_t bytes = 0;
  absl::StatusOr<v1::Receipt> stored = v1::Receipt();  // One, whose memory serves them all.
  for (const SendQueue::Answer& answer : answers_) {
    bytes += answer.bytes;
    if (!answer.on_answer) continue;
    if (answer.receipt == nullptr) {
      answer.on_answer(answer.failure);
    } else {
      *stored = *answer.receipt;
      answer.on_answer(stored);
    }
  }
  answers_.clear();
  delivering_pipe = nullptr;

  const MutexLock lock(mutex_);
  pending_bytes_ -= bytes;
  unanswered_ -= answered_.size();
  for (const EntryPtr& entry : answered_) --entry->unanswered;
  answered_.clear();
  delivered_.notify_all();
}

}  // namespace scoresheet
