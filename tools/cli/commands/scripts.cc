#include <chrono>

#include "engine/core/fold.h"
#include "engine/script/check.h"
#include "tools/cli/client_command.h"
#include "tools/cli/commands/commands.h"
#include "tools/cli/commands/script_output.h"
#include "tools/cli/commands/viewer_page.h"

namespace scoresheet::cli {
namespace {

struct ScriptFile {
  std::string source;
  std::shared_ptr<const Ruleset> ruleset;
};

absl::StatusOr<ScriptFile> ReadScriptFile(const std::string& path, ScriptOutput& output) {
  ASSIGN_OR_RETURN(std::string source, ReadScriptSource(path));
  ASSIGN_OR_RETURN(const uint32_t sandbox, NewestSandbox(LanguageOfFile(path)));
  auto ruleset = LoadScript(source, sandbox, Pass::kAdmission, output.Observer());
  output.ShowBeside(ruleset.status());
  if (!ruleset.ok()) return Within(path, ruleset.status());
  return ScriptFile{std::move(source), *std::move(ruleset)};
}

absl::StatusOr<std::string> ReadJsonFile(const std::string& path) {
  ASSIGN_OR_RETURN(const v1::Payload payload, ReadPayloadFile(path));
  return path.empty() ? "{}" : payload.json();
}

// How many of the check's matches were played to the end.
class EndingCount {
 public:
  void Watch(ConformanceOptions& options) {
    max_turns_ = options.max_turns;
    options.on_last_state = [this](const Fold& fold) {
      ++matches_;
      if (!fold.finished()) ++unfinished_;
    };
  }

  void Warn() const {
    if (unfinished_ == 0) return;
    Remark("{} of {} never ended within {}. If the game is that long, raise --max-turns.",
           unfinished_, Count(matches_, "match", "matches"), Count(max_turns_, "turn"));
  }

  uint32_t matches() const { return matches_; }
  uint32_t unfinished() const { return unfinished_; }

 private:
  uint32_t max_turns_ = 0;
  uint32_t matches_ = 0;
  uint32_t unfinished_ = 0;
};

// How a script is played to check it.
class CheckOptions {
 public:
  void Declare(Arguments& arguments) {
    arguments.Number("--matches N", matches_, 1, "How many matches the check plays");
    arguments.Number("--max-turns N", max_turns_, 1, "How far it plays each");
    arguments.Number("--seats N", seats_, 1, "By default, every number that the game allows");
    arguments.Path("--setup FILE", setup_path_, "JSON: their starting position");
    arguments.Path("--profile FILE", profile_path_, "JSON: what differs from the default profile");
    arguments.Path("--swap FILE", swap_path_, "JSON: a profile to swap in during play");
  }

  absl::StatusOr<ConformanceOptions> Read() const {
    ConformanceOptions options{
        .matches = *matches_, .max_turns = *max_turns_, .seats = seats_.value_or(0)};
    ASSIGN_OR_RETURN(options.setup, ReadJsonFile(setup_path_));
    ASSIGN_OR_RETURN(options.profile, ReadJsonFile(profile_path_));
    if (!swap_path_.empty()) {
      ASSIGN_OR_RETURN(options.swaps.emplace_back(), ReadJsonFile(swap_path_));
    }
    return options;
  }

 private:
  std::optional<uint32_t> matches_ = ConformanceOptions().matches;
  std::optional<uint32_t> max_turns_ = ConformanceOptions().max_turns;
  std::optional<uint32_t> seats_;
  std::string setup_path_;
  std::string profile_path_;
  std::string swap_path_;
};

class RulesAddCommand final : public ClientCommand {
 public:
  void DeclareOptions(Arguments& arguments) override {
    arguments.Path("[FILE]", path_, "A .js, .wasm or .lua file; - is Lua on standard input");
    arguments.Text("--log-only NAME", log_only_, "Instead, add a game that has no rules here");
    arguments.Switch("--draft", draft_, "Store it, but give it only to matches that name it");
    arguments.Path("--viewer PAGE", viewer_path_, "HTML: the page that draws it in the console");
    arguments.Switch("--no-check", no_check_, "Add it without playing it first");
    check_.Declare(arguments);
  }

  absl::StatusOr<Exit> Run() override {
    if (path_.empty() == log_only_.empty()) return CouldNotRun("give one of FILE and --log-only");
    v1::SetViewerPageRequest viewer;
    if (!viewer_path_.empty()) {
      ASSIGN_OR_RETURN(*viewer.mutable_html(), ReadViewerPage(viewer_path_));
    }
    v1::AddRulesetRequest request;
    request.set_log_only(log_only_);
    request.set_no_check(no_check_);
    request.set_draft(draft_);
    if (!path_.empty()) {
      ASSIGN_OR_RETURN(const ConformanceOptions options, check_.Read());
      ASSIGN_OR_RETURN(ScriptFile script, ReadScriptFile(path_, output_));
      if (!no_check_ && !Passes(*script.ruleset, options)) return Exit::kFinding;
      request.set_source(std::move(script.source));
      request.set_language(LanguageOfFile(path_));
    }
    RETURN_IF_ERROR(Connect(StoreUse::kCreate));
    ASSIGN_OR_RETURN(const auto added, client().Call(request));
    RETURN_IF_ERROR(AddViewer(added, std::move(viewer)));

    const v1::Ruleset& ruleset = added.ruleset();
    if (json()) {
      JsonLine().AddFields(ruleset).AddFields(added, {"ruleset"}).Print();
    } else if (draft_ && added.previous_version() != ruleset.version()) {
      Say("{} {}, version {}. The newest is still {}.",
          added.duplicate() ? "Already stored" : "Stored", ruleset.name(), ruleset.version(),
          added.previous_version());
    } else if (added.previous_version() == ruleset.version()) {
      Say("{}: {} is at version {}.", viewer_path_.empty() ? "Nothing to do" : "Stored the viewer",
          ruleset.name(), ruleset.version());
    } else if (added.duplicate()) {
      Say("Set {} to version {}, which was already stored.", ruleset.name(), ruleset.version());
    } else {
      Say("Added {}, version {}.", ruleset.name(), ruleset.version());
    }
    return Exit::kOk;
  }

 private:
  absl::Status AddViewer(const v1::AddRulesetResponse& added, v1::SetViewerPageRequest viewer) {
    viewer.set_game(added.ruleset().name());
    viewer.set_version(added.ruleset().version());
    if (!viewer.html().empty()) return client().Call(viewer).status();
    if (added.duplicate() || added.previous_version().empty()) return absl::OkStatus();
    v1::GetViewerPageRequest before;
    before.set_game(viewer.game());
    before.set_version(added.previous_version());
    if (const auto page = client().Call(before); page.ok() && !page->html().empty()) {
      Remark("The version before has a viewer, and this one has none. Give it one with --viewer.");
    }
    return absl::OkStatus();
  }

  bool Passes(const Ruleset& script, const ConformanceOptions& options) {
    const bool playable = ListsLegalActions(script);
    if (!playable) {
      Remark(
          "{} lists no legal actions, so the check cannot play it, and may miss what it keeps "
          "outside `state`.",
          path_);
    }
    const absl::Status verdict = playable ? Play(script, options) : CheckSilentFaults(script);
    if (verdict.ok()) return true;
    output_.ShowBeside(verdict);
    Report(Within(path_, verdict));
    Remark("It was not added. Fix it, give the check a --setup or --seats, or pass --no-check.");
    return false;
  }

  static absl::Status Play(const Ruleset& script, ConformanceOptions options) {
    constexpr std::chrono::seconds kTimeLimit(3);
    const ConformanceOptions defaults;
    const bool asked = options.matches > defaults.matches || options.max_turns > defaults.max_turns;
    uint32_t turns = 0;
    options.on_turn = [&] { ++turns; };
    EndingCount endings;
    endings.Watch(options);
    absl::Status verdict =
        asked ? CheckScript(script, options) : CheckScript(script, options, kTimeLimit);
    if (verdict.ok()) {
      Remark("The check played {}.", Count(turns, "turn"));
      endings.Warn();
    }
    if (!absl::IsDeadlineExceeded(verdict)) return verdict;
    Remark("The check played {}, and stopped at its limit of {} s. `rules check` has none.",
           Count(turns, "turn"), kTimeLimit.count());
    // It may not have got past the first turn, and random play is far quicker.
    return CheckSilentFaults(script);
  }

  std::string path_;
  std::string log_only_;
  std::string viewer_path_;
  bool no_check_ = false;
  bool draft_ = false;
  CheckOptions check_;
  ScriptOutput output_{ScriptOutput::Show::kBesideFault};
};

// It takes the same options as its neighbours, but never connects.
class RulesCheckCommand final : public ClientCommand {
 public:
  void DeclareOptions(Arguments& arguments) override {
    arguments.Path("FILE", path_, "A .js, .wasm or .lua file; - is Lua on standard input");
    check_.Declare(arguments);
  }

  absl::StatusOr<Exit> Run() override {
    ASSIGN_OR_RETURN(ConformanceOptions options, check_.Read());
    EndingCount endings;
    endings.Watch(options);
    ASSIGN_OR_RETURN(const ScriptFile script, ReadScriptFile(path_, output_));
    const RulesetInfo& info = script.ruleset->info();
    const absl::Status verdict = CheckScript(*script.ruleset, options);

    if (json()) {
      JsonLine line;
      line.Add("name", info.name).Add("version", info.version).Add("passed", verdict.ok());
      line.Add("matches", endings.matches()).Add("unfinished", endings.unfinished());
      if (!verdict.ok()) line.Add("error", MessageOf(verdict));
      line.Print();
    } else if (verdict.ok()) {
      Say("{} passes, as version {}.", info.name, info.version);
    }
    if (verdict.ok()) {
      endings.Warn();
      return Exit::kOk;
    }
    output_.ShowBeside(verdict);
    Report(Within(path_, verdict));
    return Exit::kFinding;
  }

 private:
  std::string path_;
  CheckOptions check_;
  ScriptOutput output_{ScriptOutput::Show::kAll};
};

}  // namespace

void AddScripts(CommandLine& commands) {
  commands.Add("rules add", "Check a script, and store it as the newest version of its game",
               "rules add examples/lua/nim.lua", std::make_unique<RulesAddCommand>());
  commands.Add("rules check", "Play a script and look for faults; it needs no server or store",
               "rules check examples/lua/nim.lua", std::make_unique<RulesCheckCommand>());
}

}  // namespace scoresheet::cli
