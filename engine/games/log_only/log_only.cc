#include "engine/games/log_only/log_only.h"

#include "engine/core/document.h"
#include "engine/core/hash.h"
#include "engine/core/limits.h"
#include "engine/core/status.h"
#include "engine/games/log_only/envelope.h"

namespace scoresheet::log_only {
namespace {

MessagePtr NewDocument(nlohmann::json object) {
  auto document = std::make_unique<v1::Document>();
  WriteDocument(std::move(object), *document);
  return document;
}

absl::StatusOr<Envelope> OpenStored(std::string_view action, uint32_t seats,
                                    EnvelopeVersion version) {
  v1::Document document;
  if (!document.ParseFromArray(action.data(), static_cast<int>(action.size()))) {
    return Invalid("the action does not decode");
  }
  return Envelope::Open(document, seats, version);
}

// All the state there is: how often each seat has acted, and a running hash of the actions. The
// hash gives each turn a digest of its own, by which `verify` pins an altered action to its turn.
class Logbook final : public Game {
 public:
  Logbook(uint32_t seats, EnvelopeVersion version) : version_(version), actions_(seats) {}

  absl::Status Apply(Seat seat, std::string_view action, Context& context) override {
    ASSIGN_OR_RETURN(Envelope envelope, OpenStored(action, seats(), version_));
    for (Effect& effect : envelope.effects) context.Emit([&] { return std::move(effect); });
    ++actions_[seat];
    history_ = Xxh3(Encode(history_, seat, action));
    return absl::OkStatus();
  }

  absl::Status Swap(const Message& /*profile*/, Context& /*context*/) override {
    return absl::OkStatus();
  }

  std::optional<GameResult> Result() const override { return std::nullopt; }

  void Save(ByteWriter& out) const override { out(actions_, history_); }

  void Load(ByteReader& in, const Message& /*profile*/) override {
    const uint32_t expected_seats = seats();
    in(actions_, history_);
    if (seats() != expected_seats) in.Fail();
  }

  // Without the hash, against which a player could test guesses at a hidden action.
  absl::StatusOr<MessagePtr> View(Viewer /*viewer*/) const override {
    return NewDocument({{"actions_by_seat", actions_}});
  }

  absl::StatusOr<std::vector<MessagePtr>> LegalActions(Seat /*seat*/) const override {
    return std::vector<MessagePtr>();
  }

  std::string Describe(Seat seat, std::string_view action) const override {
    constexpr size_t kMostShownBytes = 200;
    const absl::StatusOr<Envelope> envelope = OpenStored(action, seats(), version_);
    if (!envelope.ok() || envelope->data.empty()) return fmt::format("seat {} acts", seat);
    const std::string data = envelope->data.front().dump();
    if (data.size() <= kMostShownBytes) return fmt::format("seat {} logs {}", seat, data);
    return fmt::format("seat {} logs {} bytes", seat, data.size());
  }

 private:
  uint32_t seats() const { return static_cast<uint32_t>(actions_.size()); }

  EnvelopeVersion version_;
  std::vector<uint32_t> actions_;
  uint64_t history_ = 0;
};

class LogOnlyRules final : public Ruleset {
 public:
  LogOnlyRules() = default;

  explicit LogOnlyRules(std::string_view name) : envelopes_(EnvelopeVersion::k2) {
    info_.name = name;
    info_.version = kNamedVersion;
    info_.summary = "Its rules stay with its studio: opaque actions, reported effects.";
    info_.api_version = 2;
  }

  const RulesetInfo& info() const override { return info_; }

  std::vector<v1::Problem> Validate(const Message& profile,
                                    const Message& /*setup*/) const override {
    const absl::Status status = ReadOpaque(profile, "a profile").status();
    if (status.ok()) return {};
    v1::Problem problem;
    problem.set_severity(v1::SEVERITY_ERROR);
    problem.set_message(std::string(MessageOf(status)));
    return {problem};
  }

  absl::StatusOr<std::unique_ptr<Game>> Start(const Message& setup, const Message& /*profile*/,
                                              uint32_t seats, Context& /*context*/) const override {
    RETURN_IF_ERROR(ReadOpaque(setup, "a setup").status());
    return std::make_unique<Logbook>(seats, envelopes_);
  }

  // The effects are left out even for the action's own seat: the referee may have sent it.
  absl::StatusOr<MessagePtr> ViewAction(Seat seat, std::string_view action,
                                        Viewer viewer) const override {
    if (viewer.is_auditor()) return Unpack(action);
    ASSIGN_OR_RETURN(Envelope envelope, OpenStored(action, limits::kSeats, envelopes_));
    if (!viewer.Knows(seat) && !envelope.audience.Includes(viewer)) return MessagePtr();
    return NewDocument(std::move(envelope.data));
  }

  std::string Describe(const Effect& effect) const override {
    return (effect.reported ? kReportedPrefix : "") + effect.ToString();
  }

 private:
  const EnvelopeVersion envelopes_ = EnvelopeVersion::k1;
  const v1::Document empty_;
  RulesetInfo info_{
      .name = "log-only",
      .version = "1",
      .summary = "Any game whose rules stay with its studio: opaque actions, reported effects.",
      .max_seats = limits::kSeats,
      .log_only = true,
      .action = &empty_,
      .setup = &empty_,
      .state = &empty_,
      .default_profile = &empty_,
  };
};

}  // namespace

const Ruleset& Rules() {
  static const LogOnlyRules rules;
  return rules;
}

std::shared_ptr<const Ruleset> NewNamedRules(std::string_view name) {
  return std::make_shared<LogOnlyRules>(name);
}

void Register(Registry& registry) { registry.Add(std::make_shared<LogOnlyRules>()); }

}  // namespace scoresheet::log_only
