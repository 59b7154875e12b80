#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "engine/core/ruleset.h"
#include "engine/script/api.h"
#include "engine/script/runtime.h"
#include "engine/script/script.h"
#include "scoresheet/v1/document.pb.h"

namespace scoresheet::script {

// A script as the rest of the engine sees it, whatever runs it.
class ScriptRuleset final : public Ruleset {
 public:
  // The runtime's declarations have been checked.
  ScriptRuleset(std::unique_ptr<Runtime> runtime, std::string version, uint32_t sandbox,
                ScriptObserver observer);

  const RulesetInfo& info() const override { return info_; }
  std::vector<v1::Problem> Validate(const Message& profile, const Message& setup) const override;
  absl::StatusOr<std::unique_ptr<Game>> Start(const Message& setup, const Message& profile,
                                              uint32_t seats, Context& context) const override;
  absl::StatusOr<std::unique_ptr<Game>> StartForLoad(const Message& setup, const Message& profile,
                                                     uint32_t seats,
                                                     Context& context) const override;
  absl::StatusOr<MessagePtr> Unpack(std::string_view action) const override;
  absl::StatusOr<MessagePtr> ViewAction(Seat seat, std::string_view action,
                                        Viewer viewer) const override;
  std::string DescribeSeen(Seat seat, const Message& action) const override;
  std::vector<v1::CatalogueEntry> Catalogue(const Message& profile, uint32_t stacks) const override;
  std::unique_ptr<Bot> NewBot(Seat seat, const Message& profile, Random& random) const override;

  // The script's own line about an action, or else its JSON.
  std::string DescribeAction(Seat seat, std::string_view action) const;

  // As Runtime::Run. The second is for a hook without `ctx`.
  absl::Status Run(Hook hook, std::initializer_list<Argument> arguments, Call& call,
                   Runtime::Reader read) const;
  absl::Status Run(Hook hook, std::initializer_list<Argument> arguments,
                   Runtime::Reader read) const;

  // From now on, a call fails as CANCELLED if `stop` returns true before it. Not thread-safe.
  void StopWhen(std::function<bool()> stop) { stop_ = std::move(stop); }

  const Runtime& runtime() const { return *runtime_; }
  const Declarations& script() const { return script_; }
  const ScriptObserver& observer() const { return observer_; }

 private:
  std::unique_ptr<Runtime> runtime_;
  const Declarations& script_;
  ScriptObserver observer_;
  std::function<bool()> stop_;
  v1::Document default_profile_;
  RulesetInfo info_;
};

// Tells `observer` of a call, if it printed or faulted.
void Observe(const ScriptObserver& observer, std::string_view hook, std::string_view printed,
             const absl::Status& status);

// `json` must be in normal form.
MessagePtr MakeDocument(std::string json);

// The viewer's seat, or null for a spectator.
Argument ViewerArgument(Viewer viewer);

}  // namespace scoresheet::script
