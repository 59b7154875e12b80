// Logs live matches: it numbers events, batches them across matches, and retries through outages,
// so that each event is stored exactly once. docs/reference/cpp-client.md shows it in use.

#pragma once

#include <memory>
#include <optional>
#include <string>

#include "tools/client/append_pipe.h"
#include "tools/client/client.h"
#include "tools/client/events.h"
#include "tools/client/retry.h"

namespace scoresheet {

struct WriterOptions {
  RetryOptions retry;
  size_t buffer_bytes = size_t{16} << 20;  // Of unanswered events. Past it, `Send` waits.
};

// A queue of events in one match, each of which may depend on those before it. Copies share the
// queue. It is thread-safe, but players who act independently should each have their own, from
// Writer::Resume, or one's refusal stops the other's events too.
class MatchWriter {
 public:
  const std::string& id() const { return entry_->queue.match(); }

  // Logs an event, and waits until it is on disk or refused. A refusal needs no `Continue`.
  // With `expected_events`, it is refused unless the match has that many events before it.
  absl::StatusOr<v1::Receipt> Append(v1::NewEvent event,
                                     std::optional<uint32_t> expected_events = std::nullopt);

  // Queues an event. If this succeeds, `on_answer` is called once, in the order of sending, on the
  // writer's thread. It may call `Send` and `Continue`, and must not wait for an answer.
  //
  // A refusal stops the queue: the events behind it are answered ABORTED, none of them is stored,
  // and `Send` returns the refusal until `Continue` is called.
  absl::Status Send(v1::NewEvent event, OnAnswer on_answer = nullptr,
                    std::optional<uint32_t> expected_events = std::nullopt);

  // Waits for every answer. Returns what stopped the queue, if anything has.
  absl::Status Flush() { return pipe_->Flush(*entry_); }

  // Takes events again after a refusal. It does nothing once the writer has given up on an event,
  // which may or may not be stored: then only Writer::Resume can tell where the match stands.
  void Continue() { pipe_->Continue(*entry_); }

 private:
  friend class Writer;
  MatchWriter(std::shared_ptr<AppendPipe> pipe, SendQueue queue);

  std::shared_ptr<AppendPipe> pipe_;
  AppendPipe::EntryPtr entry_;
};

// Thread-safe. One is enough for a process, and it keeps nothing for a match that is idle.
class Writer {
 public:
  explicit Writer(Client client, WriterOptions options = {});
  Writer(const Writer&) = delete;
  Writer& operator=(const Writer&) = delete;

  // Events that are still unanswered are answered CANCELLED. Call `Flush` first to wait for them.
  ~Writer() { pipe_->Close(); }

  // Starts a match, under a random id if `spec` has none. If it exists with this spec, resumes it.
  absl::StatusOr<MatchWriter> Create(v1::MatchSpec spec);

  // Resumes a match from the server's current state, which it puts in `state`. That
  // holds every secret that the token may see.
  absl::StatusOr<MatchWriter> Resume(const std::string& match,
                                     v1::GetStateResponse* state = nullptr);

  // Waits until no event is unanswered, those that callbacks send included.
  void Flush() { pipe_->FlushAll(); }

 private:
  Client client_;
  const RetryOptions retry_;
  const std::shared_ptr<AppendPipe> pipe_;
};

}  // namespace scoresheet
