#include <algorithm>
#include <cmath>
#include <map>

#include "engine/core/status.h"
#include "services/matches/index/search.h"
#include "services/telemetry/calls.h"
#include "services/telemetry/summaries/selection.h"
#include "services/telemetry/walk_effects.h"

namespace scoresheet {
namespace {

constexpr size_t kFactsPerPage = 3000;  // With the longest ids, about `kPageBytes`.

bool CountsTriggers(v1::Figure figure) {
  return figure == v1::FIGURE_TRIGGERS || figure == v1::FIGURE_MATCHES_TRIGGERED;
}
bool CountsOffers(v1::Figure figure) {
  return figure == v1::FIGURE_PICKED || figure == v1::FIGURE_PASSED;
}
bool CountsPairs(v1::Figure figure) {
  return figure == v1::FIGURE_TOGETHER || figure == v1::FIGURE_ALONE ||
         figure == v1::FIGURE_NEITHER;
}
bool HasSource(v1::Figure figure) {
  return figure != v1::FIGURE_MATCHES && figure != v1::FIGURE_SEATS;
}
bool HasSeat(v1::Figure figure) {
  return !CountsTriggers(figure) && figure != v1::FIGURE_MATCHES_HELD &&
         figure != v1::FIGURE_MATCHES;
}

// The least and the greatest value that a request asks for, rounded as values are.
std::optional<Decimal> MinValueOf(const v1::ListFactsRequest& request) {
  if (request.has_min_value()) return Decimal(request.min_value());
  if (!request.has_min_fractional_value()) return std::nullopt;
  return RoundedForBuckets(Decimal::Nearest(request.min_fractional_value()));
}
std::optional<Decimal> MaxValueOf(const v1::ListFactsRequest& request) {
  if (request.has_max_value()) return Decimal(request.max_value());
  if (!request.has_max_fractional_value()) return std::nullopt;
  return RoundedForBuckets(Decimal::Nearest(request.max_fractional_value()));
}

absl::Status CheckFigure(const v1::ListFactsRequest& request) {
  const v1::Figure figure = request.figure();
  if (figure == v1::FIGURE_UNSPECIFIED || !v1::Figure_IsValid(figure)) {
    return Invalid("figure: name one, such as FIGURE_TRIGGERS");
  }
  const std::string& name = v1::Figure_Name(figure);
  if (HasSource(figure) && request.scope().source().empty()) {
    return Invalid("scope.source: {} needs one", name);
  }
  if (CountsPairs(figure) == request.partner().empty()) {
    return Invalid("partner: {} {}", name, CountsPairs(figure) ? "needs one" : "counts no pairs");
  }
  if (CountsPairs(figure) && request.scope().stacks() != kAnyStacks) {
    return Invalid("scope.stacks: {} counts any number", name);
  }
  if (request.has_won() && !HasSeat(figure)) return Invalid("won: {} counts no seats", name);
  if (request.has_stage() && !CountsOffers(figure)) {
    return Invalid("stage: {} counts no offers", name);
  }
  if (std::isnan(request.min_fractional_value()) || std::isnan(request.max_fractional_value())) {
    return Invalid("min_fractional_value, max_fractional_value: NaN is no bound");
  }
  if ((MinValueOf(request) || MaxValueOf(request)) && figure != v1::FIGURE_TRIGGERS) {
    return Invalid("min_value, max_value: {} has no values", name);
  }
  return absl::OkStatus();
}

// Keeps the facts of one match that a request asks for, less the first `skip`, up to a page.
class FactFilter {
 public:
  FactFilter(const v1::ListFactsRequest& request, const v1::StatsScope& scope, uint32_t skip)
      : request_(request), scope_(scope), skip_(skip) {}

  absl::StatusOr<std::vector<v1::Fact>> Run(const MatchRepository& repository,
                                            const MatchRecord& match, SeatSet seats,
                                            std::vector<Decimal> metric) && {
    metric_ = std::move(metric);
    std::optional<FactExtractor> extractor;
    const auto begin = [&] {
      found_ = 0;
      kept_.clear();
      extractor.emplace(CountingOptions{match.header.seats(), seats},
                        [this](const Fact& fact) { Visit(fact); });
      return std::bind_front(&FactExtractor::Add, &*extractor);
    };
    ASSIGN_OR_RETURN(const uint32_t actions, WalkEffects(repository, match, begin));
    if (actions == 0) return std::vector<v1::Fact>();
    extractor->Finish(WinnersOf(match));
    for (v1::Fact& fact : kept_) fact.set_match(match.id);
    return std::move(kept_);
  }

 private:
  void Visit(const Fact& fact) {
    if (CountsPairs(request_.figure())) return VisitForPair(fact);
    const bool in_scope = fact.source == scope_.source() && fact.stacks == scope_.stacks() &&
                          (!CountsTriggers(fact.figure) || fact.kind == scope_.kind());
    if (HasSource(fact.figure) && !in_scope) return;
    if (fact.figure == request_.figure()) return Keep(fact);
    if (request_.figure() != v1::FIGURE_STARTED_WITHOUT) return;

    // The seats are emitted last.
    if (fact.figure == v1::FIGURE_STARTED_WITH) started_with_.insert(*fact.seat);
    if (fact.figure == v1::FIGURE_SEATS && !started_with_.contains(*fact.seat)) {
      Keep({.figure = v1::FIGURE_STARTED_WITHOUT, .seat = fact.seat, .won = fact.won});
    }
  }

  // The seats are emitted last.
  void VisitForPair(const Fact& fact) {
    if (!fact.seat || fact.stacks != kAnyStacks) return;
    if (fact.figure == v1::FIGURE_HELD && !fact.source.empty()) {
      gained_at_[std::string(fact.source)][*fact.seat] = fact.turn;
    }
    if (fact.figure != v1::FIGURE_SEATS || gained_at_.size() > kPairedSources) return;
    std::vector<uint32_t> turns;
    const auto held = [&, seat = *fact.seat](std::string_view source) {
      const auto holders = gained_at_.find(ShortName(source));
      if (holders == gained_at_.end() || !holders->second.contains(seat)) return false;
      turns.push_back(holders->second.at(seat));
      return true;
    };
    if (held(scope_.source()) == (request_.figure() == v1::FIGURE_NEITHER)) return;
    if (held(request_.partner()) != (request_.figure() == v1::FIGURE_TOGETHER)) return;
    Fact found = fact;
    if (!turns.empty()) found.turn = std::ranges::max(turns);
    Keep(found);
  }

  void Keep(const Fact& fact) {
    if (request_.has_won() && fact.won != request_.won()) return;
    if (request_.has_stage() && fact.stage != request_.stage()) return;
    const Decimal rounded = RoundedForBuckets(fact.value);
    if (rounded < MinValueOf(request_).value_or(rounded)) return;
    if (rounded > MaxValueOf(request_).value_or(rounded)) return;
    ++found_;
    if (found_ <= skip_ || kept_.size() == kFactsPerPage) return;
    v1::Fact& shown = kept_.emplace_back();
    shown.set_turn(fact.turn);
    if (fact.seat) {
      shown.set_seat(*fact.seat);
      shown.set_won(fact.won);
      if (!metric_.empty()) shown.set_metric_value(metric_[*fact.seat].ToDouble());
    }
    if (CountsOffers(fact.figure)) shown.set_stage(fact.stage);
    if (CountsTriggers(fact.figure)) shown.set_value(fact.value.ToInt64());
    if (!fact.value.is_whole()) shown.set_fractional_value(fact.value.ToDouble());
  }

  const v1::ListFactsRequest& request_;
  const v1::StatsScope& scope_;
  const uint32_t skip_;
  uint64_t found_ = 0;
  std::vector<Decimal> metric_;
  std::set<Seat> started_with_;
  std::map<std::string, std::map<Seat, uint32_t>, std::less<>> gained_at_;
  std::vector<v1::Fact> kept_;
};

absl::StatusOr<std::vector<v1::Fact>> FactsOf(const MatchRepository& repository,
                                              const StoredMatch& stored, const Selection& selection,
                                              FactFilter filter, size_t& work) {
  constexpr size_t kWorkPerMatch = 2;
  work += kWorkPerMatch;
  ASSIGN_OR_RETURN(const MatchRecord match, repository.Read(stored));
  if (CountsAsOpen(match)) return std::vector<v1::Fact>();
  ASSIGN_OR_RETURN(const SeatSet seats, selection.SeatsOf(repository, match));
  std::optional<std::vector<Decimal>> metric = selection.MetricOf(match);
  if (seats == 0 || !metric) return std::vector<v1::Fact>();
  work += match.events;
  return std::move(filter).Run(repository, match, seats, *std::move(metric));
}

}  // namespace

absl::StatusOr<v1::ListFactsResponse> ListFacts(const MatchRepository& repository,
                                                const v1::ListFactsRequest& request) {
  constexpr size_t kMatchesPerRead = 256;
  constexpr size_t kWorkPerPage = 50'000;  // In events.
  ASSIGN_OR_RETURN(const auto selection,
                   Selection::Read(repository, request.filter(), request.scope()));
  RETURN_IF_ERROR(CheckFigure(request));
  ASSIGN_OR_RETURN(Cursor cursor, Cursor::Parse(request.cursor()));

  v1::ListFactsResponse response;
  size_t work = 0;
  while (true) {
    ASSIGN_OR_RETURN(const auto batch, FindMatches(repository.store(), request.filter(),
                                                   cursor.store, kMatchesPerRead));
    if (batch.empty()) return response;
    for (const StoredMatch& stored : batch) {
      auto facts =
          FactsOf(repository, stored, selection, {request, selection.scope(), cursor.done}, work);
      if (IsUnreadable(facts.status())) response.add_missed_matches(stored.id);
      if (IsUnreadable(facts.status()) || IsPruned(facts.status())) facts.emplace();
      RETURN_IF_ERROR(facts.status());
      for (v1::Fact& fact : *facts) *response.add_facts() = std::move(fact);

      const bool may_have_more = facts->size() == kFactsPerPage;
      cursor = may_have_more ? Cursor{cursor.store, cursor.done + uint32_t{kFactsPerPage}}
                             : Cursor{stored.cursor};
      if (work >= kWorkPerPage || TimeSliceIsUp() ||
          std::cmp_greater_equal(response.facts_size() + response.missed_matches_size(),
                                 kFactsPerPage)) {
        response.set_next_cursor(cursor.ToText());
        return response;
      }
    }
  }
}

}  // namespace scoresheet
