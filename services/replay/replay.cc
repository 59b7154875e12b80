#include "services/replay/replay.h"

#include <optional>

#include "engine/core/payload.h"
#include "engine/core/status.h"
#include "services/matches/match_reader.h"
#include "services/matches/present.h"
#include "services/replay/lookup.h"

namespace scoresheet {
namespace {

// All that decides how an event is shown. Readers share what they show only if all of it is equal.
struct EventOptions {
  static void Fields(const auto& self, auto& visit) {
    const auto& [view, bare, drawings, views] = self;
    const auto& [viewer, form] = view;
    visit(viewer.is_auditor(), viewer.seat(), form, bare, drawings, views);
  }

  ViewOptions view;
  bool bare = false;
  bool drawings = false;
  bool views = false;
};

absl::StatusOr<v1::Payload> CurrentView(MatchReader& reader, ViewOptions options) {
  ASSIGN_OR_RETURN(const Fold* fold, reader.State());
  ASSIGN_OR_RETURN(const MessagePtr view, fold->game().View(options.viewer));
  return ToPayload(*view, options.form);
}

// The step that `reader` has just given, for one viewer.
absl::StatusOr<v1::Event> PresentStep(const Ruleset& ruleset, MatchReader& reader, const Step& step,
                                      EventOptions options) {
  const Viewer viewer = options.view.viewer;
  ASSIGN_OR_RETURN(v1::Event shown, PresentEvent(ruleset, step.event, options.view));
  if (!options.bare) {
    shown.set_description(DescribeIfHidden(ruleset, step.event, viewer).value_or(step.description));
    PresentEffects(ruleset, step.effects, viewer, *shown.mutable_effects());
  }
  if (shown.has_propose()) shown.set_proposal(step.proposals);
  if (IsTurn(step.event.kind) && options.drawings) {
    ASSIGN_OR_RETURN(const Fold* after, reader.State());
    ASSIGN_OR_RETURN(*shown.mutable_drawing(), DrawState(*after, viewer));
  }
  if (options.views) {
    ASSIGN_OR_RETURN(*shown.mutable_view(), CurrentView(reader, options.view));
  }
  return shown;
}

// Reads on, adding events to a page that holds `bytes`, until it is full or the match has no more.
absl::Status AppendEvents(const MatchRepository& repository, MatchReader& reader,
                          EventOptions options, size_t bytes,
                          google::protobuf::RepeatedPtrField<v1::Event>& page) {
  ASSIGN_OR_RETURN(const Terms terms, repository.TermsOf(reader.match()));
  while (!reader.at_end() && !PageIsFull(bytes)) {
    ASSIGN_OR_RETURN(const auto step, reader.Next(options.bare));
    const auto present = [&] { return PresentStep(*terms.ruleset, reader, *step, options); };
    v1::Event& shown = *page.Add();
    if (reader.shares()) {
      const std::string key = Encode(reader.position().chain, options);
      ASSIGN_OR_RETURN(const auto shared, repository.caches().presented.FindOrMake(key, present));
      shown = *shared;
    } else {
      ASSIGN_OR_RETURN(shown, present());
    }
    bytes += shown.ByteSizeLong();
  }
  reader.Trim();
  return absl::OkStatus();
}

class MatchPager : public Pager<v1::StreamMatchResponse> {
 public:
  MatchPager(const MatchRepository& repository, v1::StreamMatchRequest request)
      : repository_(repository), request_(std::move(request)) {}

  absl::StatusOr<Page<v1::StreamMatchResponse>> NextPage() override {
    const bool first = !reader_;
    if (first) {
      ASSIGN_OR_RETURN(reader_, MatchReader::Open(repository_, request_.match(), request_.cursor(),
                                                  request_.after()));
    } else if (request_.follow()) {  // Any other gets the match as its header describes it.
      RETURN_IF_ERROR(reader_->Refresh(notification));
    }
    const MatchRecord& match = reader_->match();
    ASSIGN_OR_RETURN(const Viewer viewer, ViewerOf(repository_, request_.viewer(), match));
    const EventOptions options{
        {viewer, request_.form()}, request_.bare(), request_.drawings(), request_.views()};

    v1::StreamMatchResponse page;
    if (first) RETURN_IF_ERROR(AddOpening(options, page));
    if (start_) {
      if (first && page.ByteSizeLong() + start_->ByteSizeLong() > kMostBytes) return Early(page);
      page.MergeFrom(*start_);
      start_.reset();
    }
    if (options.views && !sent_start_view_) {
      if (page.ByteSizeLong() >= kPageBytes) return Early(page);
      ASSIGN_OR_RETURN(*page.mutable_start_view(), CurrentView(*reader_, options.view));
      sent_start_view_ = true;
    }
    RETURN_IF_ERROR(
        AppendEvents(repository_, *reader_, options, page.ByteSizeLong(), *page.mutable_events()));

    const bool last = reader_->at_end() && (match.finished() || !request_.follow());
    if (last && match.finished() && !opened_finished_) {
      if (page.ByteSizeLong() >= kPageBytes) return Early(page);
      ASSIGN_OR_RETURN(*page.mutable_match(),
                       FullMatch(repository_, match, request_.viewer(), request_.form()));
    }
    if (page.ByteSizeLong() == 0) return Page<v1::StreamMatchResponse>{{}, last};
    page.set_cursor(reader_->cursor());
    return Page<v1::StreamMatchResponse>{std::move(page), last, reader_->at_end()};
  }

 private:
  // A stock gRPC client accepts 4 MiB, and the cursor is yet to come.
  static constexpr size_t kMostBytes = 4 * limits::kMiB - limits::kKiB;

  // Ends a page that has no room for what comes next.
  Page<v1::StreamMatchResponse> Early(v1::StreamMatchResponse& page) const {
    page.set_cursor(reader_->cursor());
    return {std::move(page)};
  }

  absl::Status AddOpening(EventOptions options, v1::StreamMatchResponse& page) {
    opened_finished_ = reader_->match().finished();
    ASSIGN_OR_RETURN(*page.mutable_match(),
                     FullMatch(repository_, reader_->match(), request_.viewer(), request_.form()));
    if (reader_->position().events > 0) return absl::OkStatus();
    std::vector<Effect> effects;
    RETURN_IF_ERROR(reader_->Start(options.bare ? nullptr : &effects));
    ASSIGN_OR_RETURN(const Fold* start, reader_->State());
    v1::StreamMatchResponse& shown = start_.emplace();
    PresentEffects(start->ruleset(), effects, options.view.viewer, *shown.mutable_start_effects());
    if (options.drawings) {
      ASSIGN_OR_RETURN(*shown.mutable_start_drawing(), DrawState(*start, options.view.viewer));
    }
    return absl::OkStatus();
  }

  MatchRepository repository_;
  v1::StreamMatchRequest request_;
  bool opened_finished_ = false;
  std::optional<v1::StreamMatchResponse> start_;  // Turn 0, until a page has room for it.
  bool sent_start_view_ = false;
  std::optional<MatchReader> reader_;
};

class EventsPager : public Pager<v1::ListEventsResponse> {
 public:
  EventsPager(const MatchRepository& repository, v1::ListEventsRequest request)
      : repository_(repository), request_(std::move(request)) {}

  absl::StatusOr<Page<v1::ListEventsResponse>> NextPage() override {
    RETURN_IF_ERROR(CheckLimit("a long poll", request_.wait_ms(), limits::kLongPollMs, "ms"));
    if (reader_) {
      RETURN_IF_ERROR(reader_->Refresh(notification));
    } else {
      ASSIGN_OR_RETURN(reader_, MatchReader::Open(repository_, request_.match(), request_.cursor(),
                                                  request_.after()));
    }
    const MatchRecord& match = reader_->match();
    ASSIGN_OR_RETURN(const Viewer viewer, ViewerOf(repository_, request_.viewer(), match));
    if (reader_->at_end() && request_.wait_ms() > 0 && !match.finished()) {
      return Page<v1::ListEventsResponse>{};
    }
    v1::ListEventsResponse page;
    const EventOptions options{.view = {viewer, request_.form()}, .views = request_.views()};
    RETURN_IF_ERROR(AppendEvents(repository_, *reader_, options, 0, *page.mutable_events()));
    page.set_finished(reader_->at_end() && match.finished());
    page.set_cursor(reader_->cursor());
    return Page<v1::ListEventsResponse>{std::move(page), true};
  }

 private:
  MatchRepository repository_;
  v1::ListEventsRequest request_;
  std::optional<MatchReader> reader_;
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
