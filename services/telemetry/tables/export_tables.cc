#include <algorithm>
#include <deque>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "engine/core/status.h"
#include "services/matches/index/search.h"
#include "services/matches/playback.h"
#include "services/matches/present.h"
#include "services/telemetry/calls.h"
#include "services/telemetry/tables/table_rows.h"
#include "services/telemetry/tables/table_text.h"
#include "services/telemetry/walk_effects.h"

namespace scoresheet {
namespace {

// The events and effects of one match, a row at a time, so that a page can end anywhere in it.
class MatchRows {
 public:
  MatchRows(MatchRecord match, Playback playback, std::vector<Effect> start, UndoneTurns undone)
      : match_(std::move(match)),
        playback_(std::move(playback)),
        undone_(std::move(undone)),
        effects_(std::move(start)),
        extractor_({.seats = match_.header.seats()},
                   [this](const Fact& fact) { place_.seat = fact.owner; }) {}
  MatchRows(const MatchRows&) = delete;
  MatchRows& operator=(const MatchRows&) = delete;

  bool done() const { return next_ == effects_.size() && playback_.events() == match_.events; }

  absl::Status AddNext(TableText& events, TableText& effects) {
    if (next_ == effects_.size()) return AddEvent(events);
    // It goes to the seat for which figures count it.
    const Effect& effect = effects_[next_++];
    place_.seat = SeatOfEffect(effect, actor_);
    if (!place_.undone) extractor_.Add({&effect, 1}, place_.turn, actor_);
    if (std::cmp_greater_equal(place_.seat, match_.header.seats())) place_.seat = -1;
    effects.Add(EffectRow(match_.id, place_, effect));
    return absl::OkStatus();
  }

 private:
  absl::Status AddEvent(TableText& events) {
    effects_.clear();
    next_ = 0;
    ASSIGN_OR_RETURN(const Event* event, playback_.Advance(match_.events, &effects_));
    actor_ = ActorOf(*event, match_);
    place_ = {.sequence = event->sequence,
              .turn = event->turn,
              .undone = IsTurn(event->kind) && undone_.contains(event->turn)};
    ASSIGN_OR_RETURN(const v1::Event shown, PresentEvent(playback_.fold().ruleset(), *event,
                                                         {Viewer::Auditor(), v1::PAYLOAD_FORM_JSON},
                                                         OnScriptFault::kHide));
    events.Add(EventRow(match_.id, shown));
    return absl::OkStatus();
  }

  const MatchRecord match_;
  Playback playback_;
  const UndoneTurns undone_;
  std::vector<Effect> effects_;  // Of the last event, or of the start.
  size_t next_ = 0;
  EffectPlace place_;
  std::optional<Seat> actor_ = 0;
  FactExtractor extractor_;
};

class TablesPager : public Pager<v1::ExportTablesResponse> {
 public:
  TablesPager(const MatchRepository& repository, v1::ExportTablesRequest request)
      : repository_(repository),
        request_(std::move(request)),
        matches_("matches", format(), MatchRow({}, {}, false)),
        seats_("seats", format(), SeatRow({}, 0)),
        events_("events", format(), EventRow("", {})),
        effects_("effects", format(), EffectRow("", {}, {})) {}

  absl::StatusOr<Page<v1::ExportTablesResponse>> NextPage() override {
    if (!std::exchange(opened_, true)) RETURN_IF_ERROR(Open());
    v1::ExportTablesResponse page;
    while (!finished() && !PageIsFull(1 + bytes())) {
      if (rows_ && !rows_->done()) {
        RETURN_IF_ERROR(rows_->AddNext(events_, effects_));
      } else if (queue_.empty()) {
        RETURN_IF_ERROR(List());
      } else {
        RETURN_IF_ERROR(BeginNext(page));
      }
    }
    for (TableText* table : {&matches_, &seats_, &events_, &effects_})
      *page.add_parts() = table->Take();
    return Page<v1::ExportTablesResponse>{std::move(page), finished()};
  }

 private:
  const char* format() const { return request_.jsonl() ? "jsonl" : "csv"; }
  size_t bytes() const {
    return matches_.bytes() + seats_.bytes() + events_.bytes() + effects_.bytes();
  }
  bool finished() const { return listed_ && queue_.empty() && (!rows_ || rows_->done()); }

  absl::Status Open() {
    if (!SeesPrivateLabels(request_.viewer())) {
      return Refuse(v1::REASON_NOT_ALLOWED, "viewer: the tables are for an auditor or an analyst");
    }
    RETURN_IF_ERROR(repository_.CheckFilter(request_.filter()));
    std::set<std::string> seen;
    for (const std::string& id : request_.matches()) {
      RETURN_IF_ERROR(repository_.Find(id).status());
      if (seen.insert(id).second) queue_.push_back(id);
    }
    listed_ = !queue_.empty();
    return absl::OkStatus();
  }

  absl::Status List() {
    constexpr size_t kMatchesPerRead = 256;
    ASSIGN_OR_RETURN(const auto batch,
                     FindMatches(repository_.store(), request_.filter(), cursor_, kMatchesPerRead));
    listed_ = batch.empty();
    for (const StoredMatch& stored : batch) {
      queue_.push_back(stored.id);
      cursor_ = stored.cursor;
    }
    return absl::OkStatus();
  }

  absl::Status BeginNext(v1::ExportTablesResponse& page) {
    const std::string id = std::move(queue_.front());
    queue_.pop_front();
    absl::Status status = Begin(id, page);
    if (IsUnreadable(status)) page.add_missed_matches(id);
    return IsUnreadable(status) || IsPruned(status) ? absl::OkStatus() : status;
  }

  // The whole match is folded before it has any row, so the tables have all of it or none. That
  // also tells which turns are undone.
  absl::Status Begin(const std::string& id, v1::ExportTablesResponse& page) {
    ASSIGN_OR_RETURN(MatchRecord match, repository_.Find(id));
    ASSIGN_OR_RETURN(const bool passes, repository_.Passes(match, request_.filter()));
    if (!passes) return absl::OkStatus();
    if (!SeesSecrets(request_.viewer(), match)) {
      page.set_matches_withheld(page.matches_withheld() + 1);
      return absl::OkStatus();
    }
    ASSIGN_OR_RETURN(const Walked walked, WalkOnce(repository_, match, {}, [](auto...) {}));
    ASSIGN_OR_RETURN(const Partition partition, PartitionOf(repository_, match));
    ASSIGN_OR_RETURN(const v1::Match shown, Present(match));
    std::vector<Effect> start;
    ASSIGN_OR_RETURN(Playback playback, Playback::FromStart(repository_, match, &start));

    page.add_matches(id);
    matches_.Add(MatchRow(shown, partition,
                          BelongsInSummaries(match) && !CountsAsOpen(match) && walked.actions > 0));
    for (int seat = 0; std::cmp_less(seat, shown.seats()); ++seat) seats_.Add(SeatRow(shown, seat));
    rows_.emplace(std::move(match), std::move(playback), std::move(start),
                  walked.retractions.Undone());
    return absl::OkStatus();
  }

  // The access check cannot look into text, so an analyst's limits are applied here.
  absl::StatusOr<v1::Match> Present(const MatchRecord& match) const {
    ASSIGN_OR_RETURN(Identities identities, repository_.IdentitiesOf(match));
    const auto is_hidden = [this](const storage::v1::Identity& identity) {
      if (identity.has_seat()) return request_.viewer().has_analyst();
      return !identity.is_public() && request_.has_label_access() &&
             std::ranges::count(request_.label_access().private_labels(), identity.label()) == 0;
    };
    auto& entries = *identities.mutable_entries();
    entries.erase(std::remove_if(entries.begin(), entries.end(), is_hidden), entries.end());
    v1::Match shown = PresentMatch(match, identities, AuditorViewer());
    ASSIGN_OR_RETURN(const Terms terms, repository_.TermsOf(match));
    RETURN_IF_ERROR(PresentTerms(terms, {Viewer::Auditor(), v1::PAYLOAD_FORM_JSON}, shown));
    return shown;
  }

  const MatchRepository& repository_;
  const v1::ExportTablesRequest request_;
  TableText matches_;
  TableText seats_;
  TableText events_;
  TableText effects_;

  bool opened_ = false;
  std::string cursor_;
  bool listed_ = false;
  std::deque<std::string> queue_;  // Ids that are listed, and not yet begun.
  std::optional<MatchRows> rows_;
};

}  // namespace

std::unique_ptr<Pager<v1::ExportTablesResponse>> PageTables(const MatchRepository& repository,
                                                            v1::ExportTablesRequest request) {
  return std::make_unique<TablesPager>(repository, std::move(request));
}

}  // namespace scoresheet
