#include "services/log/sessions.h"

#include <optional>
#include <utility>
#include <vector>

#include "engine/core/arena.h"
#include "engine/core/status.h"
#include "services/log/append.h"
#include "services/log/import.h"

namespace scoresheet {
namespace {

// One append on its way through the recorder. Whoever makes it keeps it alive.
struct PendingAppend {
  Recorder::Job ToJob(std::shared_ptr<void> owner) {
    return {request.match(), [this](Draft& draft) { return Write(draft); },
            [this](const absl::Status& status) { Done(status); }, std::move(owner)};
  }

  absl::Status Write(Draft& draft) {
    if (const LiveMatch* live = draft.match()) {
      progress = Progress{live->record.events, live->record.turns};
    }
    return DraftAppend(draft, request, *result.mutable_stored());
  }

  void Done(const absl::Status& status) {
    if (status.ok()) return;
    attempts.RecordAppend(source, request, progress, status);
    *result.mutable_error() = ToError(status);
  }

  Attempts& attempts;
  AttemptSource source;
  const v1::AppendRequest& request;
  v1::AppendResult& result;
  std::optional<Progress> progress;
};

// The state that the jobs of one request share. When the last lets go of it, it replies.
template <typename Response>
struct Batch {
  // Live play passes through here an event at a time, so the results are allocated in bulk.
  Batch(AnyMessage request, int results, Reply reply)
      : request(std::move(request)),
        response(NewOnArena(Response::default_instance(), kResultBytes * results)),
        reply(std::move(reply)) {
    response->mutable_results()->Reserve(results);
  }
  ~Batch() { reply(std::move(response)); }

  static constexpr size_t kResultBytes = 320;

  const AnyMessage request;
  std::shared_ptr<Response> response;
  const Reply reply;
  std::vector<PendingAppend> appends;
};

// A strand keeps the appends to each match in the order sent.
class AppendSession final : public Session {
 public:
  AppendSession(LogContext& log, AttemptSource source)
      : log_(log), source_(source), strand_(log.services.writers.MakeStrand()) {}

  void Handle(AnyMessage request, Reply reply) override {
    std::optional<Reply> admitted = log_.services.admission.Admit(*request, std::move(reply));
    if (!admitted) return;
    strand_([&log = log_, source = source_, request = std::move(request),
             reply = *std::move(admitted)]() mutable {
      const auto& appends = As<v1::AppendStreamRequest>(*request).appends();
      const auto batch = std::make_shared<Batch<v1::AppendStreamResponse>>(
          std::move(request), appends.size(), std::move(reply));
      batch->appends.reserve(appends.size());
      std::vector<Recorder::Job> jobs;
      jobs.reserve(appends.size());
      for (const v1::AppendRequest& append : appends) {
        batch->appends.push_back({log.attempts, source, append, *batch->response->add_results()});
        jobs.push_back(batch->appends.back().ToJob(batch));
      }
      log.services.recorder.Submit(jobs);
    });
  }

 private:
  LogContext& log_;
  const AttemptSource source_;
  const std::function<void(Task)> strand_;
};

void RecordImports(LogContext& log, AttemptSource source,
                   const std::vector<ChunkJoiner::Whole>& matches, Reply reply) {
  const auto batch =
      std::make_shared<Batch<v1::ImportMatchesResponse>>(nullptr, matches.size(), std::move(reply));
  std::vector<Recorder::Job> jobs;
  for (const ChunkJoiner::Whole& whole : matches) {
    v1::ImportResult& result = *batch->response->add_results();
    if (!whole.ok()) {
      *result.mutable_error() = ToError(whole.status());
      continue;
    }
    const auto write = [&result, match = *whole](Draft& draft) -> absl::Status {
      ASSIGN_OR_RETURN(result, DraftImport(draft, *match));
      return absl::OkStatus();
    };
    const auto done = [&log, &result, source, match = *whole](const absl::Status& status) {
      if (status.ok()) return;
      log.attempts.RecordUpload(source, *match, status);
      result.Clear();
      *result.mutable_error() = ToError(status);
    };
    jobs.push_back({ImportedId(**whole, log.id_key), write, done, batch});
  }
  log.services.recorder.Submit(jobs);
}

// A strand stores the matches in the order sent, which is then the order of lists and exports.
class ImportSession final : public Session {
 public:
  ImportSession(LogContext& log, AttemptSource source)
      : log_(log),
        source_(source),
        strand_(log.services.writers.MakeStrand()),
        joiner_(log.chunk_bytes) {}

  void Handle(AnyMessage request, Reply reply) override {
    std::optional<Reply> admitted = log_.services.admission.Admit(*request, std::move(reply));
    if (!admitted) {
      refused_ = true;
      return;
    }
    // After a lost request, the chunks that follow could be joined to the wrong match.
    if (refused_) {
      return (*admitted)(Refuse(v1::REASON_OVERLOADED, "an earlier request was refused"));
    }

    std::vector<ChunkJoiner::Whole> matches;
    for (const v1::ImportedMatch& chunk : As<v1::ImportMatchesRequest>(*request).matches()) {
      if (auto whole = joiner_.Add({request, &chunk})) matches.push_back(*std::move(whole));
    }
    strand_([&log = log_, source = source_, matches = std::move(matches),
             reply = *std::move(admitted)]() mutable {
      RecordImports(log, source, matches, std::move(reply));
    });
  }

  absl::Status Close() override {
    if (!joiner_.mid_match()) return absl::OkStatus();
    return Invalid("the stream ended in the middle of a match, and none of that match is stored");
  }

 private:
  LogContext& log_;
  const AttemptSource source_;
  const std::function<void(Task)> strand_;
  ChunkJoiner joiner_;
  bool refused_ = false;
};

// Like a Batch, it replies when its job lets go of it.
struct SingleAppend {
  SingleAppend(Attempts& attempts, AttemptSource source, std::shared_ptr<v1::AppendRequest> append,
               Reply reply)
      : request(std::move(append)),
        reply(std::move(reply)),
        pending{attempts, source, *request, result} {}

  ~SingleAppend() {
    if (result.has_error()) {
      reply(FromError(result.error()));
    } else {
      reply(Box(std::move(*result.mutable_stored())));
    }
  }

  const std::shared_ptr<v1::AppendRequest> request;
  const Reply reply;
  v1::AppendResult result;
  PendingAppend pending;
};

}  // namespace

void Append(LogContext& log, const Caller& caller, std::shared_ptr<v1::AppendRequest> request,
            Reply reply) {
  auto append = std::make_shared<SingleAppend>(log.attempts, AttemptSource(caller),
                                               std::move(request), std::move(reply));
  log.services.writers.Post([&log, append = std::move(append)]() mutable {
    PendingAppend& pending = append->pending;
    log.services.recorder.Submit(pending.ToJob(std::move(append)));
  });
}

AnySession OpenAppendStream(LogContext& log, const Caller& caller) {
  return std::make_unique<AppendSession>(log, AttemptSource(caller));
}

AnySession OpenImport(LogContext& log, const Caller& caller) {
  return std::make_unique<ImportSession>(log, AttemptSource(caller));
}

}  // namespace scoresheet
