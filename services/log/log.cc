#include "services/log/log.h"

#include <vector>

#include "engine/core/status.h"
#include "services/base/secrets.h"
#include "services/log/append.h"
#include "services/log/append_batch.h"
#include "services/log/results.h"
#include "services/matches/dispute_counts.h"
#include "services/matches/write/record.h"

namespace scoresheet {
namespace {

absl::StatusOr<v1::ImportResult> DraftImportAndVoid(Draft& draft, const v1::ImportedMatch& match) {
  ASSIGN_OR_RETURN(v1::ImportResult result, DraftImport(draft, match));
  if (match.voided()) RETURN_IF_ERROR(DraftImportedVoid(draft));
  result.set_duplicate(draft.empty());
  return result;
}

}  // namespace

// A strand keeps the appends to each match in the order sent.
class Log::AppendSession : public TypedSession<v1::AppendStreamRequest, v1::AppendStreamResponse> {
 public:
  AppendSession(Log& log, AttemptSource who) : log_(log), who_(who), strand_(log.writers_) {}

  void Handle(std::shared_ptr<v1::AppendStreamRequest> request,
              Reply<std::shared_ptr<v1::AppendStreamResponse>> reply) override {
    auto admitted = log_.admission_.Admit(*request, std::move(reply));
    if (!admitted) return;
    strand_.Post([&log = log_, who = who_, request = std::move(request),
                  reply = *std::move(admitted)]() mutable {
      RecordAppends(log.recorder_, log.attempts_, who, std::move(request), std::move(reply));
    });
  }

 private:
  Log& log_;
  AttemptSource who_;
  Strand strand_;
};

// A strand stores the matches in the order sent, which is then the order of lists and exports.
class Log::ImportSession
    : public TypedSession<v1::ImportMatchesRequest, v1::ImportMatchesResponse> {
 public:
  ImportSession(Log& log, AttemptSource who)
      : log_(log), who_(who), strand_(log.writers_), joiner_(log.chunk_bytes_) {}

  void Handle(std::shared_ptr<v1::ImportMatchesRequest> request,
              Reply<std::shared_ptr<v1::ImportMatchesResponse>> reply) override {
    auto admitted = log_.admission_.Admit(*request, std::move(reply));
    if (!admitted) {
      refused_ = true;
      return;
    }
    // After a lost request, the chunks that follow could be joined to the wrong match.
    if (refused_)
      return (*admitted)(Refuse(v1::REASON_OVERLOADED, "an earlier request was refused"));

    std::vector<ChunkJoiner::Whole> matches;
    for (const v1::ImportedMatch& chunk : request->matches()) {
      if (auto whole = joiner_.Add({request, &chunk})) matches.push_back(*std::move(whole));
    }
    strand_.Post([&log = log_, who = who_, matches = std::move(matches),
                  reply = *std::move(admitted)]() mutable {
      log.RecordImports(who, matches, std::move(reply));
    });
  }

  absl::Status Close() override {
    if (!joiner_.mid_match()) return absl::OkStatus();
    return Invalid("the stream ended in the middle of a match, and none of that match is stored");
  }

 private:
  Log& log_;
  AttemptSource who_;
  Strand strand_;
  ChunkJoiner joiner_;
  bool refused_ = false;
};

void Log::Create(const Caller& /*caller*/, std::shared_ptr<v1::CreateMatchRequest> request,
                 Reply<v1::CreateMatchResponse> reply) {
  writers_.Post([this, request = std::move(request), reply = std::move(reply)]() mutable {
    const std::string& chosen = request->spec().match();
    const std::string id = chosen.empty() ? MatchIdFrom(SecureRandomBytes(32)) : chosen;
    Record(recorder_, id, request, DraftCreate, std::move(reply));
  });
}

void Log::Append(const Caller& caller, std::shared_ptr<v1::AppendRequest> request,
                 Reply<v1::AppendResponse> reply) {
  writers_.Post([this, who = AttemptSource(caller), request = std::move(request),
                 reply = std::move(reply)]() mutable {
    Record(recorder_, request->match(), request, DraftAppend, std::move(reply),
           std::bind_front(&Attempts::RecordAppend, &attempts_, who));
  });
}

void Log::RecordImports(AttemptSource who, std::span<const ChunkJoiner::Whole> matches,
                        Reply<std::shared_ptr<v1::ImportMatchesResponse>> reply) {
  const auto results =
      std::make_shared<Results<v1::ImportMatchesResponse>>(matches.size(), std::move(reply));
  const auto note_refusal = [this, who](const v1::ImportedMatch& upload, auto /*progress*/,
                                        const absl::Status& why) {
    attempts_.RecordUpload(who, upload, why);
  };
  std::vector<Recorder::Job*> jobs;
  for (size_t i = 0; i < matches.size(); ++i) {
    const auto settle = [results, i](absl::StatusOr<v1::ImportResult> result) {
      if (result.ok()) {
        (*results)[i] = *std::move(result);
      } else {
        *(*results)[i].mutable_error() = ToError(result.status());
      }
      results->Done();
    };
    if (const ChunkJoiner::Whole& match = matches[i]; match.ok()) {
      jobs.push_back(new CallJob(ImportedId(**match, id_key_), *match, DraftImportAndVoid, settle,
                                 note_refusal));
    } else {
      settle(match.status());
    }
  }
  recorder_.Submit(jobs);
  results->Done();
}

std::unique_ptr<TypedSession<v1::AppendStreamRequest, v1::AppendStreamResponse>>
Log::OpenAppendStream(const Caller& caller) {
  return std::make_unique<AppendSession>(*this, AttemptSource(caller));
}

std::unique_ptr<TypedSession<v1::ImportMatchesRequest, v1::ImportMatchesResponse>> Log::OpenImport(
    const Caller& caller) {
  return std::make_unique<ImportSession>(*this, AttemptSource(caller));
}

}  // namespace scoresheet
