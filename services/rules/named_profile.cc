#include "services/rules/named_profile.h"

#include "engine/core/limits.h"
#include "engine/core/payload.h"
#include "engine/core/profile.h"
#include "engine/core/status.h"

namespace scoresheet {

absl::StatusOr<MessagePtr> ValidProfile(const Ruleset& ruleset, const v1::Payload& patch) {
  ASSIGN_OR_RETURN(MessagePtr profile, WholeProfile(ruleset, patch));
  const MessagePtr default_setup(ruleset.info().setup->New());
  RETURN_IF_ERROR(CheckProfile(ruleset, *profile, *default_setup));
  return profile;
}

absl::Status CheckName(std::string_view field, std::string_view text) {
  if (!IsUtf8(text)) return Invalid("{}: {} is not UTF-8", field, Quote(text));
  return CheckLimit(fmt::format("the {}", field), text.size(), limits::kNameBytes, "bytes");
}

absl::StatusOr<NamedProfile> NamedProfile::Make(const Registry& registry, std::string_view game,
                                                std::string_view name, const v1::Payload& patch) {
  RETURN_IF_ERROR(CheckName("name", name));
  ASSIGN_OR_RETURN(const Ruleset* ruleset, registry.Find(game));
  ASSIGN_OR_RETURN(const MessagePtr whole, ValidProfile(*ruleset, patch));
  NamedProfile named{.name = std::string(name),
                     .game = ruleset->info().name,
                     .version = ruleset->info().version,
                     .profile = CanonicalBytes(*whole)};
  RETURN_IF_ERROR(CheckLimit("a profile", named.profile.size(), limits::kProfileBytes, "bytes"));
  return named;
}

absl::StatusOr<v1::Payload> NamedProfile::Unpack(const Registry& registry,
                                                 v1::PayloadForm form) const {
  RETURN_IF_ERROR(CheckName("name", name));
  ASSIGN_OR_RETURN(const Ruleset* ruleset, registry.Find(game, version));
  v1::Payload packed;
  packed.set_proto(profile);
  ASSIGN_OR_RETURN(const MessagePtr whole, ValidProfile(*ruleset, packed));
  return ToPayload(*whole, form);
}

}  // namespace scoresheet
