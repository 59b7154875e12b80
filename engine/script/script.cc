#include "engine/script/script.h"

#include <chrono>

#include "engine/core/document.h"
#include "engine/core/fold.h"
#include "engine/core/limits.h"
#include "engine/core/playout.h"
#include "engine/core/status.h"
#include "engine/script/game.h"
#include "engine/script/lua/operators.h"
#include "engine/script/lua/program.h"
#include "engine/script/lua/values.h"

namespace scoresheet {
namespace {

using Clock = std::chrono::steady_clock;
using script::Entry;
using script::Program;

class ScriptRuleset : public Ruleset {
 public:
  explicit ScriptRuleset(std::unique_ptr<Program> program) : program_(std::move(program)) {}

  const Program& program() const { return *program_; }
  const RulesetInfo& info() const override { return program_->info(); }

  std::vector<v1::Problem> Validate(const Message& profile,
                                    const Message& /*setup*/) const override {
    return script::ValidateProfile(*program_, profile);
  }

  absl::StatusOr<std::unique_ptr<Game>> Start(const Message& setup, const Message& profile,
                                              uint32_t seats, Context& context) const override {
    return script::StartGame(*program_, setup, profile, seats, context);
  }

  absl::StatusOr<MessagePtr> Unpack(std::string_view action) const override {
    if (!IsUtf8(action)) return Invalid("the action is not JSON");
    return ParseMessage(*info().action, CanonicalBytes(*script::MakeDocument(std::string(action))));
  }

  absl::StatusOr<MessagePtr> ViewAction(Seat seat, std::string_view action,
                                        Viewer viewer) const override {
    if (viewer.Knows(seat)) return Unpack(action);
    MessagePtr shown;
    if (!program_->Defines(Entry::kViewAction)) return shown;
    const auto push = [&](lua_State* lua) {
      script::PushChecked(lua, action);
      lua_pushinteger(lua, seat);
      script::PushViewer(lua, viewer);
    };
    const auto read = [&](lua_State* lua) {
      if (lua_isnil(lua, -1)) return;
      shown = script::MakeDocument(script::WriteObject(lua, -1, {"action", limits::kActionBytes}));
    };
    RETURN_IF_ERROR(program_->Run(Entry::kViewAction, nullptr, push, read));
    return shown;
  }

 private:
  std::unique_ptr<Program> program_;
};

// The script as the checks run it, with its globals compared after each call.
absl::StatusOr<std::unique_ptr<Program>> LoadWatched(const Ruleset& ruleset) {
  const auto* script = dynamic_cast<const ScriptRuleset*>(&ruleset);
  if (script == nullptr) return Invalid("{} is not a script", ruleset.info().name);
  const std::string& source = script->program().source();
  // Such a string never equals the same word in an action.
  if (const auto line = script::FindNonUtf8String(source)) {
    return Invalid("line {} has a string that is not UTF-8; save the script as UTF-8", *line);
  }
  return Program::Load(source, Pass::kReplay, Program::Watch::kGlobals);
}

// Play misses a rare branch, and every branch of a game that it cannot start.
absl::Status CheckBytecode(const Program& program) {
  return Program::Load(program.source(), Pass::kReplay, Program::Watch::kAssignments).status();
}

absl::Status PlayAtRandom(const Ruleset& ruleset, uint32_t match) {
  const Bytes32 seed = Sha256({std::to_string(match)});
  ASSIGN_OR_RETURN(Terms terms, ReadTerms(ruleset, v1::MatchSpec(), seed));
  ASSIGN_OR_RETURN(Fold fold, Fold::Start(std::move(terms)));
  Playout bots(fold, seed, Playout::Style::kRandom);
  const uint32_t max_turns = ConformanceOptions().max_turns;
  while (fold.turn() < max_turns) {
    const std::optional<v1::NewEvent> action = bots.Next(fold);
    if (!action) break;
    ASSIGN_OR_RETURN(Event event, fold.Resolve(*action));
    RETURN_IF_ERROR(fold.Apply(event));
  }
  return bots.status();
}

}  // namespace

absl::StatusOr<std::shared_ptr<const Ruleset>> LoadScript(std::string source, uint32_t sandbox,
                                                          Pass pass) {
  if (sandbox != kSandboxVersion) {
    return Refuse(v1::REASON_UNKNOWN_GAME,
                  "the script needs sandbox {}, and this build has only {}", sandbox,
                  kSandboxVersion);
  }
  ASSIGN_OR_RETURN(auto program, Program::Load(std::move(source), pass, Program::Watch::kNothing));
  return std::make_shared<const ScriptRuleset>(std::move(program));
}

absl::Status CheckScript(const Ruleset& ruleset, const ConformanceOptions& options,
                         std::chrono::seconds time_limit) {
  ASSIGN_OR_RETURN(auto watched, LoadWatched(ruleset));
  const absl::Status bytecode = CheckBytecode(*watched);
  if (!ListsLegalActions(ruleset)) {
    RETURN_IF_ERROR(bytecode);
    return Invalid("the check plays the game, so the script needs a `legal_actions` function");
  }
  const Clock::time_point deadline = Clock::now() + time_limit;
  bool stopped = false;
  watched->StopWhen([&] {
    stopped = Clock::now() >= deadline;
    return stopped;
  });
  const absl::Status verdict = CheckConformance(ScriptRuleset(std::move(watched)), options);
  // Play names the turn and the line, so what it found comes first.
  if (!stopped) RETURN_IF_ERROR(verdict);
  RETURN_IF_ERROR(bytecode);
  return stopped ? absl::DeadlineExceededError("the check ran out of time") : absl::OkStatus();
}

bool ListsLegalActions(const Ruleset& ruleset) {
  const auto* script = dynamic_cast<const ScriptRuleset*>(&ruleset);
  return script != nullptr && script->program().Defines(Entry::kLegalActions);
}

absl::Status CheckSilentFaults(const Ruleset& ruleset) {
  ASSIGN_OR_RETURN(auto program, LoadWatched(ruleset));
  const Clock::time_point deadline = Clock::now() + std::chrono::seconds(1);
  program->StopWhen([deadline] { return Clock::now() >= deadline; });
  const ScriptRuleset watched(std::move(program));
  for (uint32_t match = 0; match < ConformanceOptions().matches; ++match) {
    absl::Status status = PlayAtRandom(watched, match);
    // Each error of CheckGlobalsUnchanged ends in these words.
    if (MessageOf(status).ends_with("kept between calls")) return status;
  }
  return CheckBytecode(watched.program());
}

}  // namespace scoresheet
