#include "engine/script/check.h"

#include <algorithm>

#include "engine/core/fold.h"
#include "engine/core/payload.h"
#include "engine/core/playout.h"
#include "engine/core/status.h"
#include "engine/script/fault.h"
#include "engine/script/script_ruleset.h"

namespace scoresheet {
namespace {

using Clock = std::chrono::steady_clock;
using script::Hook;
using script::ScriptRuleset;

// The script as the checks run it. `hidden` gets the first fault that no caller would be told of.
absl::StatusOr<std::unique_ptr<ScriptRuleset>> Watch(const Ruleset& ruleset, absl::Status& hidden) {
  const auto* rules = dynamic_cast<const ScriptRuleset*>(&ruleset);
  if (rules == nullptr) return Invalid("{} is not a script", ruleset.info().name);
  ASSIGN_OR_RETURN(std::unique_ptr<script::Runtime> watched, rules->runtime().Watched());
  const auto observe = [rules, &hidden](const ScriptReport& report) {
    for (const Hook hook : {Hook::kDescribe, Hook::kCatalogue}) {
      if (report.hook == script::InfoOf(hook).name) hidden.Update(report.fault);
    }
    if (rules->observer()) rules->observer()(report);
  };
  return std::make_unique<ScriptRuleset>(std::move(watched), rules->info().version,
                                         rules->info().sandbox, observe);
}

absl::StatusOr<Fold> StartTrial(const Ruleset& rules, const ConformanceOptions& options,
                                uint32_t match) {
  v1::MatchSpec spec;
  spec.set_seats(options.seats);
  *spec.mutable_setup() = JsonPayload(options.setup);
  *spec.mutable_profile() = JsonPayload(options.profile);
  ASSIGN_OR_RETURN(Terms terms, ReadTerms(rules, spec, Sha256({std::to_string(match)})));
  return Fold::Start(std::move(terms));
}

absl::Status PlayAtRandom(Fold& fold, const ConformanceOptions& options) {
  Playout bots(fold, Sha256({AsBytes(fold.terms().seed)}), Playout::Style::kRandom);
  while (fold.turn() < options.max_turns) {
    const std::optional<v1::NewEvent> request = bots.Next(fold);
    if (!request) break;
    ASSIGN_OR_RETURN(Event event, fold.Resolve(*request));
    RETURN_IF_ERROR(fold.Apply(event));
    if (options.on_turn) options.on_turn();
  }
  return bots.status();
}

absl::Status WithSeats(uint32_t seats, const absl::Status& status) {
  return Within(fmt::format("with {} seat{}", seats, seats == 1 ? "" : "s"), status);
}

absl::Status CheckEveryTable(const Ruleset& rules, ConformanceOptions options, bool quick) {
  const RulesetInfo& info = rules.info();
  if (options.seats != 0 || info.min_seats == info.max_seats) {
    return CheckConformance(rules, options);
  }

  // Random play is far cheaper than the suite, so every number of seats gets that first.
  std::vector<uint32_t> playable;
  for (options.seats = info.min_seats; options.seats <= info.max_seats; ++options.seats) {
    absl::StatusOr<Fold> fold = StartTrial(rules, options, /*match=*/0);
    if (!fold.ok() && ReasonOf(fold.status()) == v1::REASON_INVALID_REQUEST) continue;  // Rejected.
    RETURN_IF_ERROR(
        WithSeats(options.seats, fold.ok() ? PlayAtRandom(*fold, options) : fold.status()));
    playable.push_back(options.seats);
  }
  if (playable.empty()) playable = {info.min_seats};  // The suite will say why.
  if (quick) playable.resize(1);

  // The suite's cost grows with the seats, so a large table gets only its first turn.
  constexpr uint32_t kLargestFullCheck = 8;
  for (const uint32_t seats : playable) {
    options.seats = seats;
    if (seats > std::max(kLargestFullCheck, playable.front())) {
      options.matches = options.max_turns = 1;
      options.on_last_state = nullptr;
    }
    RETURN_IF_ERROR(WithSeats(seats, CheckConformance(rules, options)));
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status CheckScript(const Ruleset& ruleset, const ConformanceOptions& options,
                         std::optional<std::chrono::seconds> time_limit) {
  absl::Status hidden;
  ASSIGN_OR_RETURN(const auto watched, Watch(ruleset, hidden));
  const absl::Status lint = watched->runtime().Lint();
  if (!ListsLegalActions(ruleset)) {
    RETURN_IF_ERROR(lint);
    return Invalid("the check plays the game, so the script needs a `{}` function",
                   watched->script().camel_case ? "legalActions" : "legal_actions");
  }
  watched->Catalogue(*watched->info().default_profile, /*stacks=*/1);

  bool stopped = false;
  if (time_limit) {
    watched->StopWhen([&stopped, deadline = Clock::now() + *time_limit] {
      stopped = Clock::now() >= deadline;
      return stopped;
    });
  }
  absl::Status verdict = CheckEveryTable(*watched, options, time_limit.has_value());
  // Play names the turn and the line, so a fault that it found comes first. Any other failure may
  // follow from a misspelling.
  if (ReasonOf(verdict) == v1::REASON_SCRIPT_FAULT) return verdict;
  RETURN_IF_ERROR(lint);
  RETURN_IF_ERROR(hidden);
  return stopped ? absl::DeadlineExceededError("the check ran out of time") : verdict;
}

bool ListsLegalActions(const Ruleset& ruleset) {
  const auto* rules = dynamic_cast<const ScriptRuleset*>(&ruleset);
  return rules != nullptr && rules->script().Defines(Hook::kLegalActions);
}

absl::Status CheckSilentFaults(const Ruleset& ruleset) {
  absl::Status hidden;
  ASSIGN_OR_RETURN(const auto watched, Watch(ruleset, hidden));
  const Clock::time_point deadline = Clock::now() + std::chrono::seconds(1);
  watched->StopWhen([deadline] { return Clock::now() >= deadline; });
  const ConformanceOptions options;
  for (uint32_t match = 0; match < options.matches; ++match) {
    absl::StatusOr<Fold> fold = StartTrial(*watched, options, match);
    absl::Status status = fold.ok() ? PlayAtRandom(*fold, options) : fold.status();
    if (MessageOf(status).ends_with(script::kOnlyStateIsKept)) return status;
  }
  return watched->runtime().Lint();
}

}  // namespace scoresheet
