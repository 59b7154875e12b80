#include <nlohmann/json.hpp>
#include <thread>

#include "tests/engine/script/scripted.h"

namespace scoresheet::test {
namespace {

// `body` is on line 2, and `top` runs as it loads. `more` adds fields to the default export.
std::string ModuleWith(const std::string& body, const std::string& more = "",
                       const std::string& top = "") {
  return top + "; export default { apply(state, seat, action, ctx) {\n" + body +
         "\n}, name: 'test', init: () => ({}), " + more + " }";
}

Scripted JsMatch(const std::string& source, const Table::Options& options = {}) {
  return Scripted(source, options, kJavaScriptSandbox);
}

absl::Status ApplyJs(const std::string& body) {
  return JsMatch(ModuleWith(body)).table.Act(0, "{}");
}

// The JSON of an expression, worked out in `apply`.
std::string Evaluate(const std::string& expression, const std::string& top = "") {
  Scripted match = JsMatch(ModuleWith("state.v = " + expression, "", top));
  const absl::Status status = match.table.Act(0, "{}");
  if (!status.ok()) return std::string(MessageOf(status));
  const std::string state = match.State();
  return state.substr(5, state.size() - 6);
}

absl::Status LoadJs(const std::string& source) {
  return LoadScript(source, kJavaScriptSandbox).status();
}

absl::Status CheckJs(const std::string& body, const std::string& top,
                     const std::string& more = "") {
  const std::string legal = "legalActions: (state, seat) => seat ? [] : [{}], ";
  const auto rules = Must(LoadScript(ModuleWith(body, legal + more, top), kJavaScriptSandbox));
  return CheckScript(*rules, {.matches = 1, .max_turns = 3});
}

TEST(JavaScript, RunsOrdinaryCode) {
  EXPECT_EQ(Evaluate("new (class { #n = 2; get twice() { return 2 * this.#n } })().twice"), "4");
  EXPECT_EQ(Evaluate("[...(function* () { yield 1; yield 2 })()]"), "[1,2]");
  EXPECT_EQ(Evaluate(R"("e2é4".match(/(?<file>\p{L})4/u).groups.file)"), "\"é\"");
  EXPECT_EQ(Evaluate("String(2n ** 70n)"), "\"1180591620717411303424\"");
  EXPECT_EQ(Evaluate("[...new Set([3, 1, 3]), ...new Map([[{}, 7]]).values()]"), "[3,1,7]");
  EXPECT_EQ(Evaluate("[...new TextEncoder().encode('é')]"), "[195,169]");
  EXPECT_EQ(Evaluate("new TextDecoder().decode(Uint8Array.of(195, 169))"), "\"é\"");
  EXPECT_EQ(Evaluate("(b = structuredClone(a), b.m.get(1) === b && b !== a)",
                     "let b, a = {}; a.m = new Map([[1, a]])"),
            "true");
  EXPECT_EQ(Evaluate("ready", "let ready; Promise.resolve().then(() => ready = 1)"), "1");
  EXPECT_EQ(Evaluate("depth(2000)", "const depth = (n) => n && 1 + depth(n - 1)"), "2000");
}

TEST(JavaScript, NumbersAndKeysComeBackAsTheyWere) {
  Scripted match = JsMatch(
      ModuleWith("if (!action.again) return { z: 0.1 + 0.2, a: 1e20, m: 5e-324, gone: undefined };"
                 "return { same: state.z === 0.1 + 0.2 && state.a === 1e20 && state.m === 5e-324,"
                 "  keys: Object.keys(state).join(''), given: action.again };"));
  ASSERT_OK(match.table.Act(0, "{}"));
  ASSERT_OK(match.table.Act(0, R"({"again": [1.5, null]})"));
  EXPECT_EQ(match.State(), R"({"given":[1.5,null],"keys":"zam","same":true})");
}

TEST(JavaScript, WhatJsonWouldLoseIsRefusedByItsPath) {
  const std::pair<const char*, const char*> losses[] = {
      {"{ a: [1, new Map()] }", "state.v.a[1] is an instance of Map"},
      {"{ 'a b': new Set() }", "state.v[\"a b\"] is an instance of Set"},
      {"new (class Deck {})()", "state.v is an instance of Deck"},
      {"new Date()", "state.v is an instance of Date"},
      {"0 / 0", "state.v is NaN"},
      {"[-1 / 0]", "state.v[0] is -Infinity"},
      {"1n", "state.v is a bigint"},
      {"() => 1", "state.v is a function"},
      {"[1, , 3]", "state.v[1] is undefined"},
      {"Object.assign([1], { '-1': 4 })", "state.v[\"-1\"] is a property of an array"},
      {"state", "holds itself"},
      {"'\\ud800'", "state.v is not valid Unicode"},
      {"'\\udc00'", "state.v is not valid Unicode"},
  };
  for (const auto& [expression, message] : losses) {
    EXPECT_THAT(Evaluate(expression), testing::HasSubstr(message));
  }
  EXPECT_REFUSED(ApplyJs("ctx.emit({ kind: 'k', visibleTo: new Set([0]) })"), SCRIPT_FAULT,
                 "at line 2: TypeError: effect.visibleTo is an instance of Set");
}

TEST(JavaScript, ABudgetThatALargeStateHelpedToSpendSaysSo) {
  const std::string source = ModuleWith("for (;;);", "init: () => ({ text: 'x'.repeat(200000) })");
  EXPECT_REFUSED(JsMatch(source).table.Act(0, "{}"), SCRIPT_FAULT,
                 "must also cover reading and writing 200 KB of JSON");
}

TEST(JavaScript, APlainErrorRefusesAndItsLikeIsAFault) {
  EXPECT_REFUSED(ApplyJs("throw new Error('not now')"), ILLEGAL_EVENT, "not now");
  EXPECT_REFUSED(ApplyJs("throw 'not now'"), ILLEGAL_EVENT, "not now");
  EXPECT_REFUSED(ApplyJs("throw new (class extends Error {})('mine')"), ILLEGAL_EVENT, "mine");
  EXPECT_REFUSED(ApplyJs("try { ctx.reject('no') } catch {}"), ILLEGAL_EVENT, "no");
  EXPECT_REFUSED(ApplyJs("action.card.suit"), SCRIPT_FAULT, "in apply at line 2: TypeError");
  EXPECT_REFUSED(ApplyJs("throw { code: 4 }"), SCRIPT_FAULT, R"({"code":4})");
  EXPECT_REFUSED(ApplyJs("return false"), SCRIPT_FAULT, "it returned a boolean");
  EXPECT_REFUSED(ApplyJs("try { ctx.setTimer('t', 5) } catch {}"), SCRIPT_FAULT,
                 "at line 2: a timer needs an `onTimer` function");
  EXPECT_REFUSED(ApplyJs("ctx.random('die', 1.5)"), SCRIPT_FAULT,
                 "ctx.random needs a whole number");

  const Scripted viewed = JsMatch(ModuleWith("", "view() { throw new Error('oops') }"));
  EXPECT_REFUSED(viewed.table.fold().game().View(Viewer::Spectator()), SCRIPT_FAULT, "in view");
}

TEST(JavaScript, AsyncIsRefusedInEveryForm) {
  EXPECT_REFUSED(LoadJs(ModuleWith("", "async view() {}")), SCRIPT_FAULT, "`view` is async");
  EXPECT_REFUSED(LoadJs(ModuleWith("", "", "await new Promise(() => {})")), SCRIPT_FAULT, "async");
  EXPECT_REFUSED(ApplyJs("return Promise.resolve(state)"), SCRIPT_FAULT, "cannot be async");
  EXPECT_REFUSED(ApplyJs("Promise.resolve().then(() => state.n = 1)"), SCRIPT_FAULT, "async");
  EXPECT_REFUSED(ApplyJs("setTimeout(() => {})"), SCRIPT_FAULT, "setTimeout is not defined");
}

TEST(JavaScript, AModuleThatCannotLoadSaysWhy) {
  EXPECT_REFUSED(LoadJs("\n\nlet = = 1"), SCRIPT_FAULT, "at line 3: SyntaxError");
  EXPECT_REFUSED(LoadJs("import x from 'lodash'"), SCRIPT_FAULT, "`scoresheet-rules build`");
  EXPECT_REFUSED(LoadJs("export const rules = {}"), SCRIPT_FAULT, "`export default`");
  EXPECT_REFUSED(LoadJs("export default { name: 'a', init() {} }"), SCRIPT_FAULT, "`apply`");
  EXPECT_REFUSED(LoadJs("throw new Error('early')"), SCRIPT_FAULT, "at line 1: early");
  EXPECT_REFUSED(LoadJs(ModuleWith("", "profile: { a: new Map() }")), SCRIPT_FAULT, "profile.a");
  EXPECT_REFUSED(LoadJs(ModuleWith("", "seats: [2, 4]")), SCRIPT_FAULT, "`seats`");
  EXPECT_REFUSED(LoadJs("'\xFF'"), INVALID_REQUEST, "UTF-8");
  EXPECT_OK(LoadJs("\xEF\xBB\xBF" + ModuleWith("\r\n")));
}

TEST(JavaScript, ChanceAndTimeAreTheMatchsOwn) {
  Scripted lua(ScriptWith("state.v = { math.random(), ctx.random('die', 6), math.random() }"));
  Scripted js = JsMatch(ModuleWith("state.v = [kept(), ctx.random('die', 6), Math.random()]", "",
                                   "const kept = Math.random"));
  for (int turn = 0; turn < 20; ++turn) {
    ASSERT_OK(lua.table.Act(0, "{}"));
    ASSERT_OK(js.table.Act(0, "{}"));
    EXPECT_EQ(nlohmann::json::parse(js.State()), nlohmann::json::parse(lua.State()));
  }

  Scripted timed = JsMatch(ModuleWith("state.v = [ctx.now, Date.now(), new Date().getHours()]"));
  v1::NewEvent request;
  request.mutable_action()->set_json("{}");
  ASSERT_OK(timed.table.Send(request, 1'000));
  ASSERT_OK(timed.table.Send(request, 7'201'000));
  EXPECT_EQ(timed.State(), R"({"v":[7200000,7200000,2]})");
}

TEST(JavaScript, EachCallHasTheProfileInForce) {
  Scripted match = JsMatch(ModuleWith("state.v = ctx.profile.n++", "profile: { n: 1 }"));
  for (const char* expected : {R"({"v":1})", R"({"v":1})", R"({"v":7})"}) {
    ASSERT_OK(match.table.Act(0, "{}"));
    EXPECT_EQ(match.State(), expected);
    ASSERT_OK(match.table.Swap(R"({"n": 7})"));
  }
}

TEST(JavaScript, NothingPassesBetweenCallsOrThreads) {
  const auto rules = Must(LoadScript(
      ModuleWith(
          "state.v = [++calls, ({}).mark ?? 0, ctx.mark ?? 0]; Object.prototype.mark = 1;"
          "kept.push(new Uint8Array(action.bytes).fill(1)); if (action.fail) ctx.reject('no')",
          "", "let calls = 0; const kept = []"),
      kJavaScriptSandbox));
  const auto play = [&] {
    Table table = Must(Table::Start(*rules, Table::Options()));
    // Within the tracked pages, past them, and past the end of the memory.
    for (const int bytes : {10, 100'000, 3'000'000, 20'000'000, 10}) {
      EXPECT_FALSE(table.Act(0, fmt::format(R"({{"bytes":{},"fail":1}})", bytes)).ok());
      EXPECT_OK(table.Act(0, fmt::format(R"({{"bytes":{}}})", bytes)));
      EXPECT_EQ(ToJson(*Must(table.fold().game().View(Viewer::Auditor()))), R"({"v":[1,0,0]})");
    }
  };
  const std::array<std::jthread, 3> threads = {std::jthread(play), std::jthread(play),
                                               std::jthread(play)};
}

TEST(JavaScript, EveryRunawayIsAFaultAndTheMatchGoesOn) {
  const std::pair<const char*, const char*> runaways[] = {
      {"for (;;) Math.abs(1)", "at line 2: it ran past its"},
      {"for (;;) try { for (;;) {} } catch {} finally { continue }", "it ran past its"},
      {"/(a+)+b/.test('a'.repeat(50))", "it ran past its"},
      {"for (const all = []; ; ) all.push(new Uint8Array(1e6))", "out of memory"},
      {"(function down() { down() })()", "at line 2: RangeError"},
      {"JSON.parse('['.repeat(1e6))", "stack"},
  };
  for (const auto& [body, message] : runaways) {
    SCOPED_TRACE(body);
    Scripted match = JsMatch(ModuleWith(fmt::format("if (action.go) {{ {} }} state.ok = 1", body)));
    EXPECT_REFUSED(match.table.Act(0, R"({"go":1})"), SCRIPT_FAULT, message);
    EXPECT_OK(match.table.Act(0, "{}"));
  }
}

TEST(JavaScript, TheCheckFindsStateInAModulesVariableButAllowsACache) {
  EXPECT_REFUSED(CheckJs("state.pot = ++pot", "let pot = 0"), SCRIPT_FAULT,
                 "a difference in \"pot\", so it changes a variable of its module");
  EXPECT_REFUSED(CheckJs("ctx.emit({ kind: 'k', value: seen.push(1) })", "const seen = []"),
                 SCRIPT_FAULT, "only `state` is kept");
  EXPECT_REFUSED(CheckJs("last = 1", "let last = 0", "view: () => ({ last })"), SCRIPT_FAULT,
                 "in view: earlier calls made a difference");
  EXPECT_REFUSED(CheckJs("deck.pop().suit", "let deck", "init() { deck = [{}, {}]; return {} }"),
                 SCRIPT_FAULT, "only `state` is kept");
  EXPECT_REFUSED(CheckJs("ctx.profile.n++", "", "profile: { n: 1 }"), SCRIPT_FAULT, "ctx.profile");
  EXPECT_OK(CheckJs("state.v = (cache.v ||= 6 * 7) + ctx.random('die', 6)", "const cache = {}"));
}

TEST(JavaScript, TheCheckFindsAMisspeltHook) {
  EXPECT_REFUSED(CheckJs("", "", "veiw: (state) => state"), SCRIPT_FAULT, "did you mean `view`");
  EXPECT_REFUSED(CheckJs("", "", "view_action: (a) => a"), SCRIPT_FAULT,
                 "did you mean `viewAction`");
}

TEST(JavaScript, WhatItLogsReachesOnlyTheObserver) {
  std::string printed;
  const auto rules = Must(LoadScript(
      ModuleWith("console.log('hand', new Set([1]), { a: 2 }); action.a.b"), kJavaScriptSandbox,
      Pass::kAdmission, [&](const ScriptReport& report) { printed += report.printed; }));
  const absl::Status status = Must(Table::Start(*rules, Table::Options())).Act(0, "{}");
  EXPECT_EQ(printed, "hand [1] {\"a\":2}\n");
  EXPECT_THAT(std::string(status.message()), testing::Not(testing::HasSubstr("hand")));
}

}  // namespace
}  // namespace scoresheet::test
