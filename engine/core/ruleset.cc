#include "engine/core/ruleset.h"

#include "engine/core/json.h"
#include "engine/core/status.h"

namespace scoresheet {
namespace {

class RandomBot : public Bot {
 public:
  size_t Choose(const Message& /*view*/, std::span<const MessagePtr> legal,
                Random& random) override {
    return random.Below("choice", static_cast<uint32_t>(legal.size()));
  }
};

}  // namespace

absl::StatusOr<std::string> Game::Resolve(Seat /*seat*/, const Message& action) const {
  return CanonicalBytes(action);
}

absl::Status Game::OnTimer(std::string_view /*name*/, Context& /*context*/) {
  return Illegal("these rules do not handle timers");
}

absl::Status Game::OnLeave(Seat /*seat*/, v1::EndReason /*reason*/, Context& /*context*/) {
  return Illegal("these rules do not handle leavers");
}

absl::StatusOr<std::vector<v1::Attribute>> Game::Inspect(std::string_view subject,
                                                         Viewer /*viewer*/) const {
  return Refuse(v1::REASON_UNKNOWN_NAME, "this game has nothing called {} to inspect",
                Quote(subject));
}

absl::StatusOr<MessagePtr> Ruleset::Unpack(std::string_view action) const {
  return ParseMessage(*info().action, action);
}

absl::StatusOr<MessagePtr> Ruleset::ViewAction(Seat seat, std::string_view action,
                                               Viewer viewer) const {
  if (info().public_actions || viewer.Knows(seat)) return Unpack(action);
  return MessagePtr();
}

std::string Ruleset::DescribeSeen(Seat /*seat*/, const Message& action) const {
  return ToShortJson(action);
}

std::vector<v1::CatalogueEntry> Ruleset::Catalogue(const Message& /*profile*/,
                                                   uint32_t /*stacks*/) const {
  return {};
}

std::string Ruleset::Describe(const Effect& effect) const { return effect.ToString(); }

std::string Ruleset::Draw(const Message& view) const { return ToJson(view) + "\n"; }

std::unique_ptr<Bot> Ruleset::NewBot(Seat /*seat*/, const Message& /*profile*/,
                                     Random& /*random*/) const {
  return std::make_unique<RandomBot>();
}

}  // namespace scoresheet
