#include "services/replay/feed.h"

#include <algorithm>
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
    if (!walk_) {
      const bool from_now = request_.from_now() && request_.cursor().empty();
      RETURN_IF_ERROR(Open(from_now));
      if (from_now) return Close({});  // Or a reader that lost its connection would have a gap.
    }
    v1::StreamFeedResponse page;
    missed_.clear();
    for (size_t bytes = 0; !PageIsFull(bytes);) {
      ASSIGN_OR_RETURN(const auto span, walk_->Peek());
      if (!span) return AtEnd(std::move(page));
      RETURN_IF_ERROR(AddSpan(*span, bytes, page));
      ++spans_;
    }
    return Close(std::move(page));
  }

 private:
  absl::Status Open(bool from_now) {
    if (request_.viewer().has_seat()) {
      return Invalid("viewer: a seat belongs to one match; read the feed as a spectator");
    }
    for (const std::string& game : request_.games()) {
      RETURN_IF_ERROR(Within("games", repository_.registry().Find(game, "").status()));
    }
    const auto detail = request_.only_finished() ? FeedWalk::Detail::kSkim : FeedWalk::Detail::kAll;
    const Store& store = repository_.store();
    ASSIGN_OR_RETURN(walk_, from_now ? FeedWalk::FromNow(store, detail)
                                     : FeedWalk::Resume(store, request_.cursor(), detail));
    return absl::OkStatus();
  }

  Page<v1::StreamFeedResponse> Close(v1::StreamFeedResponse page) {
    spans_ = 0;
    page.set_cursor(walk_->cursor());
    return {std::move(page)};
  }

  // A page of nothing but a cursor spares a reader that resumes from passing over the same spans
  // again. A follower does not get one for every commit.
  Page<v1::StreamFeedResponse> AtEnd(v1::StreamFeedResponse page) {
    constexpr size_t kSpansPerEmptyPage = 1024;
    if (!page.items().empty() || spans_ >= (request_.follow() ? kSpansPerEmptyPage : 1)) {
      return Close(std::move(page));
    }
    return {{}, !request_.follow()};
  }

  // Adds as much of the span as fits, or else one item that says why it cannot be read.
  absl::Status AddSpan(const FeedWalk::Span& span, size_t& bytes, v1::StreamFeedResponse& page) {
    bytes += span.match.size();  // Even if it is left out, so that a page is bounded work.
    const int items = page.items_size();
    uint32_t next = span.first;
    const absl::StatusOr<MatchRecord> match = repository_.Find(span.match);
    if (!IsChosen(span, match)) {
      walk_->Consume(span);
      return absl::OkStatus();
    }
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
    bytes += item.ByteSizeLong();
    if (item.has_pruned() || missed_.insert(span.match).second) *page.add_items() = std::move(item);
    walk_->Consume(span);
    return absl::OkStatus();
  }

  // A match that cannot be read is chosen, since it may be one that the reader wants.
  bool IsChosen(const FeedWalk::Span& span, const absl::StatusOr<MatchRecord>& match) const {
    if (request_.only_finished() && span.notice != Notice::kNone) return false;
    if (!match.ok()) return true;
    const auto& games = request_.games();
    return !IsUnlisted(request_.viewer(), *match) &&
           (games.empty() || std::ranges::count(games, match->header.game()) > 0) &&
           (!request_.only_finished() || (span.Finishes(*match) && HasRealResult(*match)));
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
    const auto add = [&](v1::FeedItem& item) {
      item.set_match(match.id);
      item.set_game(match.header.game());
      bytes += item.ByteSizeLong();
      *page.add_items() = std::move(item);
    };
    if (request_.only_finished() || span.notice == Notice::kVoided || next == 0) {
      ASSIGN_OR_RETURN(const Identities identities, repository_.IdentitiesOf(match));
      v1::Match shown = PresentMatch(match, identities, request_.viewer());
      v1::FeedItem item;
      if (request_.only_finished()) {
        *item.mutable_finished() = std::move(shown);
        next = span.last + 1;
      } else if (next == 0) {
        *item.mutable_created() = std::move(shown);
        next = 1;
      } else {
        *item.mutable_voided() = std::move(shown);
      }
      add(item);
    }
    if (next > span.last) return absl::OkStatus();

    const Viewer viewer =
        SeesSecrets(request_.viewer(), match) ? Viewer::Auditor() : Viewer::Spectator();
    ASSIGN_OR_RETURN(const auto ruleset,
                     repository_.registry().Find(match.header.game(), match.header.version()));
    EventReader reader(repository_.store(), match, next - 1);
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
  size_t spans_ = 0;              // Since the last page.
  std::set<std::string> missed_;  // In this page.
};

}  // namespace

std::unique_ptr<Pager<v1::StreamFeedResponse>> PageFeed(const MatchRepository& repository,
                                                        v1::StreamFeedRequest request) {
  return std::make_unique<FeedPager>(repository, std::move(request));
}

}  // namespace scoresheet
