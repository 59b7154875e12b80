#include "services/matches/feed_walk.h"

#include "absl/strings/str_split.h"
#include "engine/core/status.h"
#include "services/store/cursor.h"

namespace scoresheet {
namespace {

uint32_t ItemsIn(const FeedEntry& entry) { return entry.count + (entry.created ? 1 : 0); }

}  // namespace

absl::StatusOr<FeedWalk> FeedWalk::Resume(const Store& store, std::string_view cursor,
                                          Detail detail) {
  ASSIGN_OR_RETURN(Cursor parsed, Cursor::Parse(cursor));
  std::pair<std::string, std::string> parts = absl::StrSplit(parsed.store, absl::MaxSplits('~', 1));
  return FeedWalk(store, detail, {std::move(parts.first), parsed.done}, std::move(parts.second));
}

absl::StatusOr<FeedWalk> FeedWalk::FromNow(const Store& store, Detail detail) {
  ASSIGN_OR_RETURN(std::string end, store.FeedEnd());
  return FeedWalk(store, detail, {std::move(end)}, "");
}

std::string FeedWalk::cursor() const {
  return begun_.empty() ? cursor_.ToText() : cursor_.ToText() + '~' + begun_;
}

absl::StatusOr<std::optional<FeedWalk::Span>> FeedWalk::Peek() {
  constexpr size_t kEntriesAhead = 256;
  if (ahead_.empty()) {
    const bool skim = detail_ == Detail::kSkim && cursor_.done == 0;
    ASSIGN_OR_RETURN(const auto entries, skim ? store_->SkimFeed(cursor_.store, kEntriesAhead)
                                              : store_->ReadFeed(cursor_.store, kEntriesAhead));
    ahead_.assign(entries.begin(), entries.end());
  }
  if (!begun_.empty() && (ahead_.empty() || ahead_.front().cursor != begun_))
    return CursorRewound();
  if (cursor_.done > 0 && (ahead_.empty() || cursor_.done >= ItemsIn(ahead_.front()))) {
    return Refuse(v1::REASON_INVALID_CURSOR, "the cursor is not one that this feed gave out");
  }
  if (ahead_.empty()) return std::nullopt;
  const FeedEntry& entry = ahead_.front();
  const uint32_t first = entry.created ? 0 : entry.after + 1;
  return Span{entry.match, first + cursor_.done, entry.after + entry.count, entry.notice};
}

void FeedWalk::Consume(uint32_t count) {
  cursor_.done += count;
  if (cursor_.done < ItemsIn(ahead_.front())) {
    begun_ = ahead_.front().cursor;
    return;
  }
  begun_.clear();
  cursor_ = {std::move(ahead_.front().cursor), 0};
  ahead_.pop_front();
}

bool HasRealResult(const MatchRecord& match) {
  const v1::Origin origin = match.header.origin();
  return origin != v1::ORIGIN_SIMULATED && origin != v1::ORIGIN_FORKED;
}

}  // namespace scoresheet
