#include "services/log/append_batch.h"

#include <atomic>
#include <optional>
#include <utility>
#include <vector>

#include "engine/core/arena.h"
#include "engine/core/status.h"
#include "services/log/append.h"

namespace scoresheet {
namespace {

// Live play passes through here an event at a time, so its jobs and results are allocated in bulk.
// It deletes itself with its reply.
class AppendBatch {
 public:
  AppendBatch(Attempts& attempts, AttemptSource who,
              std::shared_ptr<const v1::AppendStreamRequest> request,
              Reply<std::shared_ptr<v1::AppendStreamResponse>> reply)
      : attempts_(attempts),
        who_(who),
        request_(std::move(request)),
        response_(NewOnArena(v1::AppendStreamResponse::default_instance(),
                             kResultBytes * request_->appends_size())),
        reply_(std::move(reply)),
        awaited_(request_->appends_size() + 1) {}

  void Submit(Recorder& recorder) {
    jobs_.reserve(request_->appends_size());
    response_->mutable_results()->Reserve(request_->appends_size());
    std::vector<Recorder::Job*> jobs;
    jobs.reserve(request_->appends_size());
    for (const v1::AppendRequest& append : request_->appends()) {
      jobs.push_back(&jobs_.emplace_back(*this, append, *response_->add_results()));
    }
    recorder.Submit(jobs);
    CountDown();
  }

 private:
  static constexpr size_t kResultBytes = 320;

  class Job final : public Recorder::Job {
   public:
    Job(AppendBatch& batch, const v1::AppendRequest& append, v1::AppendResult& result)
        : batch_(batch), append_(append), result_(result) {}

    const std::string& match() const override { return append_.match(); }

    absl::Status Write(Draft& draft) override {
      if (const LiveMatch* live = draft.match()) {
        progress_ = Progress{live->record.events, live->record.turns};
      }
      return DraftAppendInto(draft, append_, *result_.mutable_stored());
    }

    void Done(const absl::Status& status) override {
      if (!status.ok()) {
        batch_.attempts_.RecordAppend(batch_.who_, append_, progress_, status);
        *result_.mutable_error() = ToError(status);
      }
      batch_.CountDown();
    }

   private:
    AppendBatch& batch_;
    const v1::AppendRequest& append_;
    v1::AppendResult& result_;
    std::optional<Progress> progress_;
  };

  void CountDown() {
    if (--awaited_ > 0) return;
    reply_(std::move(response_));
    delete this;
  }

  Attempts& attempts_;
  const AttemptSource who_;
  const std::shared_ptr<const v1::AppendStreamRequest> request_;
  std::shared_ptr<v1::AppendStreamResponse> response_;
  const Reply<std::shared_ptr<v1::AppendStreamResponse>> reply_;
  std::vector<Job> jobs_;
  std::atomic<int> awaited_;  // The jobs, and the call that submits them.
};

}  // namespace

void RecordAppends(Recorder& recorder, Attempts& attempts, AttemptSource who,
                   std::shared_ptr<const v1::AppendStreamRequest> request,
                   Reply<std::shared_ptr<v1::AppendStreamResponse>> reply) {
  (new AppendBatch(attempts, who, std::move(request), std::move(reply)))->Submit(recorder);
}

}  // namespace scoresheet
