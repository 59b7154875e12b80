#include "services/replay/feed.h"

#include <optional>
#include <set>

#include "engine/core/status.h"
#include "services/matches/feed_walk.h"
#include "services/matches/present.h"
#include "services/matches/tombstones.h"
#include "services/matches/unreadable.h"

namespace scoresheet {
namespace {

class FeedPager : public Pager<v1::StreamFeedResponse> {
 public:
  FeedPager(const MatchRepository& repository, v1::StreamFeedRequest request)
      : repository_(repository), request_(std::move(request)) {}

  absl::StatusOr<Page<v1::StreamFeedResponse>> NextPage() override {
    if (request_.viewer().has_seat()) {
      return Invalid("viewer: a seat belongs to one match; read the feed as a spectator");
    }
    if (!walk_) {
      ASSIGN_OR_RETURN(walk_, FeedWalk::Resume(repository_.store(), request_.cursor()));
    }
    v1::StreamFeedResponse page;
    missed_.clear();
    for (size_t bytes = 0; !PageIsFull(bytes);) {
      ASSIGN_OR_RETURN(const auto span, walk_->Peek());
      if (!span) break;
      RETURN_IF_ERROR(AddSpan(*span, bytes, page));
    }
    if (page.items().empty()) return Page<v1::StreamFeedResponse>{{}, !request_.follow()};
    page.set_cursor(walk_->cursor());
    return Page<v1::StreamFeedResponse>{std::move(page)};
  }

 private:
  // Adds as much of the span as fits, or else one item that says why it cannot be read.
  absl::Status AddSpan(const FeedWalk::Span& span, size_t& bytes, v1::StreamFeedResponse& page) {
    const int items = page.items_size();
    uint32_t next = span.first;
    const absl::StatusOr<MatchRecord> match = repository_.Find(span.match);
    const absl::Status status =
        match.ok() ? AddItems(*match, span, next, bytes, page) : match.status();
    if (!IsPruned(status) && !IsUnreadable(status)) {
      RETURN_IF_ERROR(status);
      walk_->Consume(next - span.first);
      return absl::OkStatus();
    }

    v1::FeedItem item;
    item.set_match(span.match);
    *item.mutable_missed() = ToError(status);
    if (IsPruned(status)) {
      page.mutable_items()->DeleteSubrange(items, page.items_size() - items);
      if (span.notice == Notice::kRemoved) RETURN_IF_ERROR(SetTombstone(item));
    } else if (match.ok()) {
      item.set_game(match->header.game());
    }
    bytes += item.ByteSizeLong();  // Even if it is left out, so that a page is bounded work.
    if (item.has_pruned() || missed_.insert(span.match).second) *page.add_items() = std::move(item);
    walk_->Consume(span.last + 1 - span.first);
    return absl::OkStatus();
  }

  absl::Status SetTombstone(v1::FeedItem& item) const {
    absl::StatusOr<v1::Tombstone> tombstone = ReadTombstone(repository_.store(), item.match());
    if (IsUnreadable(tombstone.status())) {
      *item.mutable_missed() = ToError(tombstone.status());
      return absl::OkStatus();
    }
    ASSIGN_OR_RETURN(*item.mutable_pruned(), std::move(tombstone));
    return absl::OkStatus();
  }

  // Moves `next` past the sequences that it adds.
  absl::Status AddItems(const MatchRecord& match, const FeedWalk::Span& span, uint32_t& next,
                        size_t& bytes, v1::StreamFeedResponse& page) const {
    if (IsUnlisted(request_.viewer(), match)) {
      bytes += span.match.size();  // So that a page is bounded work.
      next = span.last + 1;
      return absl::OkStatus();
    }
    const auto add = [&](v1::FeedItem& item) {
      item.set_match(match.id);
      item.set_game(match.header.game());
      bytes += item.ByteSizeLong();
      *page.add_items() = std::move(item);
    };
    if (span.notice == Notice::kVoided || next == 0) {
      ASSIGN_OR_RETURN(const Identities identities, repository_.IdentitiesOf(match));
      v1::FeedItem item;
      *(next == 0 ? item.mutable_created() : item.mutable_voided()) =
          PresentMatch(match, identities, request_.viewer());
      add(item);
      next = std::max(next, 1U);
    }
    if (next > span.last) return absl::OkStatus();

    const Viewer viewer =
        SeesSecrets(request_.viewer(), match) ? Viewer::Auditor() : Viewer::Spectator();
    ASSIGN_OR_RETURN(const auto ruleset,
                     repository_.registry().Find(match.header.game(), match.header.version()));
    EventReader reader(repository_.store(), match.id, next - 1);
    for (; next <= span.last && bytes < kPageBytes; ++next) {
      ASSIGN_OR_RETURN(const Event* event, reader.Next(span.last));
      v1::FeedItem item;
      ASSIGN_OR_RETURN(
          *item.mutable_event(),
          PresentEvent(*ruleset, *event, {viewer, request_.form()}, OnScriptFault::kHide));
      add(item);
    }
    return absl::OkStatus();
  }

  MatchRepository repository_;
  v1::StreamFeedRequest request_;
  std::optional<FeedWalk> walk_;
  std::set<std::string> missed_;  // In this page.
};

}  // namespace

std::unique_ptr<Pager<v1::StreamFeedResponse>> PageFeed(const MatchRepository& repository,
                                                        v1::StreamFeedRequest request) {
  return std::make_unique<FeedPager>(repository, std::move(request));
}

}  // namespace scoresheet
