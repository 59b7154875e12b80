// Between JSON and Lua's tables. Expected values come from nlohmann's JSON and Lua's own compiler.

#include <fmt/format.h>

#include <bit>
#include <cmath>
#include <nlohmann/json.hpp>
#include <random>

#include "engine/core/document.h"
#include "engine/core/status.h"
#include "tests/engine/script/scripted.h"

namespace scoresheet::test {
namespace {

// Random values that JSON and a Lua state can both hold.
class RandomJson {
 public:
  RandomJson(uint32_t seed, bool fractions) : random_(seed), fractions_(fractions) {}

  nlohmann::json Object(int depth) {
    nlohmann::json object;
    for (size_t left = 1 + Below(12); left > 0; --left) object[Text()] = Any(depth - 1);
    return object;
  }

 private:
  size_t Below(size_t bound) { return random_() % bound; }

  template <typename T>
  T OneOf(std::initializer_list<T> choices) {
    return std::data(choices)[Below(choices.size())];
  }

  nlohmann::json Any(int depth) {
    switch (Below(depth > 0 ? 7 : 5)) {
      case 0:
        return Below(2) == 0;
      case 1:
        return static_cast<int64_t>(random_()) >> Below(64);
      case 2:
        return OneOf<int64_t>({0, -1, INT64_MIN, INT64_MAX});
      case 3:
        if (fractions_) return Float();
        [[fallthrough]];
      case 4:
        return Text();
      case 5:
        return Object(depth);
      default:
        auto list = nlohmann::json::array();
        for (size_t left = Below(10); left > 0; --left) list.push_back(Any(depth - 1));
        return list;
    }
  }

  // None that an integer could hold, since such a one is stored as that integer.
  double Float() {
    const auto any = std::bit_cast<double>(random_());
    const bool is_integer = std::abs(any) <= 0x1p63 && any == std::trunc(any);
    if (Below(2) == 0 && std::isfinite(any) && !is_integer) return any;
    return OneOf({0.1, -2.5, 5e-324, 0x1p63, 0x1p64, -0x1p64, 0x1p70, 1.7976931348623157e308});
  }

  std::string Text() {
    std::string text;
    for (size_t left = Below(4); left > 0; --left) {
      text +=
          OneOf<std::string>({"a", "B", "#", "7", "-", "\"", "\\", "/", "{", "]", ",", "\n", "\x1f",
                              "\x7f", "é", "🂡", std::string(1, '\0'), std::string(41, 'x')});
    }
    return text;
  }

  std::mt19937_64 random_;
  bool fractions_;
};

std::string LuaLiteral(const nlohmann::json& json) {
  std::string lua;
  if (json.is_string()) {
    for (const unsigned char byte : json.get<std::string>()) lua += fmt::format("\\{}", byte);
    return "'" + lua + "'";
  }
  if (json.is_number_float()) return fmt::format("{:a}", json.get<double>());
  if (json.is_number()) return fmt::format("{:#x}", json.get<uint64_t>());
  if (json.is_boolean()) return json.dump();
  for (const auto& [key, item] : json.items()) {
    lua += (json.is_object() ? "[" + LuaLiteral(key) + "] = " : "") + LuaLiteral(item) + ", ";
  }
  return "{" + lua + "}";
}

constexpr char kComparer[] = R"(
  local function check(given, wanted)
    if type(wanted) ~= 'table' then
      assert(given == wanted and (type(given) ~= 'number' or math.type(given) == math.type(wanted)))
      return
    end
    for key, item in pairs(wanted) do check(given[key], item) end
    for key in pairs(given) do assert(wanted[key] ~= nil) end
  end
  return { name = 'test', init = function() return value end, fractional_actions = true,
           apply = function(state, seat, action) check(state, value) check(action, value) end })";

TEST(LuaJson, ReadsAndWritesRandomValuesExactly) {
  for (uint32_t seed = 0; seed < 400; ++seed) {
    const uint32_t sandbox = 1 + seed % 2;
    const nlohmann::json value = RandomJson(seed, /*fractions=*/sandbox == 2).Object(/*depth=*/3);
    SCOPED_TRACE(fmt::format("seed {}", seed));
    Scripted match("local value = " + LuaLiteral(value) + kComparer, {}, sandbox);
    Event event{.body = value.dump()};
    Fold fold = Must(Fold::Start(match.table.fold().terms()));
    ASSERT_OK(fold.Apply(event));

    const std::string state(DocumentText(*Must(fold.game().View(Viewer::Auditor()))));
    ASSERT_EQ(sandbox == 1 ? state : nlohmann::json::parse(state).dump(), value.dump());
  }
}

// Makes a few changes to random tables in `state`, of which some cannot be stored.
constexpr char kChanger[] = R"(
  local function change(state, seed)
    local function below(bound)
      seed = seed * 6364136223846793005 + 1442695040888963407
      return (seed >> 33) % bound
    end
    local tables = { state }
    for _, outer in ipairs(tables) do
      for _, item in pairs(outer) do
        if type(item) == 'table' then tables[#tables + 1] = item end
      end
    end
    for _ = 1, below(4) do
      local t, other = tables[1 + below(#tables)], tables[1 + below(#tables)]
      local key, item = next(t)
      if key == nil then key = 'new' end
      local changes = {
        function() t[key] = nil end,
        function() t[key] = 7.0 end,
        function() t[key] = nil t[key] = item end,
        function() t[#t + 1] = 'last' end,
        function() for i = 1, 20 do t['more' .. i] = i end for i = 1, 20 do t['more' .. i] = nil end end,
        function() t[key] = nil state.moved = item end,
        function() t[key] = nil for _ = 1, 28 + below(4) do item = { item } end state.deep = item end,
        function() t[key] = other end,
        function() setmetatable(t, {}) end,
        function() setmetatable({}, t) end,
        function() state.large = {} for i = 1, 5 do state.large[i] = ('x'):rep(196000 + below(999)) end end,
      }
      changes[1 + below(#changes)]()
    end
    return state
  end
  return { name = 'test',
           init = function(setup) return setup.seed and change(value, setup.seed) or value end,
           apply = function(state, seat, action) change(state, action.seed) end })";

// The state's JSON, or why it cannot be stored.
std::string Stored(const absl::Status& status, const Table* table) {
  if (!status.ok()) return std::string(MessageOf(status).substr(MessageOf(status).find(": ")));
  ByteWriter state;
  table->fold().game().Fingerprint(state);
  return state.Take();
}

// What `init` returns was never loaded, so all of it is written afresh.
TEST(LuaJson, CopiesUnchangedTablesAsItWouldWriteThem) {
  int refused = 0;
  for (uint32_t seed = 0; seed < 1'000; ++seed) {
    const uint32_t sandbox = 1 + seed % 2;
    nlohmann::json value = RandomJson(seed, /*fractions=*/sandbox == 2).Object(/*depth=*/4);
    value["padding"] = std::string(1'000, '.');
    const std::string holes = sandbox == 2 ? "value.holes = { [0] = { 1 }, [2] = {} }" : "";
    SCOPED_TRACE(fmt::format("seed {}", seed));
    Scripted match("local value = " + LuaLiteral(value) + holes + kChanger, {}, sandbox);
    const std::string input = fmt::format(R"({{"seed":{}}})", seed);
    const absl::StatusOr<Table> afresh = Table::Start(*match.rules, Table::Options{.setup = input});
    ASSERT_EQ(Stored(match.table.Act(0, input), &match.table),
              Stored(afresh.status(), afresh.ok() ? &*afresh : nullptr));
    refused += afresh.ok() ? 0 : 1;
  }
  EXPECT_GT(refused, 100);
  EXPECT_LT(refused, 500);
}

TEST(LuaJson, ChargesAsMuchForAnUnchangedTable) {
  const auto work = [](int written) {
    Scripted match(R"(return { name = 'test',
        init = function() local t = {} for i = 1, 99 do t[i] = { 1, 1, 1, 1, 1 } end return { t = t } end,
        apply = function(state, seat, action) for i = 1, 99 do state.t[i][1] = action.n end end })");
    EXPECT_OK(match.table.Act(0, fmt::format(R"({{"n":{}}})", written)));
    return match.table.fold().game().Work();
  };
  EXPECT_EQ(work(1), work(2));
}

TEST(LuaJson, RefusesADamagedAction) {
  const Scripted match(ScriptWith(""));
  Fold fold = Must(Fold::Start(match.table.fold().terms()));
  std::string deep = "1";
  for (int depth = 0; depth < 65; ++depth) deep = fmt::format(R"({{"a":{}}})", deep);
  for (const char* body : {"",
                           "1",
                           "null",
                           "[]",
                           "{",
                           "{}}",
                           "{} {}",
                           R"({"a"})",
                           R"({"a":})",
                           R"({"a":1,})",
                           R"({"a":[1}})",
                           R"({"a":[1,]})",
                           R"({"a":nul})",
                           R"({"a":truth})",
                           R"({"a":01})",
                           R"({"a":1x})",
                           R"({"a":1.5})",
                           R"({"a":[null]})",
                           R"({"a":"\q"})",
                           R"({"a":"\ud800"})",
                           R"({"a":"\udc00"})",
                           "{\"a\":\"\xff\"}",
                           deep.c_str()}) {
    SCOPED_TRACE(body);
    Event event{.body = body};
    EXPECT_REFUSED(fold.Apply(event), INVALID_REQUEST, "cannot be given this JSON");
  }
}

}  // namespace
}  // namespace scoresheet::test
