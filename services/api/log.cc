#include "services/api/log.h"

#include <vector>

#include "services/api/record.h"
#include "services/api/results.h"
#include "services/base/secrets.h"
#include "services/matches/append.h"
#include "services/matches/import.h"

namespace scoresheet {

// A strand keeps the appends to each match in the order sent.
class Log::AppendSession : public Session<v1::AppendStreamRequest, v1::AppendStreamResponse> {
 public:
  AppendSession(Log& log, Attempter who) : log_(log), who_(who), strand_(log.writers_) {}

  void Handle(v1::AppendStreamRequest request, Reply<v1::AppendStreamResponse> reply) override {
    auto admitted = log_.gate_.Admit(request, std::move(reply));
    if (!admitted) return;
    strand_.Post([&log = log_, who = who_, request = std::move(request),
                  reply = *std::move(admitted)]() mutable {
      const auto results =
          std::make_shared<Results<v1::AppendStreamResponse>>(request.appends_size(), reply);
      for (int i = 0; i < request.appends_size(); ++i) {
        log.RecordAppend(who, std::move(*request.mutable_appends(i)),
                         [results, i](absl::StatusOr<v1::AppendResponse> response) {
                           if (response.ok()) {
                             *(*results)[i].mutable_stored() = *std::move(response);
                           } else {
                             *(*results)[i].mutable_error() = ToError(response.status());
                           }
                           results->Done();
                         });
      }
      results->Done();
    });
  }

 private:
  Log& log_;
  Attempter who_;
  Strand strand_;
};

// A strand stores the matches in the order sent, which is then the order of lists and exports.
class Log::ImportSession : public Session<v1::ImportMatchesRequest, v1::ImportMatchesResponse> {
 public:
  ImportSession(Log& log, Attempter who)
      : log_(log), who_(who), strand_(log.writers_), joiner_(log.chunk_bytes_) {}

  void Handle(v1::ImportMatchesRequest request, Reply<v1::ImportMatchesResponse> reply) override {
    auto admitted = log_.gate_.Admit(request, std::move(reply));
    if (!admitted) {
      refused_ = true;
      return;
    }
    // After a lost request, the chunks that follow could be joined to the wrong match.
    if (refused_)
      return (*admitted)(Refuse(v1::REASON_OVERLOADED, "an earlier request was refused"));

    std::vector<absl::StatusOr<v1::ImportedMatch>> matches;
    for (v1::ImportedMatch& chunk : *request.mutable_matches()) {
      if (auto whole = joiner_.Add(std::move(chunk))) matches.push_back(*std::move(whole));
    }
    strand_.Post([&log = log_, who = who_, matches = std::move(matches),
                  reply = *std::move(admitted)]() mutable {
      const auto results =
          std::make_shared<Results<v1::ImportMatchesResponse>>(matches.size(), reply);
      for (size_t i = 0; i < matches.size(); ++i) {
        log.RecordImport(who, std::move(matches[i]),
                         [results, i](absl::StatusOr<v1::ImportResult> result) {
                           if (result.ok()) {
                             (*results)[i] = *std::move(result);
                           } else {
                             *(*results)[i].mutable_error() = ToError(result.status());
                           }
                           results->Done();
                         });
      }
      results->Done();
    });
  }

  absl::Status Close() override {
    if (!joiner_.mid_match()) return absl::OkStatus();
    return Invalid("the stream ended in the middle of a match, and none of that match is stored");
  }

 private:
  Log& log_;
  Attempter who_;
  Strand strand_;
  ChunkJoiner joiner_;
  bool refused_ = false;
};

void Log::Create(const Caller& /*caller*/, v1::CreateMatchRequest request,
                 Reply<v1::CreateMatchResponse> reply) {
  writers_.Post([this, request = std::move(request), reply = std::move(reply)]() mutable {
    const std::string& chosen = request.spec().match();
    const std::string id = chosen.empty() ? MatchIdFrom(SecureRandomBytes(32)) : chosen;
    Record(recorder_, id, std::move(request), DraftCreate, std::move(reply));
  });
}

void Log::Append(const Caller& caller, v1::AppendRequest request, Reply<v1::AppendResponse> reply) {
  writers_.Post([this, who = Attempter(caller), request = std::move(request),
                 reply = std::move(reply)]() mutable {
    RecordAppend(who, std::move(request), std::move(reply));
  });
}

void Log::RecordAppend(Attempter who, v1::AppendRequest request, Reply<v1::AppendResponse> reply) {
  const std::string id = request.match();
  Record(recorder_, id, std::move(request), DraftAppend, std::move(reply),
         std::bind_front(&Attempts::NoteAppend, &attempts_, who));
}

void Log::RecordImport(Attempter who, absl::StatusOr<v1::ImportedMatch> match,
                       Reply<v1::ImportResult> reply) {
  if (!match.ok()) return reply(match.status());
  const std::string id = ImportedId(*match, id_key_);
  Record(recorder_, id, *std::move(match), DraftImport, std::move(reply),
         [this, who](const v1::ImportedMatch& upload, auto /*progress*/, const absl::Status& why) {
           attempts_.NoteUpload(who, upload, why);
         });
}

std::unique_ptr<Session<v1::AppendStreamRequest, v1::AppendStreamResponse>> Log::OpenAppendStream(
    const Caller& caller) {
  return std::make_unique<AppendSession>(*this, Attempter(caller));
}

std::unique_ptr<Session<v1::ImportMatchesRequest, v1::ImportMatchesResponse>> Log::OpenImport(
    const Caller& caller) {
  return std::make_unique<ImportSession>(*this, Attempter(caller));
}

}  // namespace scoresheet
