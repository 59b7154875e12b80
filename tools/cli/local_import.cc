#include "tools/cli/local_import.h"

#include <condition_variable>
#include <deque>
#include <optional>

#include "engine/core/arena.h"
#include "engine/core/mutex.h"
#include "services/server/api.h"

namespace scoresheet::cli {
namespace {

// Another request with the same matches. It copies only those that `request` owns.
AnyMessage Borrow(const v1::ImportMatchesRequest& request) {
  const auto borrowed = NewOnArena(request, 0);
  for (const v1::ImportedMatch& match : request.matches()) {
    if (match.GetArena() == request.GetArena()) {
      *borrowed->add_matches() = match;
    } else {
      borrowed->mutable_matches()->UnsafeArenaAddAllocated(const_cast<v1::ImportedMatch*>(&match));
    }
  }
  return borrowed;
}

class LocalImport final : public ImportCall {
 public:
  explicit LocalImport(Api& api)
      : session_(api.OpenSession(*api.Find(CallOf<v1::ImportMatchesRequest>::kPath),
                                 {.requester = {.tenant = 1, .stop = stop_.get_token()}}, {})),
        status_(session_.status()) {}

  ~LocalImport() override {
    Cancel();
    MutexLock lock(mutex_);
    while (unanswered_ > 0) lock.Wait(changed_);
  }

  bool Write(const v1::ImportMatchesRequest& request) override {
    constexpr size_t kWindow = 4;
    MutexLock lock(mutex_);
    while (status_.ok() && replies_.size() == kWindow) lock.Wait(changed_);
    if (!status_.ok()) return false;
    auto* slot = &replies_.emplace_back();
    ++unanswered_;
    lock.Unlock();
    (*session_)->Handle(Borrow(request), [this, slot](absl::StatusOr<AnyMessage> reply) {
      const MutexLock replying(mutex_);
      slot->emplace(std::move(reply));
      --unanswered_;
      changed_.notify_all();
    });
    return true;
  }

  bool Read(v1::ImportMatchesResponse& response) override {
    MutexLock lock(mutex_);
    while (status_.ok() && (replies_.empty() ? !closed_ : !replies_.front())) lock.Wait(changed_);
    if (!status_.ok() || replies_.empty()) return false;
    status_ = replies_.front()->status();
    if (status_.ok()) response.CopyFrom(***replies_.front());
    replies_.pop_front();
    changed_.notify_all();
    return status_.ok();
  }

  void WritesDone() override {
    const MutexLock lock(mutex_);
    closed_ = true;
    changed_.notify_all();
  }

  void Cancel() override {
    stop_.request_stop();
    const MutexLock lock(mutex_);
    status_.Update(absl::CancelledError("the import was cancelled"));
    changed_.notify_all();
  }

  absl::Status Finish() override {
    const MutexLock lock(mutex_);
    return status_.ok() ? (*session_)->Close() : status_;
  }

 private:
  std::stop_source stop_;
  const absl::StatusOr<AnySession> session_;

  Mutex mutex_;
  std::condition_variable changed_;
  absl::Status status_ ABSL_GUARDED_BY(mutex_);
  std::deque<std::optional<absl::StatusOr<AnyMessage>>> replies_ ABSL_GUARDED_BY(mutex_);
  size_t unanswered_ ABSL_GUARDED_BY(mutex_) = 0;
  bool closed_ ABSL_GUARDED_BY(mutex_) = false;
};

}  // namespace

std::unique_ptr<ImportCall> OpenLocalImport(Api& api) { return std::make_unique<LocalImport>(api); }

}  // namespace scoresheet::cli
