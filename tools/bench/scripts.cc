// What a script costs in the engine alone: a long match, digests included. Nim's state is a few
// bytes, and the deck's is 10 KB.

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

struct Script {
  const char* path;
  uint32_t sandbox;
  const char* setup = "{}";
};

// An item is an event.
void FoldScript(benchmark::State& state, const Script& script, Pass pass) {
  std::ifstream file(script.path);
  if (!file) return state.SkipWithError("cannot read the script");
  const auto rules = LoadScript({std::istreambuf_iterator<char>(file), {}}, script.sandbox).value();
  v1::MatchSpec spec;
  spec.mutable_setup()->set_json(script.setup);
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

constexpr char kPile[] = R"({"pile": 2000})";
constexpr Script kNimLua{SCORESHEET_SOURCE_DIR "/examples/lua/nim.lua", kLuaSandbox, kPile};
constexpr Script kNimJs{SCORESHEET_BUILD_DIR "/examples/nim.js", kJavaScriptSandbox, kPile};
constexpr Script kNimWasm{SCORESHEET_BUILD_DIR "/examples/nim.wasm", kWasmSandbox, kPile};
constexpr Script kDeckLua{SCORESHEET_SOURCE_DIR "/tools/bench/deck/deck.lua", kLuaSandbox};
constexpr Script kDeckJs{SCORESHEET_SOURCE_DIR "/tools/bench/deck/deck.js", kJavaScriptSandbox};

BENCHMARK_CAPTURE(FoldScript, nim_lua_admit, kNimLua, Pass::kAdmission);
BENCHMARK_CAPTURE(FoldScript, nim_lua_replay, kNimLua, Pass::kReplay);
BENCHMARK_CAPTURE(FoldScript, nim_javascript_admit, kNimJs, Pass::kAdmission);
BENCHMARK_CAPTURE(FoldScript, nim_javascript_replay, kNimJs, Pass::kReplay);
BENCHMARK_CAPTURE(FoldScript, nim_wasm_admit, kNimWasm, Pass::kAdmission);
BENCHMARK_CAPTURE(FoldScript, nim_wasm_replay, kNimWasm, Pass::kReplay);
BENCHMARK_CAPTURE(FoldScript, deck_lua_admit, kDeckLua, Pass::kAdmission);
BENCHMARK_CAPTURE(FoldScript, deck_lua_replay, kDeckLua, Pass::kReplay);
BENCHMARK_CAPTURE(FoldScript, deck_javascript_admit, kDeckJs, Pass::kAdmission);
BENCHMARK_CAPTURE(FoldScript, deck_javascript_replay, kDeckJs, Pass::kReplay);

}  // namespace
}  // namespace scoresheet
