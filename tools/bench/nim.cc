// What a Lua ruleset costs in the engine alone: a long match of the nim example, digests included.

#include <benchmark/benchmark.h>

#include <cstdlib>
#include <fstream>
#include <iterator>
#include <vector>

#include "engine/core/fold.h"
#include "engine/core/playout.h"
#include "engine/script/script.h"

namespace scoresheet {
namespace {

// An item is an event.
void FoldNim(benchmark::State& state, Pass pass) {
  std::ifstream file(SCORESHEET_SOURCE_DIR "/examples/lua/nim.lua");
  if (!file) return state.SkipWithError("cannot read examples/lua/nim.lua");
  const auto rules = LoadScript({std::istreambuf_iterator<char>(file), {}}).value();
  v1::MatchSpec spec;
  spec.mutable_setup()->set_json(R"({"pile": 2000})");
  const Terms terms = ReadTerms(*rules, spec, {}).value();

  std::vector<v1::NewEvent> requests;
  std::vector<Event> log;
  Fold played = Fold::Start(terms).value();
  Playout playout(played, {});
  while (const std::optional<v1::NewEvent> request = playout.Next(played)) {
    requests.push_back(*request);
    if (!played.Apply(log.emplace_back(played.Resolve(*request).value())).ok()) std::abort();
  }

  while (state.KeepRunning()) {
    Fold fold = Fold::Start(terms, nullptr, pass).value();
    if (pass == Pass::kReplay) {
      for (const Event& event : log) {
        if (!fold.Replay(event).ok()) std::abort();
      }
    } else {
      for (const v1::NewEvent& request : requests) {
        Event event = fold.Resolve(request).value();
        if (!fold.Apply(event).ok()) std::abort();
      }
    }
  }
  state.SetItemsProcessed(state.iterations() * static_cast<int64_t>(log.size()));
}
BENCHMARK_CAPTURE(FoldNim, admit, Pass::kAdmission)->Iterations(100);
BENCHMARK_CAPTURE(FoldNim, replay, Pass::kReplay)->Iterations(100);

}  // namespace
}  // namespace scoresheet
