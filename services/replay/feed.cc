#include "services/replay/feed.h"

#include <optional>
#include <set>

#include "engine/core/status.h"
#include "services/matches/feed_walk.h"
#include "services/matches/present.h"
#include "services/matches/tombstones.h"

namespace scoresheet {
namespace {

v1::FeedItem& AddItem(const MatchRecord& match, v1::StreamFeedResponse& page) {
  v1::FeedItem& item = *page.add_items();
  item.set_match(match.id);
  item.set_game(match.header.game());
  return item;
}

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
      const int items = page.items_size();
      absl::Status status = AddItems(*span, bytes, page);
      if (IsPruned(status)) {
        page.mutable_items()->DeleteSubrange(items, page.items_size() - items);
        status = AddPruned(*span, bytes, page);
      }
      RETURN_IF_ERROR(status);
    }
    if (page.items().empty()) return Page<v1::StreamFeedResponse>{{}, !request_.follow()};
    page.set_cursor(walk_->cursor());
    return Page<v1::StreamFeedResponse>{std::move(page)};
  }

 private:
  absl::Status AddPruned(const FeedWalk::Span& span, size_t& bytes, v1::StreamFeedResponse& page) {
    v1::FeedItem item;
    item.set_match(span.match);
    if (span.notice == Notice::kRemoved) {
      ASSIGN_OR_RETURN(*item.mutable_pruned(), ReadTombstone(repository_.store(), span.match));
    } else {
      *item.mutable_missed() = ToError(MatchPruned(span.match));
    }
    bytes += item.ByteSizeLong();  // Even if it is left out, so that a page is bounded work.
    if (item.has_pruned() || missed_.insert(span.match).second) *page.add_items() = std::move(item);
    walk_->Consume(span.last + 1 - span.first);
    return absl::OkStatus();
  }

  absl::Status AddItems(const FeedWalk::Span& span, size_t& bytes, v1::StreamFeedResponse& page) {
    ASSIGN_OR_RETURN(const MatchRecord match, repository_.Find(span.match));
    if (IsUnlisted(request_.viewer(), match)) {
      bytes += span.match.size();  // So that a page is bounded work.
      walk_->Consume(span.last + 1 - span.first);
      return absl::OkStatus();
    }
    const Viewer viewer =
        SeesSecrets(request_.viewer(), match) ? Viewer::Auditor() : Viewer::Spectator();
    if (span.notice == Notice::kVoided) {
      ASSIGN_OR_RETURN(const Identities identities, repository_.IdentitiesOf(match));
      v1::FeedItem& item = AddItem(match, page);
      *item.mutable_voided() = PresentMatch(match, identities, request_.viewer());
      bytes += item.ByteSizeLong();
    }
    const auto ruleset = repository_.registry().Find(match.header.game(), match.header.version());
    EventReader reader(repository_.store(), match.id, std::max(span.first, 1U) - 1);
    uint32_t sequence = span.first;
    for (; sequence <= span.last && bytes < kPageBytes; ++sequence) {
      if (sequence > 0 && ReasonOf(ruleset.status()) == v1::REASON_UNKNOWN_GAME) {
        // Another server may have the rules, and this match must not stop the feed of all others.
        const v1::Error error = ToError(ruleset.status());
        if (missed_.insert(match.id).second) *AddItem(match, page).mutable_missed() = error;
        bytes += error.ByteSizeLong();
        sequence = span.last + 1;
        break;
      }
      v1::FeedItem& item = AddItem(match, page);
      if (sequence == 0) {
        ASSIGN_OR_RETURN(const Identities identities, repository_.IdentitiesOf(match));
        *item.mutable_created() = PresentMatch(match, identities, request_.viewer());
      } else {
        RETURN_IF_ERROR(ruleset.status());
        ASSIGN_OR_RETURN(const Event* event, reader.Next(span.last));
        ASSIGN_OR_RETURN(
            *item.mutable_event(),
            PresentEvent(**ruleset, *event, {viewer, request_.form()}, OnScriptFault::kHide));
      }
      bytes += item.ByteSizeLong();
    }
    walk_->Consume(sequence - span.first);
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
