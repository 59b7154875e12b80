#include "tools/client/importer.h"

#include <chrono>
#include <optional>
#include <utility>

#include "engine/core/limits.h"
#include "engine/core/status.h"

namespace scoresheet {
namespace {

constexpr size_t kFullRequestBytes = limits::kMiB;
// Small enough to stay in the cache, and to keep the reader, the rules and the disk all at work.
constexpr size_t kUsualRequestBytes = 128 * limits::kKiB;
constexpr size_t kWindowBytes = 8 * kUsualRequestBytes;
// The largest header or event that still fits when the request is all but full.
constexpr size_t kPieceBytes = limits::kRequestBytes - kFullRequestBytes - 64 * limits::kKiB;
// What an entry counts for beyond its size. A step may hold a file open, so few may wait.
constexpr size_t kMatchOverheadBytes = 256;
constexpr size_t kStepBytes = 16 * limits::kKiB;
// What a piece of a chunk counts for beyond its size, so that tiny ones stay within the item limit.
constexpr size_t kFramingBytes = 8;
// How long a request waits to be filled, so that a slow source still gets prompt results.
constexpr std::chrono::milliseconds kLinger(50);

// A piece too large for any request would end the call, and take the other matches with it.
std::optional<v1::Error> FindOversizePiece(const v1::ImportedMatch& match) {
  const absl::Status header = CheckLimit(
      "a match's header",
      match.spec().ByteSizeLong() + match.result().ByteSizeLong() + match.parent().ByteSizeLong(),
      kPieceBytes, "bytes");
  if (!header.ok()) return ToError(header);
  for (int i = 0; i < match.events_size(); ++i) {
    const v1::NewEvent& event = match.events(i);
    const size_t bytes = event.ByteSizeLong();
    if (bytes <= kPieceBytes) continue;
    const bool action = event.action().ByteSizeLong() > limits::kActionBytes;
    v1::Error error =
        ToError(action ? CheckLimit("an action", bytes, limits::kActionBytes, "bytes")
                       : CheckLimit("an event", bytes, limits::kProfileBytes, "bytes"));
    error.set_event_index(i);
    return error;
  }
  for (const v1::ViewReport& report : match.reports()) {
    const size_t bytes = report.ByteSizeLong();
    if (bytes > kPieceBytes)
      return ToError(CheckLimit("a report", bytes, limits::kStateBytes, "bytes"));
  }
  return std::nullopt;
}

// Fills requests, and writes each as it becomes full.
class RequestPacker {
 public:
  explicit RequestPacker(ImportCall& call) : call_(call) { Begin(); }

  void Add(const v1::ImportedMatch& match, size_t bytes) {
    const size_t items = match.events_size() + match.reports_size();
    if (bytes > kFullRequestBytes || items > limits::kRequestItems / 4) return AddInChunks(match);
    if (bytes_ >= kUsualRequestBytes) Write();
    // Borrowed, not copied: it outlives the write, which does not change it.
    request_->mutable_matches()->UnsafeArenaAddAllocated(const_cast<v1::ImportedMatch*>(&match));
    bytes_ += bytes;
  }

  // A failure needs no handling here: the reading side learns of it too.
  void Write() {
    call_.Write(*request_);
    Begin();
  }

 private:
  void Begin() {
    arena_.Reset();
    request_ = google::protobuf::Arena::CreateMessage<v1::ImportMatchesRequest>(&arena_);
    bytes_ = 0;
  }

  void AddInChunks(const v1::ImportedMatch& match) {
    if (bytes_ > 0) Write();
    v1::ImportedMatch* chunk = request_->add_matches();
    *chunk->mutable_spec() = match.spec();
    chunk->set_simulated(match.simulated());
    chunk->set_voided(match.voided());
    chunk->set_challenge(match.challenge());
    if (match.has_expect()) *chunk->mutable_expect() = match.expect();
    if (match.has_at()) *chunk->mutable_at() = match.at();
    if (match.has_parent()) *chunk->mutable_parent() = match.parent();
    bytes_ += match.spec().ByteSizeLong();
    const auto chunk_for = [&](const auto& piece) {
      if (bytes_ >= kFullRequestBytes) {
        chunk->set_continues(true);
        Write();
        chunk = request_->add_matches();
      }
      constexpr size_t kLeastBytes = 2 * kFullRequestBytes / limits::kRequestItems;
      bytes_ += std::max(piece.ByteSizeLong() + kFramingBytes, kLeastBytes);
      return chunk;
    };
    for (const v1::NewEvent& event : match.events()) *chunk_for(event)->add_events() = event;
    for (const v1::ViewReport& report : match.reports()) *chunk_for(report)->add_reports() = report;
    if (match.has_result()) *chunk->mutable_result() = match.result();
  }

  ImportCall& call_;
  google::protobuf::Arena arena_;
  v1::ImportMatchesRequest* request_ = nullptr;
  size_t bytes_ = 0;
};

}  // namespace

Importer::Importer(Client client, RetryOptions retry, std::function<void()> caught_up)
    : Importer([client = std::move(client)]() mutable { return client.OpenImport(); },
               std::move(retry), std::move(caught_up)) {}

Importer::Importer(OpenCall open, RetryOptions retry, std::function<void()> caught_up)
    : open_(std::move(open)),
      caught_up_(std::move(caught_up)),
      backoff_(std::move(retry)),
      sender_(&Importer::Run, this) {}

Importer::~Importer() {
  if (!sender_.joinable()) return;
  {
    const MutexLock lock(mutex_);
    cancelled_ = true;
    if (call_ != nullptr) call_->Cancel();
  }
  Finish().IgnoreError();
}

bool Importer::Add(std::shared_ptr<const v1::ImportedMatch> match, Done done) {
  const size_t bytes = match->ByteSizeLong();
  if (const auto error = bytes > kPieceBytes ? FindOversizePiece(*match) : std::nullopt) {
    v1::ImportResult refusal;
    *refusal.mutable_error() = *error;
    return Then([done = std::move(done), refusal] { done(refusal); });
  }
  return Queue({std::move(match), std::move(done), bytes + kMatchOverheadBytes});
}

bool Importer::Then(std::function<void()> step) {
  return Queue({nullptr, [step = std::move(step)](const auto&) { step(); }, kStepBytes});
}

bool Importer::Queue(Entry entry) {
  MutexLock lock(mutex_);
  while (!ended_ && unanswered_bytes_ >= kWindowBytes) lock.Wait(room_);
  if (ended_) return false;
  unsent_.push_back({.match = entry.match, .bytes = entry.bytes});
  unsent_bytes_ += entry.bytes;
  unanswered_bytes_ += entry.bytes;
  unanswered_.push_back(std::move(entry));
  if (unsent_bytes_ >= kUsualRequestBytes) sendable_.notify_one();
  return true;
}

absl::Status Importer::Finish() {
  {
    const MutexLock lock(mutex_);
    closing_ = true;
  }
  sendable_.notify_one();
  sender_.join();
  return outcome_;
}

void Importer::Run() {
  for (;;) {
    outcome_ = RunCall();
    // A server that never answered is more likely a wrong address than an outage.
    server_seen_ |= ReasonOf(outcome_) != v1::REASON_UNSPECIFIED;
    const auto pause = server_seen_ ? backoff_.After(outcome_) : std::nullopt;
    const auto deadline =
        std::chrono::steady_clock::now() + pause.value_or(std::chrono::milliseconds(0));
    MutexLock lock(mutex_);
    while (pause && !cancelled_ && lock.WaitUntil(sendable_, deadline)) continue;
    if (!pause || cancelled_) {
      ended_ = true;
      room_.notify_one();
      return;
    }
    unsent_.clear();
    for (const Entry& entry : unanswered_) {
      unsent_.push_back({.match = entry.match, .bytes = entry.bytes});
    }
    unsent_bytes_ = unanswered_bytes_;
  }
}

absl::Status Importer::RunCall() {
  const std::unique_ptr<ImportCall> call = open_();
  MutexLock lock(mutex_);
  call_ = call.get();
  if (cancelled_) call->Cancel();
  lock.Unlock();

  absl::Status status;
  std::thread receiver([&] {
    status = ReceiveAll(*call);
    const MutexLock ending(mutex_);
    call_ = nullptr;
    sendable_.notify_one();
  });
  SendAll(*call);
  receiver.join();
  status.Update(call->Finish());

  lock.Lock();
  if (cancelled_) return absl::CancelledError("the import was cancelled");
  if (!status.ok() || (closing_ && unanswered_.empty())) return status;
  return absl::InternalError("the server ended the import without answering for every match");
}

void Importer::SendAll(ImportCall& call) {
  RequestPacker packer(call);
  for (bool last = false; !last;) {
    const auto deadline = std::chrono::steady_clock::now() + kLinger;
    MutexLock lock(mutex_);
    while (!closing_ && call_ != nullptr && unsent_bytes_ < kUsualRequestBytes) {
      if (!lock.WaitUntil(sendable_, deadline)) break;
    }
    if (call_ == nullptr) break;
    const std::vector<Entry> entries = std::exchange(unsent_, {});
    unsent_bytes_ = 0;
    last = closing_;
    lock.Unlock();

    for (const Entry& entry : entries) {
      if (entry.match) packer.Add(*entry.match, entry.bytes);
    }
    // Steps alone make an empty request, whose response gives them their turn.
    if (!entries.empty()) packer.Write();
  }
  call.WritesDone();
}

absl::Status Importer::ReceiveAll(ImportCall& call) {
  const auto run_steps = [&] {
    while (CompleteOldest(nullptr)) continue;
  };
  absl::Status failure;
  for (v1::ImportMatchesResponse response; call.Read(response);) {
    server_seen_ = true;
    run_steps();
    for (const v1::ImportResult& result : response.results()) {
      if (failure.ok() && result.has_error() && IsTransient(FromError(result.error()))) {
        failure = FromError(result.error());
        call.Cancel();
      }
      if (!failure.ok()) break;  // Results keep their order, so the rest are sent again too.
      backoff_.Reset();
      CompleteOldest(&result);
      run_steps();
    }
    room_.notify_one();
    if (caught_up_) caught_up_();
  }
  return failure;
}

bool Importer::CompleteOldest(const v1::ImportResult* result) {
  MutexLock lock(mutex_);
  if (unanswered_.empty() || (unanswered_.front().match && result == nullptr)) return false;
  const Entry entry = std::move(unanswered_.front());
  unanswered_.pop_front();
  unanswered_bytes_ -= entry.bytes;
  lock.Unlock();
  entry.done(result != nullptr ? *result : v1::ImportResult::default_instance());
  return true;
}

}  // namespace scoresheet
