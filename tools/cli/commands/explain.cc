#include <algorithm>

#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "services/base/json_diff.h"
#include "tools/cli/client_command.h"
#include "tools/cli/commands/commands.h"
#include "tools/cli/commands/prose.h"

namespace scoresheet::cli {
namespace {

// One item of a list, wrapped under its own first word.
void PrintListItem(std::string_view mark, const std::string& text) {
  constexpr size_t kMarkWidth = 6;
  constexpr size_t kTextWidth = 90;
  std::string lines = Indented(Wrapped(Printable(text), kTextWidth), kMarkWidth);
  Write(lines.replace(0, kMarkWidth, fmt::format("{:>{}} ", mark, kMarkWidth - 1)));
}

std::string SeatAndPlayer(const v1::Match& match, uint32_t seat) {
  const bool named = std::cmp_less(seat, match.players_size()) && !match.players()[seat].empty();
  return named ? fmt::format("{} (seat {})", match.players()[seat], seat)
               : fmt::format("seat {}", seat);
}

void PrintMatchHeading(const v1::Match& match) {
  Say("{}", MatchHeading(match));
  if (match.has_parent()) {
    Say("A fork of {} at turn {}.", match.parent().match(), match.parent().turn());
  }
}

std::string SenderText(const v1::Event& event, const v1::Match& match) {
  if (event.has_timer()) return "the server";
  std::string seat = SeatAndPlayer(match, event.seat());
  if (event.sender() == v1::SENDER_SEAT) return seat;
  return fmt::format("the {}, for {}", EnumWord(v1::Sender_Name(event.sender())), seat);
}

void PrintTurnEvent(const v1::ExplainTurnResponse& turn) {
  if (!turn.has_event()) return Say("Turn 0 is the start.");
  for (const v1::Event& event : turn.before()) Say("Before it, {}.", event.description());
  const v1::Event& event = turn.event();
  Say("Turn {} of {} was sent by {}{}:", turn.turn(), turn.match().turns(),
      SenderText(event, turn.match()),
      event.has_at() ? fmt::format(", at {} UTC", TimeText(event.at())) : "");
  PrintListItem("", event.description());
  if (turn.has_retracted_at_turn()) {
    Say("It was taken back at turn {}, so its effects count in no figure.",
        turn.retracted_at_turn());
  }
}

void PrintTurnProfile(const v1::ExplainTurnResponse& turn) {
  const std::string which =
      turn.has_swapped_at_turn()
          ? fmt::format("the profile swapped in after turn {}", turn.swapped_at_turn())
          : "the match's starting profile";
  if (turn.profile_changes().empty()) return Say("It was played under {}: the defaults.", which);
  Say("It was played under {}, which changes these defaults:", which);
  for (const v1::FieldChange& change : turn.profile_changes())
    PrintListItem("", ChangeText(change));
  if (turn.profile_changes_omitted() > 0) {
    PrintListItem("", fmt::format("and {} more", Grouped(turn.profile_changes_omitted())));
  }
}

// For a sentence that says what did not happen. Only a viewer who sees all is shown the seed.
std::string_view SightCaveat(const v1::Match& match) {
  return match.raw_seed().empty() ? ", as far as this viewer may see" : "";
}

void PrintTurnStory(const v1::ExplainTurnResponse& turn) {
  const v1::Match& match = turn.match();
  const std::string_view caveat = SightCaveat(match);
  PrintMatchHeading(match);
  Say("");
  PrintTurnEvent(turn);
  PrintTurnProfile(turn);

  Say("");
  if (turn.effects().empty()) {
    Say("No rule reported anything{}.", caveat);
  } else if (std::ranges::any_of(turn.effects(), &v1::Effect::reported)) {
    Say("What the client reported, which no rule checked{}:", caveat);
  } else {
    Say("What the rules did, in order{}:", caveat);
  }
  for (int i = 0; i < turn.effects_size(); ++i) {
    PrintListItem(fmt::format("{}.", i + 1), EffectText(turn.effects(i)));
  }
  if (!turn.idle().empty()) Say("Held, but with no effect in this turn{}:", caveat);
  for (const v1::IdleRelic& idle : turn.idle()) {
    const std::string holder = match.seats() > 1 ? " of " + SeatAndPlayer(match, idle.seat()) : "";
    PrintListItem("-", fmt::format("{}{}, {}. {}", idle.source(), holder,
                                   Count(idle.stacks(), "stack"), idle.rule()));
  }
  if (turn.idle_omitted() > 0) {
    PrintListItem("", fmt::format("and {} more", Grouped(turn.idle_omitted())));
  }
  if (turn.has_outcome()) {
    Say("The match ended here: {}.", OutcomeText(turn.outcome(), match));
    PrintPlaces(turn.outcome(), match.players());
  }
}

std::string TimesText(uint64_t times) { return times == 1 ? "once" : Count(times, "time"); }

// Rules need not report all that a relic does, so silence alone does not show that it did nothing.
std::string DeedsText(const v1::RelicAccount& relic) {
  if (relic.triggers() > 0) {
    return fmt::format("acted {}, first at turn {}", TimesText(relic.triggers()),
                       relic.turns().empty() ? 0 : relic.turns(0));
  }
  if (relic.other_effects() > 0) {
    return fmt::format("had {}, first at turn {}", Count(relic.other_effects(), "effect"),
                       relic.first_other_turn());
  }
  return relic.excuses().empty() ? "has no effect on record" : "never acted";
}

std::string RelicAccountText(const v1::RelicAccount& relic, std::string_view caveat) {
  std::string text = relic.source();
  if (relic.has_gained_at_turn()) {
    text += relic.gained_at_turn() == 0
                ? ", held from the start,"
                : fmt::format(", gained at turn {},", relic.gained_at_turn());
  }
  text += fmt::format(" {}{}.", DeedsText(relic), caveat);
  std::vector<std::string> excuses;
  for (const v1::RelicAccount::Excuse& excuse : relic.excuses()) {
    excuses.push_back(fmt::format("{} ({}, last at turn {})",
                                  absl::StrReplaceAll(excuse.reason(), {{"_", " "}}),
                                  TimesText(excuse.times()), excuse.last_turn()));
  }
  return excuses.empty() ? text
                         : text + " Why it stayed silent: " + absl::StrJoin(excuses, "; ") + ".";
}

class ExplainCommand final : public ClientCommand {
 public:
  void DeclareOptions(Arguments& arguments) override {
    arguments.Text("MATCH", id_, "The id of the match");
    arguments.Number("--turn N", turn_, 0, "This turn; without it, the match's turning points");
    viewer_.Declare(arguments);
  }

  absl::StatusOr<Exit> Run() override {
    RETURN_IF_ERROR(Connect(StoreUse::kExisting));
    RETURN_IF_ERROR(turn_ ? TellTurn() : ExplainMatch());
    return Exit::kOk;
  }

 private:
  absl::Status TellTurn() {
    v1::ExplainTurnRequest request;
    request.set_match(id_);
    request.set_turn(*turn_);
    *request.mutable_viewer() = viewer_.Get();
    ASSIGN_OR_RETURN(const v1::ExplainTurnResponse turn, client().Call(request));
    if (!json()) {
      PrintTurnStory(turn);
      return absl::OkStatus();
    }
    JsonLine line;
    line.Add("match", id_).AddFields(turn, {"match", "event"});
    if (turn.has_event()) {
      line.AddFields(turn.event(),
                     {"turn", "effects", "proposal", "digest", "drawing", "stored_body"});
    }
    line.Print();
    return absl::OkStatus();
  }

  absl::Status ExplainMatch() {
    v1::ExplainMatchRequest request;
    request.set_match(id_);
    *request.mutable_viewer() = viewer_.Get();
    return client().Stream(request, [this](const v1::ExplainMatchResponse& page) {
      if (json()) {
        PrintLines(page);
      } else {
        PrintOutline(page);
      }
      return CheckOutput();
    });
  }

  void PrintLines(const v1::ExplainMatchResponse& page) const {
    for (const auto& moment : page.moments())
      JsonLine().Add("match", id_).AddFields(moment).Print();
    for (const auto& relic : page.relics()) JsonLine().Add("match", id_).AddFields(relic).Print();
  }

  void PrintOutline(const v1::ExplainMatchResponse& page) {
    if (page.has_match()) {
      const v1::Match& match = page.match();
      caveat_ = SightCaveat(match);
      PrintMatchHeading(match);
      Say("After {}: {}.", Count(match.turns(), "turn"), OutcomeText(match.outcome(), match));
      PrintPlaces(match.outcome(), match.players());
      if (!page.moments().empty()) Say("");
    }
    for (const v1::Moment& moment : page.moments()) {
      std::string text = moment.description();
      if (moment.has_retracted_at_turn()) {
        text += fmt::format(" (taken back at turn {})", moment.retracted_at_turn());
      }
      moments_.Add(
          {std::to_string(moment.turn()), EnumWord(v1::Moment::Kind_Name(moment.kind())), text});
    }
    Write(moments_.Take());
    if (!page.relics().empty()) Say("");
    for (const v1::RelicAccount& relic : page.relics()) {
      PrintListItem("-", RelicAccountText(relic, caveat_));
    }
    if (page.relics_cut()) Say("There are more. `effects --match {}` lists what each did.", id_);
  }

  std::string id_;
  std::optional<uint32_t> turn_;
  ViewerOptions viewer_;
  std::string_view caveat_;
  TextTable moments_{">TURN", "KIND", "WHAT HAPPENED"};
};

class DiffStateCommand final : public ClientCommand {
 public:
  void DeclareOptions(Arguments& arguments) override {
    arguments.Text("MATCH", id_, "The id of the match");
    arguments.Number("--from N", from_, 0, "One turn; by default the one before --to");
    arguments.Number("--to N", to_, 0, "The other");
    arguments.Require("--to");
    viewer_.Declare(arguments);
  }

  absl::StatusOr<Exit> Run() override {
    RETURN_IF_ERROR(Connect(StoreUse::kExisting));
    v1::DiffStateRequest request;
    request.set_match(id_);
    request.set_from_turn(from_.value_or(std::max(*to_, 1U) - 1));
    request.set_to_turn(*to_);
    *request.mutable_viewer() = viewer_.Get();
    ASSIGN_OR_RETURN(const v1::DiffStateResponse diff, client().Call(request));
    for (const v1::FieldChange& change : diff.changes()) {
      if (json()) {
        PrintLine(change);
      } else {
        Say("{}", ChangeText(change));
      }
    }
    if (diff.omitted() > 0) Remark("{} more do not fit one reply.", Grouped(diff.omitted()));
    if (diff.changes().empty() && !json()) {
      Say("The state is the same at turns {} and {}, as far as this viewer may see.",
          request.from_turn(), *to_);
    }
    return Exit::kOk;
  }

 private:
  static void PrintLine(const v1::FieldChange& change) {
    const auto value = [](const std::string& json) { return json.empty() ? "null" : json; };
    JsonLine line;
    line.Add("path", change.path()).AddJson("before", value(change.before()));
    line.AddJson("after", value(change.after())).Print();
  }

  std::string id_;
  std::optional<uint32_t> from_;
  std::optional<uint32_t> to_;
  ViewerOptions viewer_;
};

}  // namespace

void AddExplain(CommandLine& commands) {
  commands.Add("explain", "Say what happened in a turn, and why", "explain m1 --turn 5",
               std::make_unique<ExplainCommand>());
  commands.Add("diff", "List what changed in the state between two turns",
               "diff m1 --from 4 --to 9", std::make_unique<DiffStateCommand>());
}

}  // namespace scoresheet::cli
