// Profiles outside a match, as the library keeps them and share links carry them.

#pragma once

#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "engine/core/message.h"
#include "engine/core/registry.h"
#include "scoresheet/v1/event.pb.h"

namespace scoresheet {

// The whole profile, if it has no errors for the game's usual setup.
absl::StatusOr<MessagePtr> ValidProfile(const Ruleset& ruleset, const v1::Payload& patch);

// Fails unless `text` is short UTF-8. `field` is what the error calls it.
absl::Status CheckName(std::string_view field, std::string_view text);

// Its fields are part of the stored format, and of links that people keep.
struct NamedProfile {
  // A valid profile for the game's newest version.
  static absl::StatusOr<NamedProfile> Make(const Registry& registry, std::string_view game,
                                           std::string_view name, const v1::Payload& patch);

  // Checks it again, since anyone can write a link.
  absl::StatusOr<v1::Payload> Unpack(const Registry& registry, v1::PayloadForm form) const;

  std::string name;
  std::string game;
  std::string version;
  std::string profile;  // Whole, and canonical.

  static void Fields(auto& self, auto& visit) {
    visit(self.name, self.game, self.version, self.profile);
  }
};

}  // namespace scoresheet
