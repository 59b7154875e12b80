#pragma once

#include <memory>
#include <string>

#include "engine/core/json.h"
#include "engine/script/check.h"
#include "engine/script/script.h"
#include "tests/support/table.h"
#include "tests/support/testing.h"

namespace scoresheet::test {

// A script whose `apply` has `body`, which starts on line 1. `more` adds fields to its table.
inline std::string ScriptWith(const std::string& body, const std::string& more = "") {
  return "local kept = {} return { apply = function(state, seat, action, ctx) " + body +
         "\nend, name = 'test', init = function() return {} end, " + more + " }";
}

// One match of a script.
struct Scripted {
  explicit Scripted(std::string source, const Table::Options& options = {},
                    uint32_t sandbox = kLuaSandbox)
      : rules(Must(LoadScript(std::move(source), sandbox))),
        table(Must(Table::Start(*rules, options))) {}

  std::string State(Viewer viewer = Viewer::Auditor()) const {
    return ToJson(*Must(table.fold().game().View(viewer)));
  }

  std::shared_ptr<const Ruleset> rules;
  Table table;
};

inline absl::Status ApplyOnce(const std::string& body, uint32_t sandbox = kLuaSandbox) {
  return Scripted(ScriptWith(body), {}, sandbox).table.Act(0, "{}");
}

}  // namespace scoresheet::test
