// What a script costs in the engine alone: a long match of the nim example in each language,
// digests included.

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
void FoldNim(benchmark::State& state, const char* path, uint32_t sandbox, Pass pass) {
  std::ifstream file(path);
  if (!file) return state.SkipWithError("cannot read the example");
  const auto rules = LoadScript({std::istreambuf_iterator<char>(file), {}}, sandbox).value();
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

constexpr char kLua[] = SCORESHEET_SOURCE_DIR "/examples/lua/nim.lua";
constexpr char kJavaScript[] = SCORESHEET_BUILD_DIR "/examples/nim.js";
constexpr char kWasm[] = SCORESHEET_BUILD_DIR "/examples/nim.wasm";
BENCHMARK_CAPTURE(FoldNim, lua_admit, kLua, kLuaSandbox, Pass::kAdmission);
BENCHMARK_CAPTURE(FoldNim, lua_replay, kLua, kLuaSandbox, Pass::kReplay);
BENCHMARK_CAPTURE(FoldNim, javascript_admit, kJavaScript, kJavaScriptSandbox, Pass::kAdmission);
BENCHMARK_CAPTURE(FoldNim, javascript_replay, kJavaScript, kJavaScriptSandbox, Pass::kReplay);
BENCHMARK_CAPTURE(FoldNim, wasm_admit, kWasm, kWasmSandbox, Pass::kAdmission);
BENCHMARK_CAPTURE(FoldNim, wasm_replay, kWasm, kWasmSandbox, Pass::kReplay);

}  // namespace
}  // namespace scoresheet
