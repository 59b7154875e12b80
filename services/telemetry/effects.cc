#include <set>

#include "engine/core/lru_cache.h"
#include "engine/core/status.h"
#include "services/matches/feed_walk.h"
#include "services/matches/filter.h"
#include "services/matches/index/search.h"
#include "services/matches/playback.h"
#include "services/matches/present.h"
#include "services/telemetry/calls.h"

namespace scoresheet {
namespace {

// Fills one page with the effects that pass a filter.
class EffectPage {
 public:
  EffectPage(const MatchRepository& repository, const v1::EffectFilter& filter,
             google::protobuf::RepeatedPtrField<v1::MatchEffect>& page)
      : repository_(repository), filter_(filter), page_(page) {}

  // A page is bounded by work as well as bytes, so that a selective filter cannot occupy a thread.
  bool full() const {
    return bytes_ >= kPageBytes || work_ >= kWorkPerPage ||
           (work_ > kWorkPerMatch && TimeSliceIsUp());
  }
  bool idle() const { return work_ == 0; }

  bool MatchesId(const std::string& id) {
    work_ += kWorkPerMatch;
    return filter_.match().empty() || filter_.match() == id;
  }

  absl::StatusOr<bool> MatchesFilter(const MatchRecord& match) {
    if (!MatchesId(match.id)) return false;
    return repository_.Passes(match, filter_.matches());
  }

  // Adds the effects of sequences `first` (0 is the start) to `last` until the page is full, and
  // returns the next sequence. It reuses `playback` if that is at the right event.
  absl::StatusOr<uint32_t> Add(const MatchRecord& match, uint32_t first, uint32_t last,
                               std::unique_ptr<Playback>& playback) {
    std::vector<Effect> effects;
    if (first == 0) {
      ASSIGN_OR_RETURN(Playback start, Playback::FromStart(repository_, match, &effects));
      playback = std::make_unique<Playback>(std::move(start));
      Collect(match, playback->fold(), effects);
    } else if (playback == nullptr || playback->events() != first - 1) {
      ASSIGN_OR_RETURN(Playback resumed, Playback::AfterEvents(repository_, match, first - 1));
      playback = std::make_unique<Playback>(std::move(resumed));
    }
    for (; playback->events() < last && !full(); ++work_) {
      effects.clear();
      RETURN_IF_ERROR(playback->Advance(last, &effects).status());
      Collect(match, playback->fold(), effects);
    }
    playback->Trim();
    return playback->events() + 1;
  }

 private:
  static constexpr size_t kWorkPerPage = 100'000;  // In events.
  static constexpr size_t kWorkPerMatch = 10;

  void Collect(const MatchRecord& match, const Fold& fold, const std::vector<Effect>& effects) {
    const auto passes = [](const std::string& wanted, const std::string& found) {
      return wanted.empty() || wanted == found;
    };
    for (const Effect& effect : effects) {
      if (!passes(filter_.kind(), effect.kind) || !passes(filter_.source(), effect.source) ||
          !passes(filter_.target(), effect.target)) {
        continue;
      }
      v1::MatchEffect& shown = *page_.Add();
      shown.set_match(match.id);
      shown.set_game(match.header.game());
      shown.set_turn(fold.turn());
      shown.set_sequence(fold.tally().events());
      *shown.mutable_effect() = PresentEffect(fold.ruleset(), effect);
      bytes_ += shown.ByteSizeLong();
    }
  }

  const MatchRepository& repository_;
  const v1::EffectFilter& filter_;
  google::protobuf::RepeatedPtrField<v1::MatchEffect>& page_;
  size_t bytes_ = 0;
  size_t work_ = 0;
};

absl::Status AuditorRequired() {
  return Refuse(v1::REASON_NOT_ALLOWED,
                "only an auditor gets the telemetry of a match that is not revealed");
}

// Adds what is left of one match. Returns whether all of it fitted, and moves `cursor` on if not.
absl::StatusOr<bool> AddMatch(EffectPage& page, const MatchRecord& match, Cursor& cursor) {
  ASSIGN_OR_RETURN(const bool wanted, page.MatchesFilter(match));
  if (!wanted) return true;
  std::unique_ptr<Playback> playback;
  ASSIGN_OR_RETURN(cursor.done, page.Add(match, cursor.done, match.events, playback));
  return cursor.done > match.events;
}

class EffectsPager : public Pager<v1::FollowEffectsResponse> {
 public:
  EffectsPager(const MatchRepository& repository, v1::FollowEffectsRequest request)
      : repository_(repository), request_(std::move(request)) {}

  absl::StatusOr<Page<v1::FollowEffectsResponse>> NextPage() override {
    if (!walk_) RETURN_IF_ERROR(Open());
    v1::FollowEffectsResponse response;
    EffectPage page(repository_, request_.filter(), *response.mutable_effects());
    std::set<std::string> missed;
    while (!page.full()) {
      ASSIGN_OR_RETURN(const auto span, walk_->Peek());
      if (!span) break;
      absl::StatusOr<uint32_t> next = AddSpan(*span, page);
      if (IsPruned(next.status()) || ReasonOf(next.status()) == v1::REASON_UNKNOWN_GAME) {
        if (page.MatchesId(span->match) && span->notice == Notice::kNone)
          missed.insert(span->match);
        next = span->last + 1;
      }
      RETURN_IF_ERROR(next.status());
      walk_->Consume(*next - span->first);
    }
    response.mutable_missed_matches()->Add(missed.begin(), missed.end());
    if (page.idle()) return Page<v1::FollowEffectsResponse>{};
    response.set_cursor(walk_->cursor());
    return Page<v1::FollowEffectsResponse>{std::move(response)};
  }

 private:
  static constexpr size_t kPlaybacksKept = 2048;

  // Returns the next sequence to add.
  absl::StatusOr<uint32_t> AddSpan(const FeedWalk::Span& span, EffectPage& page) {
    ASSIGN_OR_RETURN(const MatchRecord match, repository_.Find(span.match));
    ASSIGN_OR_RETURN(const bool wanted, page.MatchesFilter(match));
    if (!wanted || span.notice != Notice::kNone) return span.last + 1;
    if (!request_.filter().match().empty()) {
      RETURN_IF_ERROR(ViewerOf(repository_, request_.viewer(), match).status());
    }
    std::unique_ptr<Playback> playback = playbacks_.Take(match.id);
    ASSIGN_OR_RETURN(const uint32_t next, page.Add(match, span.first, span.last, playback));
    if (!playback->fold().finished()) playbacks_.Put(match.id, std::move(playback));
    return next;
  }

  absl::Status Open() {
    ASSIGN_OR_RETURN(const Viewer viewer, ReadViewer(request_.viewer()));
    if (!viewer.is_auditor()) return AuditorRequired();
    RETURN_IF_ERROR(repository_.CheckFilter(request_.filter().matches()));
    if (AsksAboutEnding(request_.filter().matches())) {
      return Invalid(
          "filter.matches: whether a match is finished or voided, and its outcome, change as it "
          "goes on, so they cannot be followed");
    }
    ASSIGN_OR_RETURN(walk_, FeedWalk::Resume(repository_.store(), request_.cursor()));
    return absl::OkStatus();
  }

  MatchRepository repository_;
  v1::FollowEffectsRequest request_;
  std::optional<FeedWalk> walk_;
  LruCache<Playback> playbacks_{kPlaybacksKept};  // Live matches interleave, an event at a time.
};

}  // namespace

absl::StatusOr<v1::ListEffectsResponse> ListEffects(const MatchRepository& repository,
                                                    const v1::ListEffectsRequest& request) {
  constexpr size_t kMatchesPerRead = 256;
  RETURN_IF_ERROR(ReadViewer(request.viewer()).status());
  ASSIGN_OR_RETURN(Cursor cursor, Cursor::Parse(request.cursor()));
  RETURN_IF_ERROR(repository.CheckFilter(request.filter().matches()));
  v1::ListEffectsResponse response;
  EffectPage page(repository, request.filter(), *response.mutable_effects());

  if (!request.filter().match().empty()) {
    ASSIGN_OR_RETURN(const MatchRecord match, repository.Find(request.filter().match()));
    ASSIGN_OR_RETURN(const Viewer viewer, ViewerOf(repository, request.viewer(), match));
    if (!viewer.is_auditor()) return AuditorRequired();
    ASSIGN_OR_RETURN(const bool whole, AddMatch(page, match, cursor));
    if (!whole) response.set_next_cursor(cursor.ToText());
    return response;
  }

  const Store& store = repository.store();
  while (!page.full()) {
    // A match that is half done is the very next, whatever the index says of it by now.
    ASSIGN_OR_RETURN(const auto batch, cursor.done > 0
                                           ? store.ListMatches(cursor.store, 1)
                                           : FindMatches(store, request.filter().matches(),
                                                         cursor.store, kMatchesPerRead));
    if (batch.empty()) return response;
    for (size_t i = 0; i < batch.size() && !page.full(); ++i) {
      ASSIGN_OR_RETURN(const MatchRecord match, repository.Read(batch[i]));
      if (SeesSecrets(request.viewer(), match)) {
        ASSIGN_OR_RETURN(const bool whole, AddMatch(page, match, cursor));
        if (!whole) {
          ASSIGN_OR_RETURN(const auto before, store.ListNewestMatches(batch[i].cursor, 1));
          cursor.store = before.empty() ? "" : before.front().cursor;
          break;
        }
      }
      cursor = {batch[i].cursor, 0};
    }
  }
  response.set_next_cursor(cursor.ToText());
  return response;
}

std::unique_ptr<Pager<v1::FollowEffectsResponse>> PageEffects(const MatchRepository& repository,
                                                              v1::FollowEffectsRequest request) {
  return std::make_unique<EffectsPager>(repository, std::move(request));
}

}  // namespace scoresheet
