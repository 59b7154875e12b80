#include "engine/script/game.h"

#include <nlohmann/json.hpp>

#include "engine/core/document.h"
#include "engine/core/limits.h"
#include "engine/core/status.h"
#include "engine/script/lua/stack.h"
#include "engine/script/lua/tables.h"
#include "engine/script/lua/values.h"

namespace scoresheet::script {
namespace {

// The rest of the limit is for what the fold adds to a snapshot.
constexpr Output kState{"state", limits::kStateBytes - 64 * limits::kKiB, /*comes_back=*/true};

absl::Status CheckDocument(const Message& document, const std::string& name) {
  ASSIGN_OR_RETURN(const nlohmann::json json, ReadDocument(document));
  return CheckInput(json, name);
}

// Reads the list on top of the stack.
std::vector<MessagePtr> ReadActions(lua_State* lua) {
  std::vector<MessagePtr> actions;
  if (lua_isnil(lua, -1)) return actions;
  if (!lua_istable(lua, -1)) Fail(lua, "it must return a list of actions");
  const int list = lua_gettop(lua);
  const lua_Integer count = Length(lua, list);
  if (count == 0 && SortedKeys(lua, list) != std::vector<Key>()) {
    Fail(lua, "it must return a list of actions");
  }
  size_t bytes = 0;
  for (lua_Integer i = 1; i <= count; ++i) {
    lua_rawgeti(lua, list, i);
    std::string json = WriteObject(lua, -1, {fmt::format("actions[{}]", i), limits::kActionBytes});
    lua_pop(lua, 1);
    bytes += json.size();
    if (bytes > limits::kStateBytes) {
      Fail(lua, "the actions may have at most {} bytes as JSON", limits::kStateBytes);
    }
    actions.push_back(MakeDocument(std::move(json)));
  }
  return actions;
}

class ScriptGame : public Game {
 public:
  ScriptGame(const Program& program, const Message& profile, uint32_t seats)
      : program_(program), seats_(seats), profile_(DocumentText(profile)) {}

  absl::Status Init(std::string_view setup, Context& context) {
    Call call{seats_, profile_, &context};
    absl::Status status = program_.Run(
        Entry::kInit, &call, [&](lua_State* lua) { PushChecked(lua, setup); },
        [&](lua_State* lua) { state_ = WriteObject(lua, -1, kState); });
    result_ = std::move(call.result);
    if (status.ok() || ReasonOf(status) != v1::REASON_ILLEGAL_EVENT) return status;
    return Invalid("setup: {}", MessageOf(status));
  }

  // An action is stored as its JSON.
  absl::StatusOr<std::string> Resolve(Seat /*seat*/, const Message& action) const override {
    RETURN_IF_ERROR(CheckDocument(action, "action"));
    return std::string(DocumentText(action));
  }

  absl::Status Apply(Seat seat, std::string_view action, Context& context) override {
    Call call{seats_, profile_, &context};
    std::string next;
    const auto push = [&](lua_State* lua) {
      PushChecked(lua, state_);
      lua_pushinteger(lua, seat);
      PushChecked(lua, action);
    };
    const auto read = [&](lua_State* lua) {
      if (lua_istable(lua, -1) && lua_rawequal(lua, 1, -1) == 0) {
        Fail(lua, "it returned a table, but must change `state` in place");
      }
      next = WriteObject(lua, 1, kState);
    };
    RETURN_IF_ERROR(program_.Run(Entry::kApply, &call, push, read));
    constexpr uint64_t kStepsPerStateByte = 10;  // To parse it, and to write it again.
    work_ += call.steps + kStepsPerStateByte * next.size();
    state_ = std::move(next);
    result_ = std::move(call.result);
    return absl::OkStatus();
  }

  // No code of the script's runs here. A refusal is recorded, so it must not depend on a budget.
  absl::Status Swap(const Message& profile, Context& /*context*/) override {
    profile_ = DocumentText(profile);
    return absl::OkStatus();
  }

  std::optional<GameResult> Result() const override { return result_; }

  // The result needs no saving: the fold takes it at once, and keeps it.
  void Save(ByteWriter& out) const override { out(state_); }

  void Load(ByteReader& in, const Message& profile) override {
    in(state_);
    if (!state_.starts_with('{') || !nlohmann::json::accept(state_)) in.Fail();
    profile_ = DocumentText(profile);
  }

  absl::StatusOr<MessagePtr> View(Viewer viewer) const override {
    if (viewer.is_auditor()) return MakeDocument(state_);
    std::string view = "{}";
    RETURN_IF_ERROR(Ask(Entry::kView, viewer, [&](lua_State* lua) {
      if (!lua_isnil(lua, -1)) view = WriteObject(lua, -1, {"view", limits::kStateBytes});
    }));
    return MakeDocument(std::move(view));
  }

  absl::StatusOr<std::vector<MessagePtr>> LegalActions(Seat seat) const override {
    std::vector<MessagePtr> actions;
    RETURN_IF_ERROR(Ask(Entry::kLegalActions, Viewer::InSeat(seat),
                        [&](lua_State* lua) { actions = ReadActions(lua); }));
    return actions;
  }

  std::string Describe(Seat /*seat*/, std::string_view action) const override {
    return Printable(action);
  }

  uint64_t Work() const override { return work_; }

 private:
  // Calls `entry(state, seat, ctx)` on a copy of the state, if the script defines it.
  absl::Status Ask(Entry entry, Viewer viewer, Program::Step read) const {
    if (!program_.Defines(entry)) return absl::OkStatus();
    Call call{seats_, profile_};
    const auto push = [&](lua_State* lua) {
      PushChecked(lua, state_);
      PushViewer(lua, viewer);
    };
    return program_.Run(entry, &call, push, read);
  }

  const Program& program_;
  uint32_t seats_;
  std::string profile_;  // JSON, like the state.
  std::string state_;
  std::optional<GameResult> result_;
  uint64_t work_ = 0;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Game>> StartGame(const Program& program, const Message& setup,
                                                const Message& profile, uint32_t seats,
                                                Context& context) {
  RETURN_IF_ERROR(CheckDocument(setup, "setup"));
  auto game = std::make_unique<ScriptGame>(program, profile, seats);
  RETURN_IF_ERROR(game->Init(DocumentText(setup), context));
  return game;
}

MessagePtr MakeDocument(std::string json) {
  auto document = std::make_unique<v1::Document>();
  document->set_json(std::move(json));
  return document;
}

void PushViewer(lua_State* lua, Viewer viewer) {
  if (viewer.seat()) {
    lua_pushinteger(lua, *viewer.seat());
  } else {
    lua_pushnil(lua);
  }
}

}  // namespace scoresheet::script
