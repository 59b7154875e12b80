#include <map>

#include "engine/core/additive.h"
#include "engine/script/check.h"
#include "engine/script/script.h"
#include "tools/bots/simulation.h"
#include "tools/cli/client_command.h"
#include "tools/cli/commands/commands.h"
#include "tools/cli/commands/import_report.h"
#include "tools/cli/commands/prose.h"
#include "tools/cli/commands/script_output.h"
#include "tools/cli/commands/simulate_compare.h"
#include "tools/cli/patience.h"
#include "tools/cli/program.h"
#include "tools/client/importer.h"

namespace scoresheet::cli {
namespace {

class OutcomeTally {
 public:
  void Add(const std::string& outcome, uint32_t turns) {
    ++rows_[outcome].matches;
    rows_[outcome].turns += turns;
    ++matches_;
  }

  std::string Text() const {
    TextTable table{"OUTCOME", ">MATCHES", ">SHARE", ">MEAN TURNS"};
    for (const auto& [outcome, row] : rows_) {
      table.Add({outcome, Grouped(row.matches),
                 fmt::format("{:.1f}%", 100.0 * row.matches / matches_),
                 fmt::format("{:.1f}", 1.0 * row.turns / row.matches)});
    }
    return table.Take();
  }

 private:
  struct Row {
    uint64_t matches = 0;
    uint64_t turns = 0;
  };

  std::map<std::string, Row> rows_;
  uint64_t matches_ = 0;
};

// The mean of each seat's ranks and scores, over the matches that gave them.
class PlaceTally {
 public:
  void Add(const v1::Outcome& outcome) {
    for (int seat = 0; seat < outcome.ranks_size(); ++seat)
      seats_[seat].rank.Add(outcome.ranks(seat));
    for (int seat = 0; seat < outcome.scores_size(); ++seat)
      seats_[seat].score.Add(outcome.scores(seat));
  }

  std::string Text() const {
    TextTable table{">SEAT", ">MEAN RANK", ">MEAN SCORE"};
    for (const auto& [seat, means] : seats_) {
      table.Add({std::to_string(seat), means.rank.Text(), means.score.Text()});
    }
    return seats_.empty() ? "" : "\n" + table.Take();
  }

 private:
  struct Mean {
    double sum = 0;
    double count = 0;

    void Add(double value) {
      sum += value;
      ++count;
    }
    std::string Text() const { return count == 0 ? "-" : fmt::format("{:.2f}", sum / count); }
  };
  struct Means {
    Mean rank;
    Mean score;
  };

  std::map<int, Means> seats_;
};

class SimulateCommand final : public ClientCommand {
 public:
  void DeclareOptions(Arguments& arguments) override {
    arguments.Text("GAME", game_, "One of those that `scoresheet rules list` shows");
    arguments.Text("--version V", version_, "By default, the one that a new match gets");
    arguments.Number("--matches N", matches_, 1, "How many to play");
    arguments.Number("--seats N", seats_, 1, "By default, the fewest that the game allows");
    arguments.Text("--seed S", seed_, "Any text; the same seed plays the same matches");
    arguments.Path("--profile FILE", profile_path_, "JSON: what differs from the default profile");
    arguments.Path("--setup FILE", setup_path_, "JSON: the starting position");
    arguments.Number("--max-turns N", max_turns_, 0, "Leave a match open when it gets this far");
    arguments.Switch("--quiet", quiet_, "Print only the summary and the table of outcomes");
    patience_.Declare(arguments);
    arguments.Path("--compare PATCH", patch_path_,
                   "Store nothing: play each seed with and without this JSON patch or script");
  }

  absl::StatusOr<Exit> Run() override {
    absl::StatusOr<Exit> exit = Play();
    output_.ShowBeside(exit.status());
    return exit;
  }

 private:
  absl::StatusOr<Exit> Play() {
    const absl::StatusOr<const Ruleset*> built_in = Games().Find(game_, version_);
    std::shared_ptr<const Ruleset> script;
    if (!built_in.ok()) {
      ASSIGN_OR_RETURN(script, FetchScript());
    }
    const Ruleset* ruleset = script ? script.get() : *built_in;
    Simulation simulation{.seed = seed_, .matches = *matches_, .max_turns = 0};
    simulation.spec.set_seats(seats_.value_or(0));
    ASSIGN_OR_RETURN(*simulation.spec.mutable_profile(), ReadPayloadFile(profile_path_));
    ASSIGN_OR_RETURN(*simulation.spec.mutable_setup(), ReadPayloadFile(setup_path_));
    if (!script && version_.empty()) {
      simulation.spec.set_game(game_);
      ASSIGN_OR_RETURN(ruleset, DefaultRuleset(Games(), simulation.spec));
    }
    // A match of no turns finds a bad profile or setup before any store is made.
    RETURN_IF_ERROR(PlayMatch(*ruleset, simulation, 1).status());
    simulation.max_turns = *max_turns_;
    if (!patch_path_.empty()) {
      RETURN_IF_ERROR(CompareWithPatch({ruleset, simulation}, patch_path_, json()));
      return Exit::kOk;
    }
    if (!script) RETURN_IF_ERROR(Connect(StoreUse::kCreate));
    return PlayAndLog(*ruleset, simulation);
  }

  // Connects, and loads the service's script here, where the bots play.
  absl::StatusOr<std::shared_ptr<const Ruleset>> FetchScript() {
    RETURN_IF_ERROR(Connect(StoreUse::kIfAny));
    v1::GetScriptRequest request;
    request.set_game(game_);
    request.set_version(version_);
    ASSIGN_OR_RETURN(const auto script, client().Call(request));
    auto rules = LoadScript(script.source(), script.sandbox(), Pass::kReplay, output_.Observer());
    if (!rules.ok() || ListsLegalActions(**rules)) return rules;
    return Illegal("bots cannot play {}: its script lists no legal actions. Write `{}`.", game_,
                   script.sandbox() == kJavaScriptSandbox ? "legalActions" : "legal_actions");
  }

  absl::StatusOr<Exit> PlayAndLog(const Ruleset& ruleset, const Simulation& simulation) {
    const uint32_t seats = seats_.value_or(ruleset.info().min_seats);
    ImportReport report(json(), quiet_);
    OutcomeTally outcomes;
    PlaceTally places;
    const auto settle = [&](const v1::ImportResult& result) {
      if (result.has_error()) return report.Refused(FromError(result.error()));
      report.Stored(result, simulation.spec, seats);
      outcomes.Add(OutcomeText(result.outcome(), seats), result.turns());
      places.Add(result.outcome());
    };
    Importer importer(ImportOpener(), patience_.Get(), [&] {
      report.Flush();
      ShowProgress(Count(report.matches(), "match", "matches"),
                   1.0 * report.matches() / simulation.matches);
    });
    absl::Status status = Simulate(ruleset, simulation, [&](v1::ImportedMatch match) {
      return importer.Add(std::make_shared<v1::ImportedMatch>(std::move(match)), settle);
    });
    status.Update(importer.Finish());
    RETURN_IF_ERROR(status);

    report.PrintSummary();
    if (!json()) Write("\n" + outcomes.Text() + places.Text());
    return report.exit();
  }

  std::string game_;
  std::string version_;
  std::optional<uint32_t> matches_ = 10;
  std::optional<uint32_t> seats_;
  std::string seed_ = "1";
  std::string profile_path_;
  std::string setup_path_;
  std::string patch_path_;
  std::optional<uint32_t> max_turns_ = Simulation().max_turns;
  bool quiet_ = false;
  PatienceOption patience_;
  ScriptOutput output_{ScriptOutput::Show::kBesideFault};
};

}  // namespace

void AddSimulate(CommandLine& commands) {
  commands.Add("simulate", "Have bots play whole matches, and store them",
               "simulate relics --matches 100 --seed monday --data store",
               std::make_unique<SimulateCommand>());
}

}  // namespace scoresheet::cli
