#include <charconv>
#include <chrono>
#include <set>

#include "engine/core/lru_cache.h"
#include "engine/core/status.h"
#include "services/matches/feed_walk.h"
#include "services/matches/filter.h"
#include "services/matches/index/search.h"
#include "services/matches/match_reader.h"
#include "services/matches/playback.h"
#include "services/matches/present.h"
#include "services/matches/tombstones.h"
#include "services/matches/unreadable.h"
#include "services/telemetry/calls.h"

namespace scoresheet {
namespace {

// One event's effects, each with its match's id, can pass what a reply may hold. A cursor that
// stops among them starts with how many were given, and a "+".
std::string WithEffectsGiven(uint32_t given, const std::string& cursor) {
  return given == 0 ? cursor : fmt::format("{}+{}", given, cursor);
}

uint32_t TakeEffectsGiven(std::string_view& cursor) {
  uint32_t given = 0;
  const char* const rest = std::from_chars(cursor.data(), cursor.data() + cursor.size(), given).ptr;
  const size_t digits = rest - cursor.data();
  if (digits == 0 || !cursor.substr(digits).starts_with('+')) return 0;
  cursor.remove_prefix(digits + 1);
  return given;
}

// Fills one page with the effects that pass a filter.
class EffectPage {
 public:
  // It leaves out the first `given` effects of its first event.
  EffectPage(const MatchRepository& repository, const v1::EffectFilter& filter, uint32_t given,
             google::protobuf::RepeatedPtrField<v1::MatchEffect>& page)
      : repository_(repository), filter_(filter), given_(given), page_(page) {}

  // A page is bounded by work as well as bytes, so that a selective filter cannot occupy a thread.
  bool full() const {
    return bytes_ >= kPageBytes || work_ >= kWorkPerPage ||
           (work_ > kWorkPerMatch && TimeSliceIsUp() && Clock::now() >= run_until_);
  }
  bool idle() const { return work_ == 0; }

  // How many effects of the next event have been given.
  uint32_t given() const { return given_; }

  // Passes over a match that cannot be read, and returns whether the filter may want it.
  bool Miss(const std::string& id) {
    given_ = 0;
    bytes_ += id.size();
    return MatchesId(id);
  }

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
      if (!Collect(match, playback->fold(), effects)) return 0;
    } else if (playback == nullptr || playback->events() != first - 1) {
      const Clock::time_point began = Clock::now();
      ASSIGN_OR_RETURN(Playback resumed, Playback::AfterEvents(repository_, match, first - 1));
      playback = std::make_unique<Playback>(std::move(resumed));
      // Finding its place may use up a page's time. So it goes on for as long again, or else each
      // page would fold from the snapshot to give one event.
      if (work_ <= kWorkPerMatch) run_until_ = Clock::now() + (Clock::now() - began);
    }
    for (; playback->events() < last && !full(); ++work_) {
      effects.clear();
      RETURN_IF_ERROR(playback->Advance(last, &effects).status());
      if (!Collect(match, playback->fold(), effects)) return playback->events();
    }
    playback->Trim();
    return playback->events() + 1;
  }

  // Adds the effects that `reader` has ahead, until the page is full. It returns the cursor of the
  // next event, which is empty for the start. If that is partly given, the reader has passed it.
  absl::StatusOr<std::string> Add(MatchReader& reader, bool with_start) {
    ASSIGN_OR_RETURN(const Terms terms, repository_.TermsOf(reader.match()));
    if (with_start) {
      std::vector<Effect> effects;
      RETURN_IF_ERROR(reader.Start(&effects));
      if (!Collect(reader.match(), *terms.ruleset, 0, 0, effects)) return std::string();
    }
    for (; !reader.at_end() && !full(); ++work_) {
      std::string before = reader.cursor();
      ASSIGN_OR_RETURN(const auto step, reader.Next());
      if (!Collect(reader.match(), *terms.ruleset, step->event.turn, step->event.sequence,
                   step->effects)) {
        return before;
      }
    }
    reader.Trim();
    return reader.cursor();
  }

 private:
  using Clock = std::chrono::steady_clock;

  static constexpr size_t kWorkPerPage = 100'000;  // In events.
  static constexpr size_t kWorkPerMatch = 10;

  // Both return whether all of them fitted.
  bool Collect(const MatchRecord& match, const Fold& fold, const std::vector<Effect>& effects) {
    return Collect(match, fold.ruleset(), fold.turn(), fold.tally().events(), effects);
  }

  bool Collect(const MatchRecord& match, const Ruleset& ruleset, uint32_t turn, uint32_t sequence,
               const std::vector<Effect>& effects) {
    const auto passes = [](const std::string& wanted, const std::string& found) {
      return wanted.empty() || wanted == found;
    };
    constexpr size_t kMostBytes = 2 * kPageBytes;  // The next may take two mebibytes by itself.
    for (; given_ < effects.size(); ++given_) {
      if (bytes_ >= kMostBytes) return false;
      const Effect& effect = effects[given_];
      if (!passes(filter_.kind(), effect.kind) || !passes(filter_.source(), effect.source) ||
          !passes(filter_.target(), effect.target)) {
        continue;
      }
      v1::MatchEffect& shown = *page_.Add();
      shown.set_match(match.id);
      shown.set_game(match.header.game());
      shown.set_turn(turn);
      shown.set_sequence(sequence);
      *shown.mutable_effect() = PresentEffect(ruleset, effect);
      bytes_ += shown.ByteSizeLong();
    }
    given_ = 0;
    return true;
  }

  const MatchRepository& repository_;
  const v1::EffectFilter& filter_;
  uint32_t given_;
  google::protobuf::RepeatedPtrField<v1::MatchEffect>& page_;
  size_t bytes_ = 0;
  size_t work_ = 0;
  Clock::time_point run_until_;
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

absl::Status CheckCanFollow(const MatchRepository& repository,
                            const v1::FollowEffectsRequest& request) {
  ASSIGN_OR_RETURN(const Viewer viewer, ReadViewer(request.viewer()));
  if (!viewer.is_auditor()) return AuditorRequired();
  RETURN_IF_ERROR(CheckNoneIsEmpty(request.filter(), "filter."));
  RETURN_IF_ERROR(repository.CheckFilter(request.filter().matches()));
  if (!AsksAboutEnding(request.filter().matches())) return absl::OkStatus();
  return Invalid(
      "filter.matches: whether a match is finished or voided, and its outcome, change as it "
      "goes on, so they cannot be followed");
}

// Whether a follower is told of the match in `missed_matches`, and goes on.
bool IsMissed(const absl::Status& status) { return IsPruned(status) || IsUnreadable(status); }

// Follows one match, which need not exist yet, and reads no other.
class MatchEffectsPager : public Pager<v1::FollowEffectsResponse> {
 public:
  MatchEffectsPager(const MatchRepository& repository, v1::FollowEffectsRequest request,
                    uint32_t given)
      : repository_(repository), request_(std::move(request)), given_(given) {}

  absl::StatusOr<Page<v1::FollowEffectsResponse>> NextPage() override {
    Page<v1::FollowEffectsResponse> no_news;
    if (missed_) return no_news;
    v1::FollowEffectsResponse response;
    const absl::StatusOr<bool> read = ReadOn(response);
    if (ReasonOf(read.status()) == v1::REASON_UNKNOWN_MATCH) return no_news;
    missed_ = IsMissed(read.status());
    if (missed_) {
      if (WasPrunedAtCursor()) return no_news;
      response.Clear();
      response.add_missed_matches(request_.filter().match());
    } else {
      RETURN_IF_ERROR(read.status());
      if (!*read) return no_news;
    }
    response.set_cursor(WithEffectsGiven(given_, request_.cursor()));
    return Page<v1::FollowEffectsResponse>{std::move(response), false,
                                           missed_ || (reader_ && reader_->at_end())};
  }

 private:
  // Returns whether there was anything to read.
  absl::StatusOr<bool> ReadOn(v1::FollowEffectsResponse& response) {
    if (reader_) {
      RETURN_IF_ERROR(reader_->Refresh(notification));
    } else {
      RETURN_IF_ERROR(CheckCanFollow(repository_, request_));
      ASSIGN_OR_RETURN(
          reader_, MatchReader::Open(repository_, request_.filter().match(), request_.cursor(), 0));
    }
    const bool with_start = request_.cursor().empty();
    if (!with_start && reader_->at_end()) return false;
    EffectPage page(repository_, request_.filter(), given_, *response.mutable_effects());
    ASSIGN_OR_RETURN(const bool wanted, page.MatchesFilter(reader_->match()));
    if (!wanted) return false;
    RETURN_IF_ERROR(ViewerOf(repository_, request_.viewer(), reader_->match()).status());
    ASSIGN_OR_RETURN(*request_.mutable_cursor(), page.Add(*reader_, with_start));
    given_ = page.given();
    if (given_ > 0) reader_.reset();
    return true;
  }

  bool WasPrunedAtCursor() const {
    const auto tombstone = ReadTombstone(repository_.store(), request_.filter().match());
    const auto cursor = Cursor::Parse(request_.cursor());
    return tombstone.ok() && cursor.ok() && !cursor->store.empty() &&
           tombstone->events() == cursor->done;
  }

  MatchRepository repository_;
  v1::FollowEffectsRequest request_;
  uint32_t given_;
  std::optional<MatchReader> reader_;
  bool missed_ = false;
};

class FeedEffectsPager : public Pager<v1::FollowEffectsResponse> {
 public:
  FeedEffectsPager(const MatchRepository& repository, v1::FollowEffectsRequest request,
                   uint32_t given)
      : repository_(repository), request_(std::move(request)), given_(given) {}

  absl::StatusOr<Page<v1::FollowEffectsResponse>> NextPage() override {
    if (!walk_) {
      RETURN_IF_ERROR(CheckCanFollow(repository_, request_));
      ASSIGN_OR_RETURN(walk_, FeedWalk::Resume(repository_.store(), request_.cursor()));
    }
    v1::FollowEffectsResponse response;
    EffectPage page(repository_, request_.filter(), given_, *response.mutable_effects());
    std::set<std::string> missed;
    while (!page.full()) {
      ASSIGN_OR_RETURN(const auto span, walk_->Peek());
      if (!span) break;
      absl::StatusOr<uint32_t> next = AddSpan(*span, page);
      if (IsMissed(next.status())) {
        if (page.Miss(span->match) && span->notice == Notice::kNone) missed.insert(span->match);
        next = span->last + 1;
      }
      RETURN_IF_ERROR(next.status());
      walk_->Consume(*next - span->first);
    }
    response.mutable_missed_matches()->Add(missed.begin(), missed.end());
    if (page.idle()) return Page<v1::FollowEffectsResponse>{};
    given_ = page.given();
    response.set_cursor(WithEffectsGiven(given_, walk_->cursor()));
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

  MatchRepository repository_;
  v1::FollowEffectsRequest request_;
  uint32_t given_;
  std::optional<FeedWalk> walk_;
  LruCache<Playback> playbacks_{kPlaybacksKept};  // Live matches interleave, an event at a time.
};

}  // namespace

absl::StatusOr<v1::ListEffectsResponse> ListEffects(const MatchRepository& repository,
                                                    const v1::ListEffectsRequest& request) {
  constexpr size_t kMatchesPerRead = 256;
  RETURN_IF_ERROR(ReadViewer(request.viewer()).status());
  std::string_view place = request.cursor();
  const uint32_t given = TakeEffectsGiven(place);
  ASSIGN_OR_RETURN(Cursor cursor, Cursor::Parse(place));
  RETURN_IF_ERROR(CheckNoneIsEmpty(request.filter(), "filter."));
  RETURN_IF_ERROR(repository.CheckFilter(request.filter().matches()));
  v1::ListEffectsResponse response;
  EffectPage page(repository, request.filter(), given, *response.mutable_effects());

  if (!request.filter().match().empty()) {
    ASSIGN_OR_RETURN(const MatchRecord match, repository.Find(request.filter().match()));
    ASSIGN_OR_RETURN(const Viewer viewer, ViewerOf(repository, request.viewer(), match));
    if (!viewer.is_auditor()) return AuditorRequired();
    ASSIGN_OR_RETURN(const bool whole, AddMatch(page, match, cursor));
    if (!whole) response.set_next_cursor(WithEffectsGiven(page.given(), cursor.ToText()));
    return response;
  }

  const auto add_listed = [&](const StoredMatch& stored) -> absl::StatusOr<bool> {
    ASSIGN_OR_RETURN(const MatchRecord match, repository.Read(stored));
    return SeesSecrets(request.viewer(), match) ? AddMatch(page, match, cursor) : true;
  };
  const Store& store = repository.store();
  while (!page.full()) {
    // A match that is half done is the very next, whatever the index says of it by now.
    ASSIGN_OR_RETURN(const auto batch, cursor.done > 0 || page.given() > 0
                                           ? store.ListMatches(cursor.store, 1)
                                           : FindMatches(store, request.filter().matches(),
                                                         cursor.store, kMatchesPerRead));
    if (batch.empty()) return response;
    for (size_t i = 0; i < batch.size() && !page.full(); ++i) {
      const absl::StatusOr<bool> whole = add_listed(batch[i]);
      if (!whole.ok()) {
        if (!IsUnreadable(whole.status()) && !IsPruned(whole.status())) return whole.status();
        page.Miss(batch[i].id);
        if (!IsPruned(whole.status())) response.add_missed_matches(batch[i].id);
      } else if (!*whole) {
        ASSIGN_OR_RETURN(const auto before, store.ListNewestMatches(batch[i].cursor, 1));
        cursor.store = before.empty() ? "" : before.front().cursor;
        break;
      }
      cursor = {batch[i].cursor, 0};
    }
  }
  response.set_next_cursor(WithEffectsGiven(page.given(), cursor.ToText()));
  return response;
}

std::unique_ptr<Pager<v1::FollowEffectsResponse>> PageEffects(const MatchRepository& repository,
                                                              v1::FollowEffectsRequest request) {
  std::string_view place = request.cursor();
  const uint32_t given = TakeEffectsGiven(place);
  const std::string cursor(place);
  request.set_cursor(cursor);
  if (!request.filter().match().empty() && (cursor.empty() || MatchReader::IsCursor(cursor))) {
    return std::make_unique<MatchEffectsPager>(repository, std::move(request), given);
  }
  return std::make_unique<FeedEffectsPager>(repository, std::move(request), given);
}

}  // namespace scoresheet
