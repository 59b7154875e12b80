#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/core/mutex.h"
#include "engine/core/registry.h"
#include "scoresheet/v1/rules_service.pb.h"
#include "services/base/caller.h"
#include "services/store/store.h"

namespace scoresheet {

// The built-in games, and the scripts and named log-only games in a store, which must outlive it.
// Thread-safe.
//
// Only what a hash names is cached, since that cannot change. Which versions there are, and which
// is the newest, is always asked of the store, so servers that share one agree.
class ScriptRegistry final : public Registry {
 public:
  ScriptRegistry(Store& store, const Registry& built_in) : Registry(built_in), store_(store) {}

  // Blocks until the script, or the log-only game, is on disk.
  absl::StatusOr<v1::AddRulesetResponse> AddRuleset(const Caller& caller,
                                                    const v1::AddRulesetRequest& request);
  absl::StatusOr<v1::RetireRulesetResponse> RetireRuleset(const v1::RetireRulesetRequest& request);
  absl::StatusOr<v1::GetScriptResponse> GetScript(const v1::GetScriptRequest& request) const;

  // A version that `ListVersions` gave. A script is not loaded for it.
  absl::StatusOr<v1::Ruleset> Describe(const std::string& name, const std::string& version,
                                       v1::PayloadForm form) const;

  absl::StatusOr<Versions> ListVersions() const override;
  absl::StatusOr<size_t> CountVersions(std::string_view name) const override;

 private:
  absl::StatusOr<v1::AddRulesetResponse> AddLogOnly(const v1::AddRulesetRequest& request);
  absl::StatusOr<v1::Ruleset> DescribeScript(const std::string& name, const std::string& version,
                                             v1::PayloadForm form) const;
  absl::Status CheckNotBuiltIn(std::string_view name) const;

  absl::StatusOr<const Ruleset*> Lookup(std::string_view name,
                                        std::string_view version) const override;

  // A version whose source the store lists for this game.
  absl::StatusOr<const Ruleset*> Load(std::string_view name, std::string_view version) const;
  const Ruleset* Cached(std::string_view name, std::string_view version) const;

  Store& store_;
  mutable Mutex mutex_;

  // By game and version. Nothing is dropped, because matches point into it. An entry is the
  // script's text and declarations: its interpreters are in a bounded pool.
  mutable std::map<std::pair<std::string, std::string>, std::shared_ptr<const Ruleset>> loaded_
      ABSL_GUARDED_BY(mutex_);
};

}  // namespace scoresheet
