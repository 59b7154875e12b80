// A game in which a doubled, lost or misplaced action would be legal, and so would show in the log.

#pragma once

#include <nlohmann/json.hpp>

#include "tests/tools/client/server_process.h"
#include "tools/client/events.h"

namespace scoresheet::test {

class TallyTest : public testing::Test {
 protected:
  TallyTest() {
    v1::AddRulesetRequest request;
    request.set_source(R"(return {
      name = "tally", seats = 2,
      init = function() return { sum = 0 } end,
      apply = function(state, seat, action, ctx)
        if action.add < 0 then ctx.reject("only upwards") end
        state.sum = state.sum + action.add
      end })");
    Must(client_.Call(request));
  }

  static v1::MatchSpec Spec(const std::string& id) {
    v1::MatchSpec spec;
    spec.set_game("tally");
    spec.set_match(id);
    return spec;
  }

  static v1::NewEvent Add(uint32_t seat, int amount) {
    return Act(seat, fmt::format(R"({{"add":{}}})", amount));
  }

  static int AmountOf(const v1::Event& event) {
    return nlohmann::json::parse(event.action().json()).at("add");
  }

  std::vector<int> Logged(const std::string& id) {
    v1::StreamMatchRequest request;
    request.set_match(id);
    request.mutable_viewer()->mutable_auditor();
    request.set_bare(true);
    std::vector<int> amounts;
    EXPECT_OK(client_.Stream(request, [&](v1::StreamMatchResponse&& page) {
      for (const v1::Event& event : page.events()) amounts.push_back(AmountOf(event));
      return absl::OkStatus();
    }));
    return amounts;
  }

  ServerProcess server_;
  Client client_ = server_.Connect();
};

}  // namespace scoresheet::test
