#include "tools/bots/simulation.h"

#include <algorithm>
#include <optional>
#include <vector>

#include "engine/core/fold.h"
#include "engine/core/playout.h"
#include "engine/core/status.h"
#include "services/base/executor.h"

namespace scoresheet {
namespace {

v1::MatchSpec SimulatedSpec(const Ruleset& ruleset, const Simulation& simulation, uint32_t index) {
  v1::MatchSpec spec = simulation.spec;
  spec.set_game(ruleset.info().name);
  spec.set_version(ruleset.info().version);
  spec.set_seed(fmt::format("{}/{}", simulation.seed, index));
  return spec;
}

// Adds the actions to `log`, unless that is null.
absl::StatusOr<Fold> PlayWithBots(const Ruleset& ruleset, const v1::MatchSpec& spec,
                                  uint32_t max_turns, v1::ImportedMatch* log) {
  ASSIGN_OR_RETURN(Terms terms, ReadTerms(ruleset, spec, /*drawn_seed=*/{}));
  ASSIGN_OR_RETURN(Fold fold, Fold::Start(std::move(terms)));
  Playout bots(fold, Sha256({"bots for ", spec.seed()}));
  while (fold.turn() < max_turns) {
    std::optional<v1::NewEvent> action = bots.Next(fold);
    absl::Status status = bots.status();
    if (action) {
      absl::StatusOr<Event> event = fold.Resolve(*action);
      status = event.ok() ? fold.Apply(*event) : event.status();
    }
    if (!status.ok())
      return Within(fmt::format("seed {}, turn {}", Quote(spec.seed()), fold.turn()), status);
    if (!action) break;
    if (log != nullptr) *log->add_events() = *std::move(action);
  }
  return fold;
}

}  // namespace

absl::StatusOr<v1::ImportedMatch> PlayMatch(const Ruleset& ruleset, const Simulation& simulation,
                                            uint32_t index) {
  if (ruleset.info().log_only)
    return Invalid("{} has no rules for bots to play by", ruleset.info().name);
  v1::ImportedMatch match;
  match.set_simulated(true);
  *match.mutable_spec() = SimulatedSpec(ruleset, simulation, index);
  RETURN_IF_ERROR(PlayWithBots(ruleset, match.spec(), simulation.max_turns, &match).status());
  return match;
}

absl::StatusOr<Fold> PlayToEnd(const Ruleset& ruleset, const Simulation& simulation,
                               uint32_t index) {
  return PlayWithBots(ruleset, SimulatedSpec(ruleset, simulation, index), simulation.max_turns,
                      nullptr);
}

absl::Status Simulate(const Ruleset& ruleset, const Simulation& simulation,
                      const std::function<bool(v1::ImportedMatch)>& take) {
  constexpr size_t kMatchesPerCore = 32;
  for (uint32_t done = 0; done < simulation.matches;) {
    const size_t batch = std::min<size_t>(simulation.matches - done, kMatchesPerCore * CoreCount());
    std::vector<absl::StatusOr<v1::ImportedMatch>> played(batch);
    ParallelFor(batch, [&](size_t i) { played[i] = PlayMatch(ruleset, simulation, done + i + 1); });
    for (absl::StatusOr<v1::ImportedMatch>& match : played) {
      RETURN_IF_ERROR(match.status());
      if (!take(*std::move(match))) return absl::OkStatus();
    }
    done += batch;
  }
  return absl::OkStatus();
}

}  // namespace scoresheet
