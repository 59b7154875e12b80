#include "tools/cli/commands/prose.h"

#include <algorithm>
#include <numeric>

#include "absl/strings/ascii.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/time/time.h"
#include "services/matches/present.h"
#include "tools/terminal/table.h"
#include "tools/terminal/text.h"

namespace scoresheet::cli {
namespace {

constexpr size_t kTurnWidth = 4;
constexpr size_t kEffectWidth = 88;

std::string SeatName(uint32_t seat, const Players& players) {
  const auto index = static_cast<int>(seat);
  if (index < players.size() && !players[index].empty()) return players[index];
  return fmt::format("seat {}", seat);
}

std::string CauseText(const v1::Outcome& outcome) {
  switch (outcome.reason()) {
    case v1::END_REASON_RESIGNED:
      return "resignation";
    case v1::END_REASON_AGREED:
      return "agreement";
    case v1::END_REASON_TIMEOUT:
      return "time";
    case v1::END_REASON_ABANDONED:
      return "abandoned";
    case v1::END_REASON_DECLARED:
      return "declared";
    default:
      return outcome.detail().empty() ? "by the rules"
                                      : absl::StrReplaceAll(outcome.detail(), {{"_", " "}});
  }
}

}  // namespace

std::string PlayersText(const Players& players) {
  if (std::all_of(players.begin(), players.end(), std::mem_fn(&std::string::empty))) return "";
  std::string text = SeatName(0, players);
  for (int seat = 1; seat < players.size(); ++seat) text += " vs " + SeatName(seat, players);
  return text;
}

std::string MatchHeading(const v1::Match& match) {
  const std::string players = PlayersText(match.players());
  return fmt::format("{}: {}{}{}", match.match(), match.game(), players.empty() ? "" : ", ",
                     players);
}

std::string WinnersText(const Seats& winners, uint32_t seats, const Players& players) {
  if (seats == 1) return winners.empty() ? "lost" : "won";
  if (winners.empty()) return seats == 0 ? "no winner" : "drawn";
  if (winners.size() == 1) return SeatName(winners[0], players) + " wins";
  return fmt::format("seats {} win", absl::StrJoin(winners, ", "));
}

std::string OutcomeText(const v1::Outcome& outcome, uint32_t seats, const Players& players) {
  if (outcome.reason() == v1::END_REASON_UNSPECIFIED) return "open";
  std::string winners = WinnersText(outcome.winners(), seats, players);
  if (outcome.reason() == v1::END_REASON_ABANDONED && winners == "drawn") winners = "no winner";
  const std::string cause = CauseText(outcome);
  return cause == winners ? cause : fmt::format("{} ({})", winners, cause);
}

std::string OutcomeText(const v1::Outcome& outcome, const v1::Match& match) {
  return OutcomeText(outcome, match.seats(), match.players()) +
         (match.voided() ? ", but voided by a verdict" : "");
}

std::string PlacedOutcomeText(const v1::Outcome& outcome, uint32_t seats) {
  return OutcomeText(outcome, seats) + DescribePlaces(outcome.ranks(), outcome.scores());
}

void PrintPlaces(const v1::Outcome& outcome, const Players& players, size_t indent) {
  std::vector<int> seats(std::max(outcome.ranks_size(), outcome.scores_size()));
  if (seats.empty()) return;
  std::iota(seats.begin(), seats.end(), 0);
  const auto rank = [&](int seat) { return seat < outcome.ranks_size() ? outcome.ranks(seat) : 0; };
  std::ranges::stable_sort(seats, {}, rank);
  TextTable table{">RANK", ">SEAT", "PLAYER", ">SCORE"};
  for (const int seat : seats) {
    table.Add({rank(seat) == 0 ? "-" : std::to_string(rank(seat)), std::to_string(seat),
               seat < players.size() && !players[seat].empty() ? players[seat] : "-",
               seat < outcome.scores_size() ? fmt::to_string(outcome.scores(seat)) : "-"});
  }
  Write(Indented(table.Take(), indent));
}

std::string EffectText(const v1::Effect& effect) {
  if (!effect.description().empty()) return effect.description();
  return fmt::format("{} from {} on {}: {}", effect.kind(), effect.source(), effect.target(),
                     effect.has_fractional_value() ? fmt::to_string(effect.fractional_value())
                                                   : fmt::to_string(effect.value()));
}

std::string EnumWord(const std::string& name) {
  return absl::AsciiStrToLower(name.substr(name.rfind('_') + 1));
}

std::string TimeText(const google::protobuf::Timestamp& time) {
  return absl::FormatTime("%F %T", absl::FromUnixSeconds(time.seconds()), absl::UTCTimeZone());
}

void Transcript::Print(const v1::StreamMatchResponse& page) {
  if (page.has_match()) {
    if (match_.match().empty()) {
      Say("{}{}", margin_, MatchHeading(page.match()));
      Say("");
    }
    match_ = page.match();
  }
  if (!page.start_effects().empty() || !page.start_drawing().empty()) {
    Say("{}{:>{}}  The start", margin_, 0, kTurnWidth);
    PrintEffects(page.start_effects(), page.start_drawing());
  }
  for (const v1::Event& event : page.events()) Print(event);
}

void Transcript::Print(const v1::Event& event) const {
  const bool is_turn =
      event.has_action() || event.has_leave() || (event.has_timer() && !event.timer().dropped());
  const std::string turn = is_turn ? std::to_string(event.turn()) : "";
  // With one seat it is plain who acts, and other events' descriptions name their sender.
  std::string actor;
  if (event.has_action() && event.sender() == v1::SENDER_REFEREE) {
    actor = fmt::format("the referee, for {}: ", SeatName(event.seat(), match_.players()));
  } else if (event.has_action() && match_.seats() > 1) {
    actor = SeatName(event.seat(), match_.players()) + ": ";
  }
  Say("{}{:>{}}  {}{}", margin_, turn, kTurnWidth, actor, event.description());
  PrintEffects(event.effects(), event.drawing());
}

void Transcript::PrintEffects(const google::protobuf::RepeatedPtrField<v1::Effect>& effects,
                              const std::string& drawing) const {
  for (const v1::Effect& effect : effects) {
    const std::string text = Wrapped(Printable(EffectText(effect)), kEffectWidth);
    Write(Indented(text, margin_.size() + kTurnWidth + 4));
  }
  if (!drawing.empty()) Write("\n" + Indented(drawing, margin_.size() + kTurnWidth + 2) + "\n");
}

void Transcript::PrintEnding() const {
  if (!match_.finished()) return Say("{}The match is still open.", margin_);
  Say("{}After {}: {}.", margin_, Count(match_.turns(), "turn"),
      OutcomeText(match_.outcome(), match_));
  PrintPlaces(match_.outcome(), match_.players(), margin_.size() + 2);
}

}  // namespace scoresheet::cli
