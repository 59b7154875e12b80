#pragma once

#include <atomic>
#include <memory>
#include <span>
#include <string>

#include "scoresheet/v1/log_service.pb.h"
#include "services/base/admission.h"
#include "services/base/caller.h"
#include "services/base/erased.h"
#include "services/base/executor.h"
#include "services/base/stream.h"
#include "services/log/attempts.h"
#include "services/log/import.h"
#include "services/matches/write/recorder.h"

namespace scoresheet {

// The Log service: it hands each request to the recorder, on the writers' threads.
class Log {
 public:
  Log(Recorder& recorder, Executor& writers, AdmissionController& admission, Attempts& attempts,
      std::string id_key)
      : recorder_(recorder),
        writers_(writers),
        admission_(admission),
        attempts_(attempts),
        id_key_(std::move(id_key)) {}

  void Create(const Caller& caller, std::shared_ptr<v1::CreateMatchRequest> request,
              Reply<v1::CreateMatchResponse> reply);
  void Append(const Caller& caller, std::shared_ptr<v1::AppendRequest> request,
              Reply<v1::AppendResponse> reply);
  std::unique_ptr<TypedSession<v1::AppendStreamRequest, v1::AppendStreamResponse>> OpenAppendStream(
      const Caller& caller);
  std::unique_ptr<TypedSession<v1::ImportMatchesRequest, v1::ImportMatchesResponse>> OpenImport(
      const Caller& caller);

 private:
  class AppendSession;
  class ImportSession;

  void RecordImports(AttemptSource who, std::span<const ChunkJoiner::Whole> matches,
                     Reply<std::shared_ptr<v1::ImportMatchesResponse>> reply);

  Recorder& recorder_;
  Executor& writers_;
  AdmissionController& admission_;
  Attempts& attempts_;
  std::string id_key_;
  std::atomic<size_t> chunk_bytes_ = 0;  // Of large matches whose last chunk has yet to come.
};

}  // namespace scoresheet
