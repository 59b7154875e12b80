// An input is the memory of a module that calls the WebAssembly ABI as it says. Its first byte
// counts the calls. From address 4, each has six words: the import's number, and five operands.
// Whatever follows is there for them to point at.

#include <array>
#include <cstring>

#include "engine/script/script.h"
#include "engine/script/wasm/wasmtime.h"
#include "tests/fuzz/targets/targets.h"
#include "tests/support/table.h"
#include "tests/support/testing.h"

namespace scoresheet::fuzz {
namespace {

struct AbiImport {
  std::string_view name;
  std::string_view operands;  // `i` is an i32, and `I` an i64.
  bool returns = false;
  std::string_view module = "scoresheet_v1";
};

constexpr std::string_view kWasi = "wasi_snapshot_preview1";
constexpr auto kAbiImports = std::to_array<AbiImport>({
    {"reject", "ii"},  // So the calls cannot run on past the input.
    {"result", "ii"},
    {"emit", "ii"},
    {"finish", "ii"},
    {"profile", "ii", true},
    {"random", "iii", true},
    {"argument", "iii", true},
    {"set_timer", "iiIii"},
    {"clear_timer", "ii"},
    {"eliminate", "i"},
    {"retract", "i"},
    {"print", "ii"},
    {"fd_write", "iiii", true, kWasi},
    {"clock_time_get", "iIi", true, kWasi},
    {"random_get", "ii", true, kWasi},
    {"environ_sizes_get", "ii", true, kWasi},
});

std::string InterpreterModule() {
  std::string imports;
  std::string calls;
  for (size_t number = 0; const AbiImport& import : kAbiImports) {
    std::string types;
    std::string operands;
    for (size_t offset = 4; const char type : import.operands) {
      types += type == 'I' ? " i64" : " i32";
      operands += fmt::format("({} offset={} (local.get $at))",
                              type == 'I' ? "i64.load32_s" : "i32.load", offset);
      offset += 4;
    }
    imports += fmt::format(R"((import "{0}" "{1}" (func ${1} (param{2}) {3})))", import.module,
                           import.name, types, import.returns ? "(result i32)" : "");
    calls += fmt::format("(if (i32.eq (local.get $import) (i32.const {})) (then (call ${} {}) {}))",
                         number++, import.name, operands, import.returns ? "drop" : "");
  }
  const std::string text = fmt::format(
      R"((module {} (memory (export "memory") 1) (data (i32.const 60000) "{{}}{{\"name\":\"abi\"}}")
           (func (export "declare") (call $result (i32.const 60002) (i32.const 14)))
           (func (export "init") (call $result (i32.const 60000) (i32.const 2)))
           (func (export "on_timer"))
           (func (export "apply") (local $at i32) (local $left i32) (local $import i32)
             (drop (call $argument (i32.const 2) (i32.const 0) (i32.const 60000)))
             (local.set $left (i32.load8_u (i32.const 0))) (local.set $at (i32.const 4))
             (loop $next (if (local.get $left) (then
               (local.set $import (i32.rem_u (i32.load (local.get $at)) (i32.const {}))) {}
               (local.set $at (i32.add (local.get $at) (i32.const 24)))
               (local.set $left (i32.sub (local.get $left) (i32.const 1))) (br $next)))))))",
      imports, kAbiImports.size(), calls);
  wasm_byte_vec_t bytes;
  Require(wasmtime_wat2wasm(text.data(), text.size(), &bytes) == nullptr, "the module is valid");
  return script::wasm::TakeBytes(bytes);
}

absl::Status CallAbi(const Ruleset& rules, std::string_view input) {
  const test::Table table = test::Must(test::Table::Start(rules, test::Table::Options()));
  const Terms& terms = table.fold().terms();
  Fold fold = test::Must(Fold::Start(terms));
  Event event{.body = std::string(input)};
  std::vector<Effect> effects;
  if (absl::Status status = fold.Apply(event, &effects); !status.ok()) {
    Require(fold.Snapshot() == table.fold().Snapshot(), "a refusal changes nothing");
    return status;
  }
  Require(test::Must(Fold::Start(terms)).Replay(event).ok(), "the event replays");
  Require(Fold::Restore(terms, fold.Snapshot()).ok(), "the state restores");
  Require(IsUtf8(rules.Draw(*test::Must(fold.game().View(Viewer::Auditor())))), "it can be drawn");
  for (const Effect& effect : effects) Require(IsUtf8(effect.ToString()), "an effect can be sent");
  return absl::OkStatus();
}

// One call, whose first two operands point at `text`.
std::string OneCall(uint32_t import, std::string_view text, uint32_t third = 0) {
  const std::array<uint32_t, 7> words = {1, import, 28, static_cast<uint32_t>(text.size()), third};
  std::string input(sizeof(words), '\0');
  std::memcpy(input.data(), words.data(), sizeof(words));
  return input.append(text);
}

std::vector<std::string> AbiSeeds() {
  return {OneCall(1, R"({"a":[1,-2.5e3,null,true,"\u00e9\ud83d\ude00"],"b":{}})"),
          OneCall(2, R"({"kind":"k","value":1.5,"details":{"a":"b"},"visible_to":[0]})"),
          OneCall(3, R"({"ranks":[1,2],"scores":[3,0],"detail":"d"})"),
          OneCall(5, "die", 6),
          OneCall(7, "turn", 1'000),
          OneCall(11, "line")};
}

}  // namespace

Target AbiTarget() {
  const auto rules = test::Must(LoadScript(InterpreterModule(), kWasmSandbox));
  return {"wasm-abi", [rules](std::string_view input) { return CallAbi(*rules, input); }, AbiSeeds};
}

}  // namespace scoresheet::fuzz
