#include "services/log/sessions.h"

#include <optional>
#include <stop_token>
#include <utility>
#include <vector>

#include "engine/core/arena.h"
#include "engine/core/status.h"
#include "services/base/roles.h"
#include "services/log/append.h"
#include "services/log/import.h"
#include "services/log/pgn_id.h"

namespace scoresheet {
namespace {

// Null for a caller whose token is good for every game, so that its appends copy nothing.
std::shared_ptr<const Caller> IfConfined(const Caller& caller) {
  return caller.confined_to_games() ? std::make_shared<const Caller>(caller) : nullptr;
}

// One append on its way through the recorder. Whoever makes it keeps it alive.
struct PendingAppend {
  Recorder::Job ToJob(const std::stop_token& caller, std::shared_ptr<void> owner) {
    constexpr int kLargeScriptBatch = 8;
    Recorder::Job job{.match = request.match(),
                      .write = [this](Draft& draft) { return Write(draft); },
                      .done = [this](const absl::Status& status) { Done(status); },
                      .state = std::move(owner),
                      .executor = Executor::Current()};
    if (request.events_size() > kLargeScriptBatch) job.large_batch = caller;
    return job;
  }

  absl::Status Write(Draft& draft) {
    if (const LiveMatch* live = draft.match()) {
      if (confined) {
        RETURN_IF_ERROR(CheckCoversMatch(*confined, draft.id(), live->record.header.game()));
      }
      progress = Progress{live->record.events, live->record.turns};
    }
    return DraftAppend(draft, request, *result.mutable_stored());
  }

  void Done(const absl::Status& status) {
    if (status.ok()) return;
    // A token for other games may not add to the match's attempts either.
    if (progress || !confined) attempts.RecordAppend(source, request, progress, status);
    *result.mutable_error() = ToError(status);
  }

  Attempts& attempts;
  AttemptSource source;
  const v1::AppendRequest& request;
  v1::AppendResult& result;
  std::shared_ptr<const Caller> confined;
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
  ~Batch() {
    // Whatever they say, the errors must fit the 4 MiB that a gRPC client accepts by default.
    for (auto& result : *response->mutable_results()) {
      if (!result.has_error()) continue;
      const size_t room = 2 * limits::kMiB / response->results_size();
      result.mutable_error()->set_message(Truncate(result.error().message(), room));
    }
    reply(std::move(response));
  }

  static constexpr size_t kResultBytes = 320;

  const AnyMessage request;
  std::shared_ptr<Response> response;
  const Reply reply;
  std::vector<PendingAppend> appends;
};

size_t EventsIn(const v1::AppendStreamRequest& request) {
  size_t events = 0;
  for (const v1::AppendRequest& append : request.appends()) events += append.events_size();
  return events;
}

// Play finishes once it is accepted. Only a large batch stops when its caller leaves.
Requester WriterOf(const LogContext& log, const Executor& executor, const Requester& requester) {
  return &executor == &log.services.workloads.play.threads ? requester.Uncancellable() : requester;
}

// A strand keeps the appends to each match in the order sent.
class AppendSession final : public Session {
 public:
  AppendSession(LogContext& log, const Caller& caller)
      : log_(log), source_(caller), confined_(IfConfined(caller)), requester_(caller.requester) {}

  void Handle(AnyMessage request, Reply reply) override {
    Workloads& workloads = log_.services.workloads;
    const auto ticket = workloads.play.memory.Admit(requester_.tenant, *request);
    if (!ticket.ok()) return reply(ticket.status());
    Executor& executor = workloads.ForWriting(EventsIn(As<v1::AppendStreamRequest>(*request)));
    strand_.Post(
        executor, WriterOf(log_, executor, requester_),
        [&log = log_, source = source_, confined = confined_, caller = requester_.stop,
         request = std::move(request), reply = Holding(*ticket, std::move(reply))]() mutable {
          const auto& appends = As<v1::AppendStreamRequest>(*request).appends();
          const auto batch = std::make_shared<Batch<v1::AppendStreamResponse>>(
              std::move(request), appends.size(), std::move(reply));
          batch->appends.reserve(appends.size());
          std::vector<Recorder::Job> jobs;
          jobs.reserve(appends.size());
          for (const v1::AppendRequest& append : appends) {
            batch->appends.push_back(
                {log.attempts, source, append, *batch->response->add_results(), confined});
            jobs.push_back(batch->appends.back().ToJob(caller, batch));
          }
          log.services.recorder.Submit(jobs);
        });
  }

 private:
  LogContext& log_;
  const AttemptSource source_;
  const std::shared_ptr<const Caller> confined_;
  const Requester requester_;
  Strand strand_;
};

// Without a match or a write, which depend on whether the upload is a run.
Recorder::Job JobOfUpload(LogContext& log, const Caller& caller,
                          std::shared_ptr<const Upload> upload, v1::ImportResult& result) {
  const auto done = [&log, &caller, &result,
                     upload = std::move(upload)](const absl::Status& status) {
    if (status.ok()) return;
    log.attempts.RecordUpload(caller, *upload, result.turns(), status);
    result.Clear();
    *result.mutable_error() = ToError(status);
  };
  return {.done = done, .executor = Executor::Current()};
}

void RecordRun(LogContext& log, const Caller& caller, const Upload& upload, Recorder::Job job,
               v1::ImportResult& result) {
  const int64_t now_ms = log.services.now_ms();
  auto run = UploadedRun::Check(log.services.repository, caller, upload, now_ms);
  if (!run.ok()) return job.done(run.status());
  const std::string player = run->player();
  job.match = RunId(run->upload, *run->rules, log.id_key);
  job.write = [&result, run = *std::move(run), order = log.runs.NextOrder(now_ms)](Draft& draft) {
    return DraftRun(draft, run, order, result);
  };
  log.runs.Submit(player, std::move(job));
}

bool IsRun(const Caller& caller, const Upload& upload) {
  return caller.role == Role::kPlayer || !upload.match().challenge().empty();
}

absl::StatusOr<std::string> IdOf(const LogContext& log, const Upload& upload) {
  const v1::MatchSpec& spec = upload.match().spec();
  if (!spec.from_pgn() || !spec.match().empty()) return ImportedId(upload, log.id_key);
  return PgnGameId(log.services.repository.store(), upload, log.id_key);
}

void RecordImports(LogContext& log, const std::shared_ptr<const Caller>& caller,
                   const std::vector<ChunkJoiner::Whole>& matches, Reply reply) {
  // The reply keeps the caller alive for the jobs.
  const auto batch = std::make_shared<Batch<v1::ImportMatchesResponse>>(
      nullptr, matches.size(),
      [caller, reply = std::move(reply)](absl::StatusOr<AnyMessage> answer) {
        reply(std::move(answer));
      });
  std::vector<absl::StatusOr<std::string>> ids(matches.size());
  ParallelFor(matches.size(), [&](size_t i) {
    if (matches[i].ok() && !IsRun(*caller, **matches[i])) ids[i] = IdOf(log, **matches[i]);
  });
  std::vector<Recorder::Job> jobs;
  for (size_t i = 0; i < matches.size(); ++i) {
    const ChunkJoiner::Whole& whole = matches[i];
    v1::ImportResult& result = *batch->response->add_results();
    if (!whole.ok()) {
      *result.mutable_error() = ToError(whole.status());
      continue;
    }
    Recorder::Job job = JobOfUpload(log, *caller, *whole, result);
    job.state = batch;
    if (IsRun(*caller, **whole)) {
      RecordRun(log, *caller, **whole, std::move(job), result);
      continue;
    }
    if (!ids[i].ok()) {
      job.done(ids[i].status());
      continue;
    }
    job.match = *std::move(ids[i]);
    job.write = [&result, role = caller->role, match = *whole](Draft& draft) {
      return DraftImport(draft, *match, role, result);
    };
    jobs.push_back(std::move(job));
  }
  log.services.recorder.SubmitInParallel(jobs);
}

// A strand stores the matches in the order sent, which is then the order of lists and exports.
class ImportSession final : public Session {
 public:
  ImportSession(LogContext& log, const Caller& caller)
      : log_(log), caller_(std::make_shared<Caller>(caller)), joiner_(log.chunk_bytes) {}

  void Handle(AnyMessage request, Reply reply) override {
    Workload& jobs = log_.services.workloads.jobs;
    const auto ticket = jobs.memory.Admit(caller_->requester.tenant, *request);
    // After a lost request, the chunks that follow could be joined to the wrong match.
    refusal_.Update(ticket.status());
    if (!refusal_.ok()) return reply(refusal_);

    std::vector<ChunkJoiner::Whole> matches;
    for (v1::ImportedMatch& chunk : *Unbox<v1::ImportMatchesRequest>(request)->mutable_matches()) {
      if (auto whole = joiner_.Add({request, &chunk})) matches.push_back(*std::move(whole));
    }
    strand_.Post(jobs.threads, caller_->requester,
                 [&log = log_, caller = caller_, matches = std::move(matches),
                  reply = Holding(*ticket, std::move(reply))]() mutable {
                   RecordImports(log, caller, matches, std::move(reply));
                 });
  }

  absl::Status Close() override {
    if (!joiner_.mid_match()) return absl::OkStatus();
    return Invalid("the stream ended in the middle of a match, and none of that match is stored");
  }

 private:
  LogContext& log_;
  const std::shared_ptr<const Caller> caller_;
  Strand strand_;
  ChunkJoiner joiner_;
  absl::Status refusal_;
};

// Like a Batch, it replies when its job lets go of it.
struct SingleAppend {
  SingleAppend(Attempts& attempts, const Caller& caller, std::shared_ptr<v1::AppendRequest> append,
               Reply reply)
      : request(std::move(append)),
        reply(std::move(reply)),
        pending{attempts, AttemptSource(caller), *request, result, IfConfined(caller)} {}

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
  Executor& executor = log.services.workloads.ForWriting(request->events_size());
  auto append =
      std::make_shared<SingleAppend>(log.attempts, caller, std::move(request), std::move(reply));
  executor.Post(WriterOf(log, executor, caller.requester),
                [&log, stop = caller.requester.stop, append = std::move(append)]() mutable {
                  PendingAppend& pending = append->pending;
                  log.services.recorder.Submit(pending.ToJob(stop, std::move(append)));
                });
}

AnySession OpenAppendStream(LogContext& log, const Caller& caller) {
  return std::make_unique<AppendSession>(log, caller);
}

AnySession OpenImport(LogContext& log, const Caller& caller) {
  return std::make_unique<ImportSession>(log, caller);
}

}  // namespace scoresheet
