#include "services/webhooks/sender.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <chrono>
#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/random/random.h"
#include "engine/core/status.h"
#include "services/base/metrics.h"
#include "services/base/requester.h"
#include "services/matches/unreadable.h"
#include "services/webhooks/lease.h"
#include "services/webhooks/outbox.h"
#include "services/webhooks/poster.h"

namespace scoresheet {
namespace {

constexpr int64_t kHourMs = 3'600'000;

metrics::Counter& WebhookAttempts(const std::string& result) {
  return metrics::CounterOf("webhook_attempts_total", "Attempts to deliver a webhook, by result.",
                            {{"result", result}});
}

class WebhookSender {
 public:
  WebhookSender(const ServiceContext& context, const WebhookEndpoint& endpoint, bool shared_store)
      : repository_(context.repository),
        now_ms_(context.now_ms),
        lease_(repository_.store(), shared_store),
        poster_(endpoint) {}

  // Works until there is nothing to do for now. It fails for as long as the receiver does.
  absl::Status Run() {
    absl::StatusOr<bool> busy = true;
    while (busy.value_or(false)) busy = Step();
    if (busy.ok()) return refusal_;
    outbox_.reset();  // The store may not have what it says.
    return IsConflict(busy.status()) ? absl::OkStatus() : busy.status();
  }

 private:
  // Returns whether there may be more to do.
  absl::StatusOr<bool> Step() {
    RETURN_IF_ERROR(CheckTurn());
    if (!outbox_) {
      ASSIGN_OR_RETURN(outbox_, Outbox::Open(repository_.store(), now_ms_()));
    }
    Outbox& outbox = outbox_.value();
    ASSIGN_OR_RETURN(const bool more, Enqueue(outbox));
    pending_.Set(static_cast<double>(outbox.size));
    if (outbox.size == 0 || now_ms_() < paused_until_ms_) return more;
    ASSIGN_OR_RETURN(const bool sent, Deliver(outbox));
    return more || sent;
  }

  // Fails at a shutdown, and as a conflict if another server holds the lease.
  absl::Status CheckTurn() {
    RETURN_IF_ERROR(CheckCancelled());
    ASSIGN_OR_RETURN(const bool held, lease_.Hold());
    if (held) return absl::OkStatus();
    pending_.Set(0);
    return Refuse(v1::REASON_STALE_STATE, "another server sends the webhooks");
  }

  absl::StatusOr<bool> Enqueue(Outbox& outbox) {
    constexpr int64_t kCursorSaveMs = 10'000;  // A crash only makes it read that much again.
    std::vector<Row> writes;
    ASSIGN_OR_RETURN(const bool more, outbox.Fill(repository_, now_ms_(), writes));
    const bool stale = outbox.cursor != saved_cursor_ && now_ms_() - saved_ms_ >= kCursorSaveMs;
    if (!writes.empty() || stale) RETURN_IF_ERROR(Save(outbox, std::move(writes)));
    return more;
  }

  absl::Status Save(const Outbox& outbox, std::vector<Row> writes) {
    writes.push_back(outbox.ToRow());
    saved_cursor_ = outbox.cursor;
    saved_ms_ = now_ms_();
    return lease_.Commit(std::move(writes));
  }

  // Makes one attempt at each of the next few. Returns whether any was due.
  absl::StatusOr<bool> Deliver(Outbox& outbox) {
    constexpr size_t kAtOnce = 16;
    ASSIGN_OR_RETURN(auto due, DueWebhooks(repository_.store(), now_ms_(), kAtOnce));
    if (due.empty()) return false;

    std::vector<Row> writes;
    std::vector<PendingWebhook> posted;
    std::vector<WebhookMessage> messages;
    for (PendingWebhook& webhook : due) {
      writes.push_back(webhook.ToDeletion());
      --outbox.size;
      absl::StatusOr<WebhookMessage> message = webhook.ToMessage(repository_);
      if (IsPruned(message.status()) || IsUnreadable(message.status())) {
        spdlog::warn("a webhook is dropped: {}", MessageOf(message.status()));
        dropped_.Increment();
        continue;
      }
      ASSIGN_OR_RETURN(messages.emplace_back(), std::move(message));
      posted.push_back(std::move(webhook));
    }

    ASSIGN_OR_RETURN(const auto results,
                     poster_.Post(messages, now_ms_(), [this] { return CheckTurn(); }));
    for (size_t i = 0; i < posted.size(); ++i) {
      (results[i].status.ok() ? delivered_ : failed_).Increment();
      if (results[i].status.ok()) continue;
      posted[i].due_ms = RetryAt(posted[i].queued_ms, kHourMs);
      writes.push_back(posted[i].ToRow());
      ++outbox.size;
    }
    Pace(results);
    RETURN_IF_ERROR(Save(outbox, std::move(writes)));
    return true;
  }

  // Spares a receiver that takes nothing, or that asks for a pause, the rest of the outbox.
  void Pace(const std::vector<WebhookPoster::Result>& results) {
    constexpr int64_t kLongestPauseMs = 10'000;
    if (results.empty()) return;
    if (std::ranges::any_of(results, &absl::Status::ok, &WebhookPoster::Result::status)) {
      refusal_ = absl::OkStatus();
    } else {
      if (refusal_.ok()) failing_since_ms_ = now_ms_();
      refusal_ = results.front().status;
      paused_until_ms_ = RetryAt(failing_since_ms_, kLongestPauseMs);
    }
    for (const WebhookPoster::Result& result : results) {
      const int64_t asked_s = std::min<int64_t>(result.retry_after.count(), kHourMs / 1000);
      paused_until_ms_ = std::max(paused_until_ms_, now_ms_() + asked_s * 1000);
    }
  }

  // Exponential backoff with jitter. The wait is about a quarter of the time spent so far, so the
  // end of an outage is noticed in proportion to its length.
  int64_t RetryAt(int64_t since_ms, int64_t longest_ms) {
    const int64_t now_ms = now_ms_();
    const int64_t wait_ms = std::clamp<int64_t>((now_ms - since_ms) / 4, 1000, longest_ms);
    return now_ms + absl::Uniform(random_, wait_ms * 3 / 4, wait_ms);
  }

  const MatchRepository& repository_;
  const std::function<int64_t()>& now_ms_;
  WebhookLease lease_;
  WebhookPoster poster_;
  absl::BitGen random_;

  std::optional<Outbox> outbox_;  // Only while this server holds the lease.
  std::string saved_cursor_;
  int64_t saved_ms_ = 0;

  absl::Status refusal_;  // Of the last round, if the receiver took none of it.
  int64_t failing_since_ms_ = 0;
  int64_t paused_until_ms_ = 0;

  metrics::Gauge& pending_ =
      metrics::GaugeOf("webhooks_pending", "Webhooks that are yet to be delivered.");
  metrics::Counter& delivered_ = WebhookAttempts("delivered");
  metrics::Counter& failed_ = WebhookAttempts("failed");
  metrics::Counter& dropped_ = WebhookAttempts("dropped");
};

}  // namespace

absl::Status StartWebhooks(ServiceContext& context, const WebhookEndpoint& endpoint,
                           bool shared_store) {
  // Before the first call, so that no match can finish ahead of the cursor's first place.
  RETURN_IF_ERROR(Outbox::Open(context.repository.store(), context.now_ms()).status());
  auto& sender = context.Make<WebhookSender>(context, endpoint, shared_store);
  context.tasks.emplace_back("deliver webhooks", PeriodicTask::Schedule{.run_first = false},
                             [&sender](const std::stop_token&) { return sender.Run(); });
  return absl::OkStatus();
}

}  // namespace scoresheet
