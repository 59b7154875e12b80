#include "services/webhooks/outbox.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <utility>

#include "absl/strings/escaping.h"
#include "engine/core/bytes.h"
#include "engine/core/chain.h"
#include "engine/core/json.h"
#include "engine/core/payload.h"
#include "engine/core/status.h"
#include "services/base/metrics.h"
#include "services/base/requester.h"
#include "services/matches/feed_walk.h"
#include "services/matches/present.h"
#include "services/matches/unreadable.h"

namespace scoresheet {
namespace {

constexpr char kOutboxKey[] = "outbox";

std::string DueKey(int64_t due_ms) { return fmt::format("due/{:016x}/", due_ms); }

std::string_view TypeOf(const PendingWebhook& webhook) {
  return webhook.voided ? "match.voided" : "match.finished";
}

// The time of its last event, or of its import if that is later.
absl::StatusOr<int64_t> FinishedAtMs(const MatchRepository& repository, const MatchRecord& match) {
  const int64_t created_ms = match.header.created_at_ms();
  if (match.events == 0) return created_ms;
  const absl::StatusOr<Event> last = repository.EventAt(match, match.events);
  if (IsPruned(last.status()) || IsUnreadable(last.status())) return created_ms;
  RETURN_IF_ERROR(last.status());
  return std::max(created_ms, last->at_ms.value_or(0));
}

// Empty if the span calls for none.
absl::StatusOr<std::optional<PendingWebhook>> WebhookFor(const MatchRepository& repository,
                                                         const Outbox& outbox,
                                                         const FeedWalk::Span& span,
                                                         int64_t now_ms) {
  constexpr int64_t kClockSkewMs = 60'000;
  const absl::StatusOr<StoredMatch> stored = repository.store().GetMatch(span.match);
  const absl::StatusOr<MatchRecord> match =
      stored.ok() ? MatchRecord::Parse(*stored) : stored.status();
  if (IsPruned(match.status()) || IsUnreadable(match.status())) return std::nullopt;
  RETURN_IF_ERROR(match.status());
  if (!HasRealResult(*match)) return std::nullopt;

  PendingWebhook webhook{span.match, span.notice == Notice::kVoided, now_ms, now_ms, now_ms};
  if (webhook.voided) return webhook;
  if (!span.Finishes(*match)) return std::nullopt;
  ASSIGN_OR_RETURN(webhook.happened_ms, FinishedAtMs(repository, *match));
  // An import that finishes a stored match brings its own times, which tell nothing of when.
  const bool dated = match->witnessed() || span.first == 0;
  const bool old = dated && webhook.happened_ms < outbox.caught_up_ms - kClockSkewMs;
  if (outbox.rereading && old) return std::nullopt;
  return webhook;
}

}  // namespace

Row PendingWebhook::ToRow() const {
  return {Table::kWebhooks, fmt::format("{}{}/{}", DueKey(due_ms), TypeOf(*this), match),
          Encode(*this)};
}

Row PendingWebhook::ToDeletion() const { return {Table::kWebhooks, ToRow().key}; }

absl::StatusOr<WebhookMessage> PendingWebhook::ToMessage(const MatchRepository& repository) const {
  ASSIGN_OR_RETURN(const MatchRecord record, repository.Find(match));
  ASSIGN_OR_RETURN(const Identities identities, repository.IdentitiesOf(record));
  v1::Match data = PresentMatch(record, identities, AuditorViewer());
  data.clear_raw_seed();
  data.clear_salt();

  // A match that a restore has rewound may end again in another way, and that is no duplicate.
  ASSIGN_OR_RETURN(const Bytes32 chain, repository.ChainAfter(record, record.events));
  const Bytes32 hash = Sha256({TypeOf(*this), AsBytes(ReceiptHash(chain))});
  return WebhookMessage{"msg_" + absl::BytesToHexString(std::string(AsBytes(hash).substr(0, 16))),
                        fmt::format(R"({{"type":"{}","timestamp":{},"data":{}}})", TypeOf(*this),
                                    ToJson(ToTimestamp(happened_ms)), ToJson(data))};
}

absl::StatusOr<Outbox> Outbox::Open(Store& store, int64_t now_ms) {
  return RetryOnConflict([&]() -> absl::StatusOr<Outbox> {
    ASSIGN_OR_RETURN(const auto row, store.Get(Table::kWebhooks, kOutboxKey));
    Outbox outbox{.caught_up_ms = now_ms};
    if (row) {
      if (!Decode(*row, outbox)) return Damaged("the webhooks' outbox does not decode");
      return outbox;
    }
    ASSIGN_OR_RETURN(const FeedWalk walk, FeedWalk::FromNow(store));
    outbox.cursor = walk.cursor();
    RETURN_IF_ERROR(store.CommitAndWait(
        {.conditions = {{Table::kWebhooks, kOutboxKey}}, .writes = {outbox.ToRow()}}));
    return outbox;
  });
}

absl::StatusOr<bool> Outbox::Fill(const MatchRepository& repository, int64_t now_ms,
                                  std::vector<Row>& writes) {
  constexpr double kSecondsPerFill = 0.25;  // Far less than a lease, which is renewed in between.
  ASSIGN_OR_RETURN(FeedWalk walk,
                   FeedWalk::Resume(repository.store(), cursor, FeedWalk::Detail::kSkim));
  for (const metrics::Stopwatch spent; spent.seconds() < kSecondsPerFill;) {
    RETURN_IF_ERROR(CheckCancelled());
    auto peeked = walk.Peek();
    if (ReasonOf(peeked.status()) == v1::REASON_INVALID_CURSOR) {
      spdlog::warn("the store was restored, moved or rewound: some webhooks may be sent again");
      cursor.clear();
      rereading = true;
      return true;
    }
    ASSIGN_OR_RETURN(const auto span, std::move(peeked));
    if (!span) {
      caught_up_ms = now_ms;
      rereading = false;
      return false;
    }
    ASSIGN_OR_RETURN(const auto webhook, WebhookFor(repository, *this, *span, now_ms));
    if (webhook) {
      writes.push_back(webhook->ToRow());
      ++size;
    }
    walk.Consume(*span);
    cursor = walk.cursor();
  }
  return true;
}

Row Outbox::ToRow() const { return {Table::kWebhooks, kOutboxKey, Encode(*this)}; }

absl::StatusOr<std::vector<PendingWebhook>> DueWebhooks(const Store& store, int64_t now_ms,
                                                        size_t limit) {
  ASSIGN_OR_RETURN(const auto rows,
                   store.Scan(Table::kWebhooks, DueKey(0), DueKey(now_ms + 1), limit));
  std::vector<PendingWebhook> due;
  for (const Row& row : rows) {
    if (!Decode(row.value.value_or(""), due.emplace_back())) {
      return Damaged("the webhook {} does not decode", Quote(row.key));
    }
  }
  return due;
}

}  // namespace scoresheet
