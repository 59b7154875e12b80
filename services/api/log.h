#pragma once

#include <atomic>
#include <memory>
#include <string>

#include "scoresheet/v1/log_service.pb.h"
#include "services/api/gate.h"
#include "services/base/caller.h"
#include "services/base/executor.h"
#include "services/base/stream.h"
#include "services/matches/recorder.h"
#include "services/support/attempts.h"

namespace scoresheet {

// The Log service: it hands each request to the recorder, on the writers' threads.
class Log {
 public:
  Log(Recorder& recorder, Executor& writers, Gate& gate, Attempts& attempts, std::string id_key)
      : recorder_(recorder),
        writers_(writers),
        gate_(gate),
        attempts_(attempts),
        id_key_(std::move(id_key)) {}

  void Create(const Caller& caller, v1::CreateMatchRequest request,
              Reply<v1::CreateMatchResponse> reply);
  void Append(const Caller& caller, v1::AppendRequest request, Reply<v1::AppendResponse> reply);
  std::unique_ptr<Session<v1::AppendStreamRequest, v1::AppendStreamResponse>> OpenAppendStream(
      const Caller& caller);
  std::unique_ptr<Session<v1::ImportMatchesRequest, v1::ImportMatchesResponse>> OpenImport(
      const Caller& caller);

 private:
  class AppendSession;
  class ImportSession;

  void RecordAppend(Attempter who, v1::AppendRequest request, Reply<v1::AppendResponse> reply);
  void RecordImport(Attempter who, absl::StatusOr<v1::ImportedMatch> match,
                    Reply<v1::ImportResult> reply);

  Recorder& recorder_;
  Executor& writers_;
  Gate& gate_;
  Attempts& attempts_;
  std::string id_key_;
  std::atomic<size_t> chunk_bytes_ = 0;  // Of large matches whose last chunk has yet to come.
};

}  // namespace scoresheet
