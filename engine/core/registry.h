#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace scoresheet {

class Ruleset;

// The rulesets that a program knows. Fill it first; then any thread may read it. A subclass may
// know more of them, from elsewhere. Each ruleset lives as long as the registry.
class Registry {
 public:
  virtual ~Registry() = default;

  // Add a game's versions from oldest to newest.
  void Add(std::shared_ptr<const Ruleset> ruleset);

  // An empty `version` means the newest.
  absl::StatusOr<const Ruleset*> Find(std::string_view name, std::string_view version = "") const;

  // All that `Find` can find: by name, then from oldest to newest.
  virtual absl::StatusOr<std::vector<const Ruleset*>> List() const;

  // The same, without loading any: each game's versions.
  using Versions = std::map<std::string, std::vector<std::string>, std::less<>>;
  virtual absl::StatusOr<Versions> ListVersions() const;

  // How many versions a game has.
  virtual absl::StatusOr<size_t> CountVersions(std::string_view name) const;

  // Those that were given to `Add`, in the same order as `List`.
  const std::vector<std::shared_ptr<const Ruleset>>& all() const { return rulesets_; }

 protected:
  // As `Find`, but null if there is none.
  virtual absl::StatusOr<const Ruleset*> Lookup(std::string_view name,
                                                std::string_view version) const;

 private:
  std::vector<std::shared_ptr<const Ruleset>> rulesets_;
};

}  // namespace scoresheet
