#include "services/replay/replay.h"

#include <optional>

#include "engine/core/status.h"
#include "services/matches/match_cursor.h"
#include "services/matches/playback.h"
#include "services/matches/present.h"
#include "services/replay/lookup.h"

namespace scoresheet {
namespace {

struct EventOptions {
  ViewOptions view;
  bool bare = false;
  bool drawings = false;
};

// Plays on, adding events to a page that holds `bytes`, until it is full or the match has no more.
absl::Status AppendEvents(Playback& playback, const MatchRecord& match, EventOptions options,
                          size_t bytes, google::protobuf::RepeatedPtrField<v1::Event>& page) {
  const Fold& fold = playback.fold();
  const Viewer viewer = options.view.viewer;
  std::vector<Effect> effects;
  while (playback.events() < match.events && !PageIsFull(bytes)) {
    ASSIGN_OR_RETURN(const Event* event, playback.Peek(match.events));
    v1::Event& shown = *page.Add();
    ASSIGN_OR_RETURN(shown, PresentEvent(fold.ruleset(), *event, options.view));
    if (!options.bare) shown.set_description(DescribeEvent(fold, *event, viewer));

    effects.clear();
    RETURN_IF_ERROR(playback.Advance(match.events, options.bare ? nullptr : &effects).status());
    PresentEffects(fold.ruleset(), effects, viewer, *shown.mutable_effects());
    if (shown.has_propose()) shown.set_proposal(fold.swaps().proposals());
    if (IsTurn(event->kind) && options.drawings) {
      ASSIGN_OR_RETURN(*shown.mutable_drawing(), DrawState(fold, viewer));
    }
    bytes += shown.ByteSizeLong();
  }
  playback.Trim();
  return absl::OkStatus();
}

class MatchPager : public Pager<v1::StreamMatchResponse> {
 public:
  MatchPager(const MatchRepository& repository, v1::StreamMatchRequest request)
      : repository_(repository), request_(std::move(request)) {}

  absl::StatusOr<Page<v1::StreamMatchResponse>> NextPage() override {
    // A reader that does not follow gets the match as its header describes it, and no more.
    if (!playback_ || request_.follow()) {
      ASSIGN_OR_RETURN(MatchPlace place, FindMatchPlace(repository_, request_.match(),
                                                        request_.cursor(), request_.after()));
      match_ = std::move(place.match);
      request_.set_after(place.events);
    }
    ASSIGN_OR_RETURN(const Viewer viewer, ViewerOf(repository_, request_.viewer(), match_));
    const EventOptions options{{viewer, request_.form()}, request_.bare(), request_.drawings()};

    v1::StreamMatchResponse page;
    if (!playback_) RETURN_IF_ERROR(Open(options, page));
    RETURN_IF_ERROR(
        AppendEvents(*playback_, match_, options, page.ByteSizeLong(), *page.mutable_events()));

    const bool last =
        playback_->events() == match_.events && (match_.finished() || !request_.follow());
    if (last && match_.finished() && !opened_finished_) {
      ASSIGN_OR_RETURN(*page.mutable_match(),
                       FullMatch(repository_, match_, request_.viewer(), request_.form()));
    }
    if (page.events().empty() && !page.has_match()) return Page<v1::StreamMatchResponse>{{}, last};
    ASSIGN_OR_RETURN(*page.mutable_cursor(),
                     WriteMatchCursor(repository_, match_, playback_->events()));
    request_.set_cursor(page.cursor());  // A shared store can be rewound under an open stream.
    return Page<v1::StreamMatchResponse>{std::move(page), last};
  }

 private:
  absl::Status Open(EventOptions options, v1::StreamMatchResponse& page) {
    opened_finished_ = match_.finished();
    ASSIGN_OR_RETURN(*page.mutable_match(),
                     FullMatch(repository_, match_, request_.viewer(), request_.form()));
    if (request_.after() > 0) {
      ASSIGN_OR_RETURN(playback_, Playback::AfterEvents(repository_, match_, request_.after()));
      return absl::OkStatus();
    }
    std::vector<Effect> effects;
    ASSIGN_OR_RETURN(playback_,
                     Playback::FromStart(repository_, match_, options.bare ? nullptr : &effects));
    const Fold& fold = playback_->fold();
    PresentEffects(fold.ruleset(), effects, options.view.viewer, *page.mutable_start_effects());
    if (options.drawings) {
      ASSIGN_OR_RETURN(*page.mutable_start_drawing(), DrawState(fold, options.view.viewer));
    }
    return absl::OkStatus();
  }

  MatchRepository repository_;
  v1::StreamMatchRequest request_;
  MatchRecord match_;
  bool opened_finished_ = false;
  std::optional<Playback> playback_;
};

class EventsPager : public Pager<v1::ListEventsResponse> {
 public:
  EventsPager(const MatchRepository& repository, v1::ListEventsRequest request)
      : repository_(repository), request_(std::move(request)) {}

  absl::StatusOr<Page<v1::ListEventsResponse>> NextPage() override {
    RETURN_IF_ERROR(CheckLimit("a long poll", request_.wait_ms(), limits::kLongPollMs, "ms"));
    ASSIGN_OR_RETURN(const MatchPlace place, FindMatchPlace(repository_, request_.match(),
                                                            request_.cursor(), request_.after()));
    const MatchRecord& match = place.match;
    ASSIGN_OR_RETURN(const Viewer viewer, ViewerOf(repository_, request_.viewer(), match));
    if (place.events == match.events && request_.wait_ms() > 0 && !match.finished()) {
      return Page<v1::ListEventsResponse>{};
    }
    ASSIGN_OR_RETURN(Playback playback, Playback::AfterEvents(repository_, match, place.events));
    v1::ListEventsResponse page;
    RETURN_IF_ERROR(
        AppendEvents(playback, match, {{viewer, request_.form()}}, 0, *page.mutable_events()));
    page.set_finished(playback.fold().finished());
    ASSIGN_OR_RETURN(*page.mutable_cursor(),
                     WriteMatchCursor(repository_, match, playback.events()));
    return Page<v1::ListEventsResponse>{std::move(page), true};
  }

 private:
  MatchRepository repository_;
  v1::ListEventsRequest request_;
};

}  // namespace

std::unique_ptr<Pager<v1::StreamMatchResponse>> PageMatch(const MatchRepository& repository,
                                                          v1::StreamMatchRequest request) {
  return std::make_unique<MatchPager>(repository, std::move(request));
}

std::unique_ptr<Pager<v1::ListEventsResponse>> PageEvents(const MatchRepository& repository,
                                                          v1::ListEventsRequest request) {
  return std::make_unique<EventsPager>(repository, std::move(request));
}

}  // namespace scoresheet
