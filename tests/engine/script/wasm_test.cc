#include "absl/strings/escaping.h"
#include "engine/script/wasm/wasmtime.h"
#include "tests/engine/script/scripted.h"

namespace scoresheet::test {
namespace {

std::string FromWat(const std::string& text) {
  wasm_byte_vec_t bytes;
  wasmtime_error_t* error = wasmtime_wat2wasm(text.data(), text.size(), &bytes);
  EXPECT_EQ(error, nullptr) << script::wasm::TakeMessage(error);
  return error == nullptr ? script::wasm::TakeBytes(bytes) : "";
}

// Builds a module in the text format, whose `init` gives {}.
class Wat {
 public:
  Wat& Import(std::string_view name, std::string_view type,
              std::string_view module = "scoresheet_v1") {
    imports_ += fmt::format(R"((import "{}" "{}" (func ${} {})))", module, name, name, type);
    return *this;
  }

  // The address and the size of a constant, as two operands.
  std::string Text(std::string_view text) {
    fields_ += fmt::format("(data (i32.const {}) \"{}\")", end_, absl::CEscape(std::string(text)));
    end_ += text.size();
    return fmt::format("(i32.const {}) (i32.const {})", end_ - text.size(), text.size());
  }

  std::string Result(std::string_view json) { return "(call $result " + Text(json) + ")"; }

  std::string With(const std::string& apply, const std::string& more = "") {
    const std::string declare = Result(R"({"name":"test"})");
    const std::string init = Result("{}");
    return FromWat(fmt::format(
        R"((module (import "scoresheet_v1" "result" (func $result (param i32 i32))) {}
             (memory (export "memory") 1) {} {} (func (export "declare") {})
             (func (export "init") {}) (func $apply (export "apply") (local $n i32) {})))",
        imports_, fields_, more, declare, init, apply));
  }

 private:
  std::string imports_;
  std::string fields_;
  size_t end_ = 0;
};

Scripted WasmMatch(const std::string& module) { return Scripted(module, {}, kWasmSandbox); }
absl::Status ApplyWasm(const std::string& module) { return WasmMatch(module).table.Act(0, "{}"); }
absl::Status LoadWasm(const std::string& module) {
  return LoadScript(module, kWasmSandbox).status();
}

absl::Status GiveState(std::string_view json) {
  Wat wat;
  return ApplyWasm(wat.With(wat.Result(json)));
}

TEST(Wasm, MemoryAndGlobalsArePutBackAfterEveryCall) {
  // It traps unless the start function's work is there, and no earlier call's.
  const std::string apply = R"(
      (if (i32.ne (global.get $calls) (i32.const 7)) (then unreachable))
      (if (i32.ne (i32.load (i32.const 60000)) (i32.const 0)) (then unreachable))
      (if (i32.ne (memory.size) (i32.const 1)) (then unreachable))
      (global.set $calls (i32.const 8)) (i32.store (i32.const 60000) (i32.const 1)))";
  const std::string more = R"((global $calls (mut i32) (i32.const 0)) (start $start)
      (func $start (global.set $calls (i32.add (global.get $calls) (i32.const 7)))))";
  for (const char* growth : {"", "(drop (memory.grow (i32.const 1)))"}) {
    Scripted match = WasmMatch(Wat().With(apply + growth, more));
    for (int turn = 0; turn < (*growth == '\0' ? 5'000 : 5); ++turn) {
      ASSERT_OK(match.table.Act(0, "{}"));
    }
  }
}

TEST(Wasm, WhatWouldOutlastACallIsRefused) {
  EXPECT_REFUSED(
      LoadWasm(Wat().With("(table.set (i32.const 0) (ref.null func))", "(table 1 funcref)")),
      SCRIPT_FAULT, "table.set, which would outlast a call");
  EXPECT_REFUSED(LoadWasm(Wat().With("(data.drop $d)", "(data $d \"x\")")), SCRIPT_FAULT,
                 "data.drop");
  EXPECT_REFUSED(LoadWasm(Wat().With("", "(global (mut funcref) (ref.null func))")), SCRIPT_FAULT,
                 "holds a reference");
}

TEST(Wasm, AModuleThatCannotLoadSaysWhy) {
  EXPECT_REFUSED(LoadWasm("(module)"), INVALID_REQUEST, "binary format");
  EXPECT_REFUSED(LoadWasm(Wat().With("").substr(0, 40)), SCRIPT_FAULT, "unexpected end");
  EXPECT_REFUSED(LoadWasm(FromWat("(module)")), SCRIPT_FAULT, "export its `memory`");
  EXPECT_REFUSED(LoadWasm(FromWat(R"((module (memory (export "memory") 1)))")), SCRIPT_FAULT,
                 "`declare`");
  EXPECT_REFUSED(LoadWasm(FromWat("(module (memory 2000))")), SCRIPT_FAULT, "64 MiB");
  EXPECT_REFUSED(LoadWasm(FromWat("(module (memory 1 1 shared))")), SCRIPT_FAULT, "threads");
  EXPECT_REFUSED(LoadWasm(FromWat("(module (memory i64 1))")), SCRIPT_FAULT, "memory64");
  EXPECT_REFUSED(LoadWasm(Wat().Import("open", "", "env").With("")), SCRIPT_FAULT,
                 R"("open" from "env", which the host lacks)");
  EXPECT_REFUSED(LoadWasm(Wat().Import("emit", "(param i64 i64)").With("")), SCRIPT_FAULT,
                 "has another type");
  EXPECT_REFUSED(LoadWasm(Wat().With("", R"((func (export "view") (param externref)))")),
                 SCRIPT_FAULT, "`view` must be a function with 0 parameters");
}

TEST(Wasm, AModuleThatIsSlowToCompileIsRefused) {
  // Each local is live across every loop, which costs the compiler their product.
  std::string locals;
  std::string loops;
  std::string uses;
  for (int i = 0; i < 2'500; ++i) {
    locals += " i32";
    loops += fmt::format("(loop (br_if 0 (local.tee {} (i32.load (i32.const 0)))))", i);
    uses += fmt::format("(i32.store (i32.const 0) (local.get {}))", i);
  }
  EXPECT_REFUSED(
      LoadWasm(Wat().With("", "(func (local" + locals + ") (loop" + loops + uses + "(br 0)))")),
      SCRIPT_FAULT, "compiling it took");
}

TEST(Wasm, WildPointersAreFaults) {
  for (const char* operands : {"(i32.const 65535) (i32.const 2)", "(i32.const -1) (i32.const 2)",
                               "(i32.const 8) (i32.const -4)"}) {
    SCOPED_TRACE(operands);
    EXPECT_REFUSED(
        ApplyWasm(
            Wat().Import("emit", "(param i32 i32)").With(fmt::format("(call $emit {})", operands))),
        SCRIPT_FAULT, "its memory ends at 65536");
    EXPECT_REFUSED(ApplyWasm(Wat().With(fmt::format("(call $result {})", operands))), SCRIPT_FAULT,
                   "bytes");
  }
  EXPECT_REFUSED(
      ApplyWasm(Wat()
                    .Import("argument", "(param i32 i32 i32) (result i32)")
                    .With("(drop (call $argument (i32.const 0) (i32.const 65535) (i32.const 9)))")),
      SCRIPT_FAULT, "its memory ends at 65536");
  EXPECT_REFUSED(ApplyWasm(Wat().With("(i32.store (i32.const 65536) (i32.const 1))")), SCRIPT_FAULT,
                 "outside its memory");
}

TEST(Wasm, AStateMustBeOneJsonObject) {
  EXPECT_OK(GiveState(R"( {"a": [null, true, -0, 1e300, 100000000000000000000, "\u00e9"]} )"));
  for (const char* bad :
       {"", "{", "{}}", "{},{}", "{}],[{}", R"({"a":01})", R"({"a":nul})", R"({"a":truex})",
        R"({"a":1e999})", R"({"a":1,})", R"({"a" 1})", R"({"a":[1 2]})"}) {
    EXPECT_REFUSED(GiveState(bad), SCRIPT_FAULT, "is not JSON") << bad;
  }
  for (const char* bytes : {"\xFF", "\xC3", "\xC0\x80", "\xED\xA0\x80", "\n"}) {
    EXPECT_REFUSED(GiveState(fmt::format(R"({{"a":"{}"}})", bytes)), SCRIPT_FAULT, "is not JSON");
  }
  EXPECT_REFUSED(GiveState("[]"), SCRIPT_FAULT, "state must be an object");
  EXPECT_REFUSED(GiveState("{\"a\":" + std::string(5'000, '[') + std::string(5'000, ']') + "}"),
                 SCRIPT_FAULT, "more than 32 deep");
}

TEST(Wasm, EveryRunawayIsAFault) {
  EXPECT_REFUSED(ApplyWasm(Wat().With("(loop (br 0))")), SCRIPT_FAULT, "it ran past its");
  EXPECT_REFUSED(ApplyWasm(Wat().With("(call $apply)")), SCRIPT_FAULT, "deep recursion");
  EXPECT_REFUSED(ApplyWasm(Wat().With(
                     "(loop (memory.fill (i32.const 0) (i32.const 1) (i32.const 65536)) (br 0))")),
                 SCRIPT_FAULT, "it ran past its");
  Scripted hog =
      WasmMatch(Wat().With("(loop (br_if 0 (i32.ge_s (memory.grow (i32.const 1)) (i32.const 0))))"
                           "(if (i32.eq (memory.size) (i32.const 1024)) (then unreachable))"));
  EXPECT_REFUSED(hog.table.Act(0, "{}"), SCRIPT_FAULT, "aborted");
}

TEST(Wasm, AReplayHasMoreStackThanAnAdmission) {
  const auto rules =
      Must(LoadScript(Wat().With("(call $down (i32.const 100000))",
                                 "(func $down (param i32) (if (local.get 0) (then"
                                 "  (call $down (i32.sub (local.get 0) (i32.const 1))))))"),
                      kWasmSandbox));
  const Table table = Must(Table::Start(*rules, Table::Options()));
  Fold fold = Must(Fold::Start(table.fold().terms()));
  Event event{.body = "{}"};
  EXPECT_REFUSED(fold.Apply(event), SCRIPT_FAULT, "deep recursion");
  event.sequence = event.turn = event.number = 1;
  EXPECT_THAT(std::string(fold.Replay(event).message()), testing::HasSubstr("digest"));
}

TEST(Wasm, TheWholeApiIsThere) {
  Wat wat;
  wat.Import("set_timer", "(param i32 i32 i64 i32 i32)").Import("clear_timer", "(param i32 i32)");
  wat.Import("eliminate", "(param i32)").Import("retract", "(param i32)");
  wat.Import("finish", "(param i32 i32)").Import("now", "(result i64)");
  for (const char* name : {"seats", "turn", "sender"}) wat.Import(name, "(result i32)");
  const std::string kept = wat.Text("kept");
  const std::string gone = wat.Text("gone");
  const std::string apply = fmt::format(
      R"((call $set_timer {0} (i64.add (call $now) (i64.const 5)) {2})
         (call $set_timer {1} (i64.const 1) (i32.const 0) (i32.const 0)) (call $clear_timer {1})
         (if (i32.eq (call $turn) (i32.const 2)) (then
           (call $retract (i32.const 1)) (call $eliminate (i32.sub (call $seats) (i32.const 1))))))",
      kept, gone, wat.Text(R"("all")"));
  const std::string on_timer = fmt::format(
      R"((func (export "on_timer") (if (i32.eq (call $sender) (i32.const 2)) (then (call $finish {})))))",
      wat.Text(R"({"ranks":[1,2],"scores":[2.5,0]})"));
  Scripted match = WasmMatch(wat.With(apply, on_timer));
  ASSERT_OK(match.table.Act(0, "{}"));
  ASSERT_OK(match.table.Act(0, "{}"));
  EXPECT_EQ(match.table.Effects("retracted").size(), 1);
  EXPECT_EQ(match.table.fold().in_play(), SeatBit(0));
  const std::vector<Timer> timers = match.table.fold().clock().timers();
  ASSERT_EQ(timers.size(), 1);
  EXPECT_EQ(std::tuple(timers[0].name, timers[0].due_ms, timers[0].audience.spectators),
            std::tuple("kept", 5, true));
  ASSERT_OK(match.table.Send(TimerRequest(timers[0])));
  EXPECT_EQ(match.table.fold().outcome().value().scores, (std::vector{2.5, 0.0}));
}

TEST(Wasm, WasiPrintsAndOpensNothing) {
  constexpr char kWasi[] = "wasi_snapshot_preview1";
  Wat wat;
  wat.Import("fd_write", "(param i32 i32 i32 i32) (result i32)", kWasi);
  wat.Import("path_open", "(param i32 i32 i32 i32 i32 i64 i64 i32 i32) (result i32)", kWasi);
  wat.Import("proc_exit", "(param i32)", kWasi);
  wat.Text("hello\n");
  const std::string apply = R"(
      (i32.store (i32.const 1004) (i32.const 6))
      (drop (call $fd_write (i32.const 2) (i32.const 1000) (i32.const 1) (i32.const 1008)))
      (call $proc_exit (call $path_open (i32.const 3) (i32.const 0) (i32.const 0) (i32.const 5)
          (i32.const 0) (i64.const 0) (i64.const 0) (i32.const 0) (i32.const 0))))";
  std::string printed;
  const auto rules =
      Must(LoadScript(wat.With(apply), kWasmSandbox, Pass::kAdmission,
                      [&](const ScriptReport& report) { printed += report.printed; }));
  EXPECT_REFUSED(Must(Table::Start(*rules, Table::Options())).Act(0, "{}"), SCRIPT_FAULT,
                 "it exited with status 52");
  EXPECT_EQ(printed, "hello\n");
}

}  // namespace
}  // namespace scoresheet::test
