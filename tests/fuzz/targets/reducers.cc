// An input is a setup, a profile, and then steps, each on a line:
//
//   0{"move":"e4"}   a seat and its action
//   ~{"goal":5}      the referee swaps the profile
//   !0BYTES          a seat and an action as stored, which a damaged log could hold
//   anything else    each byte picks one of the legal actions

#include <nlohmann/json.hpp>
#include <sstream>

#include "engine/core/json.h"
#include "engine/core/payload.h"
#include "engine/core/playout.h"
#include "engine/games/builtin.h"
#include "engine/script/script.h"
#include "tests/fuzz/targets/targets.h"
#include "tests/support/table.h"
#include "tests/support/testing.h"

namespace scoresheet::fuzz {
namespace {

class FuzzedMatch {
 public:
  explicit FuzzedMatch(const Terms& terms)
      : fold_(test::Must(Fold::Start(terms))), start_(fold_.Snapshot()) {}

  void Step(std::string_view line) {
    v1::NewEvent request;
    const auto seat = [&](size_t at) {
      return static_cast<uint8_t>(line[at]) % fold_.terms().seats;
    };
    if (line.size() >= 2 && line[0] == '!') {
      Apply({.seat = seat(1), .body = std::string(line.substr(2))});
    } else if (line.size() >= 2 && line[1] == '{' && line[0] == '~') {
      request.set_sender(v1::SENDER_REFEREE);
      *request.mutable_propose()->mutable_profile() = JsonPayload(line.substr(1));
      Send(request);
    } else if (line.size() >= 2 && line[1] == '{') {
      request.set_seat(seat(0));
      *request.mutable_action() = JsonPayload(line.substr(1));
      Send(request);
    } else {
      for (const char pick : line) PlayLegal(pick);
    }
  }

  void CheckReplay() const {
    absl::StatusOr<Fold> again = Fold::Restore(fold_.terms(), start_);
    Require(again.ok(), "the start restores");
    for (const Event& event : log_) Require(again->Replay(event).ok(), "the log replays");
    again = Fold::Restore(fold_.terms(), fold_.Snapshot());
    Require(again.ok() && again->digest() == fold_.digest(), "the end restores");
    for (const Viewer viewer : {Viewer::Auditor(), Viewer::Spectator(), Viewer::InSeat(0)}) {
      const absl::StatusOr<MessagePtr> view = fold_.game().View(viewer);
      Require(view.ok() && IsUtf8(fold_.ruleset().Draw(**view)), "a state can be drawn");
    }
  }

 private:
  void PlayLegal(uint8_t pick) {
    for (Seat seat = 0; seat < fold_.terms().seats; ++seat) {
      const std::vector<MessagePtr> legal = test::Must(fold_.LegalActions(seat));
      if (legal.empty()) continue;
      v1::NewEvent request;
      request.set_seat(seat);
      *request.mutable_action() = ToPayload(*legal[pick % legal.size()]);
      return Require(Send(request), "a legal action is accepted");
    }
  }

  bool Send(const v1::NewEvent& request) {
    absl::StatusOr<Event> event = fold_.Resolve(request);
    return event.ok() && Apply(*std::move(event));
  }

  bool Apply(Event event) {
    const std::string before = fold_.Snapshot();
    if (event.kind == EventKind::kAction) fold_.game().Describe(event.seat, event.body);
    std::vector<Effect> effects;
    if (!fold_.Apply(event, &effects).ok()) {
      Require(fold_.Snapshot() == before, "a refusal changes nothing");
      return false;
    }
    for (const Effect& effect : effects) {
      Require(effect.kind != effect_kind::kEffectsCut, "effects keep within their limit");
      Require(IsUtf8(fold_.ruleset().Describe(effect)), "an effect can be described");
    }
    if (event.kind == EventKind::kAction) {
      Require(fold_.ruleset().Unpack(event.body).ok(), "an accepted action unpacks");
    }
    log_.push_back(std::move(event));
    return true;
  }

  Fold fold_;
  const std::string start_;
  std::vector<Event> log_;
};

absl::Status Play(const Ruleset& ruleset, std::string_view input) {
  std::istringstream lines{std::string(input)};
  test::Table::Options options;
  std::getline(std::getline(lines, options.setup), options.profile);
  ASSIGN_OR_RETURN(const test::Table table, test::Table::Start(ruleset, options));
  FuzzedMatch match(table.fold().terms());
  for (std::string line; std::getline(lines, line);) match.Step(line);
  match.CheckReplay();
  return absl::OkStatus();
}

// A few turns by the game's bots, and one step of each other kind.
std::string Seed(const Ruleset& ruleset, const std::string& setup, const std::string& profile) {
  std::string seed = fmt::format("{}\n{}\n", setup, profile);
  test::Table table = test::Must(test::Table::Start(ruleset, {setup, profile}));
  Playout bots(table.fold(), Bytes32{});
  for (int turn = 0; turn < 6; ++turn) {
    const std::optional<v1::NewEvent> next = bots.Next(table.fold());
    if (!next || !table.Send(*next).ok()) break;
    const MessagePtr action = test::Must(ruleset.Unpack(table.log().back().body));
    seed += fmt::format("{}{}\n", next->seat(), ToJson(*action));
  }
  if (!table.log().empty()) seed += fmt::format("!0{}\n", table.log().back().body);
  return seed + "~{}\nfuzzer\n";
}

// The goldens' setups and profiles use most of what each game has.
std::vector<std::string> GameSeeds(const Ruleset& ruleset) {
  std::vector<std::string> seeds = {Seed(ruleset, "{}", ToJson(*ruleset.info().default_profile))};
  for (const auto& entry : std::filesystem::directory_iterator(test::SourcePath("tests/goldens"))) {
    const std::string name = entry.path().filename();
    if (!name.starts_with(ruleset.info().name + "-") || !name.ends_with(".plan")) continue;
    const std::string plan = test::ReadFile(entry.path());
    const size_t start = plan.find(R"({"game")");
    const auto spec = nlohmann::json::parse(plan.substr(start, plan.find('\n', start) - start));
    if (spec.at("version") != ruleset.info().version) continue;
    const auto part = [&](const char* key) { return spec.contains(key) ? spec[key].dump() : "{}"; };
    seeds.push_back(Seed(ruleset, part("setup"), part("profile")));
  }
  if (ruleset.info().log_only) {
    seeds.emplace_back(R"({}
{}
0{"data":1,"visible_to":"all","effects":[{"kind":"roll","value":3,"details":{"a":true}}]})");
  }
  return seeds;
}

}  // namespace

std::vector<Target> ReducerTargets() {
  Registry games = BuiltinGames();
  games.Add(test::Must(LoadScript(test::ReadFile(test::SourcePath("examples/lua/plunder.lua")))));
  std::vector<Target> targets;
  for (const std::shared_ptr<const Ruleset>& ruleset : games.all()) {
    const RulesetInfo& info = ruleset->info();
    targets.push_back({info.sandbox != 0 ? "lua" : info.name + "-" + info.version,
                       [ruleset](std::string_view input) { return Play(*ruleset, input); },
                       [ruleset] { return GameSeeds(*ruleset); }});
  }
  return targets;
}

}  // namespace scoresheet::fuzz
