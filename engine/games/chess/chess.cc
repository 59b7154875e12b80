#include "engine/games/chess/chess.h"

#include <optional>
#include <string>

#include "engine/core/additive.h"
#include "engine/core/status.h"
#include "engine/games/chess/bot.h"
#include "engine/games/chess/effects.h"
#include "engine/games/chess/fen.h"
#include "engine/games/chess/game.h"
#include "engine/games/chess/messages.h"
#include "engine/games/chess/text.h"
#include "engine/games/chess/validate.h"

namespace scoresheet::chess {
namespace {

absl::StatusOr<Position> StartingPosition(const v1::Setup& setup, Context& context) {
  if (!setup.fen().empty()) return ParseFen(setup.fen(), setup.chess960());
  if (!setup.chess960()) return StandardPosition();
  const uint32_t number = context.random().Below("layout", kChess960Positions);
  context.Emit([&] { return LayoutRollEffect(number); });
  return Chess960Position(number);
}

// Positions that no game could reach are accepted, as long as the rules can play from them.
absl::Status CheckPlayable(const Position& position) {
  for (const Color color : kColors) {
    const Bitboard kings = position.pieces(color, kKing);
    if (kings == 0) return Invalid("{} has no king", SideName(color));
    if (HasSeveral(kings)) return Invalid("{} has more than one king", SideName(color));
  }
  if (const Bitboard stray = position.pieces(kPawn) & (RankSquares(0) | RankSquares(7));
      stray != 0) {
    return Invalid("a pawn cannot start on {}", SquareName(Lowest(stray)));
  }
  if (const Color waiting = Opponent(position.to_move()); position.InCheck(waiting)) {
    return Invalid("{} is in check but not to move", SideName(waiting));
  }
  return absl::OkStatus();
}

class ChessRules final : public AdditiveRuleset {
 public:
  explicit ChessRules(int version) : version_(version) {}

  std::string_view OldestVersionFor(const Message& setup, const Message& profile) const override {
    const bool plain =
        !As<v1::Setup>(setup).has_clock() && Version2Fields(As<v1::Profile>(profile)).empty();
    return plain ? "1" : "2";
  }

  const RulesetInfo& info() const override { return info_; }

  std::vector<scoresheet::v1::Problem> Validate(const Message& profile,
                                                const Message& setup) const override {
    return ValidateProfile(As<v1::Profile>(profile), As<v1::Setup>(setup), version_);
  }

  absl::StatusOr<std::unique_ptr<Game>> Start(const Message& setup, const Message& profile,
                                              uint32_t /*seats*/, Context& context) const override {
    ASSIGN_OR_RETURN(const std::optional<Clock> clock, ClockOf(As<v1::Setup>(setup)));
    absl::StatusOr<Position> start = StartingPosition(As<v1::Setup>(setup), context);
    if (!start.ok()) return Within("setup.fen", start.status());
    std::shared_ptr<const Modifiers> modifiers = Modifiers::From(As<v1::Profile>(profile));
    start->SetModifiers(*modifiers);
    RETURN_IF_ERROR(Within("setup.fen", CheckPlayable(*start)));
    return std::make_unique<ChessGame>(*start, std::move(modifiers), clock, context);
  }

  absl::StatusOr<MessagePtr> Unpack(std::string_view action) const override {
    const std::optional<StoredAction> stored = StoredAction::Unpack(action);
    if (!stored) return Damaged("these bytes are no chess action");
    return ToProto(*stored);
  }

  std::vector<scoresheet::v1::CatalogueEntry> Catalogue(const Message& profile,
                                                        uint32_t /*stacks*/) const override {
    return ChessCatalogue(As<v1::Profile>(profile), version_);
  }

  std::string Describe(const Effect& effect) const override { return DescribeEffect(effect); }

  std::string Draw(const Message& view) const override { return DrawBoard(As<v1::State>(view)); }

  std::unique_ptr<Bot> NewBot(Seat /*seat*/, const Message& /*profile*/,
                              Random& /*random*/) const override {
    return NewChessBot();
  }

 private:
  absl::StatusOr<std::optional<Clock>> ClockOf(const v1::Setup& setup) const {
    if (!setup.has_clock()) return std::optional<Clock>();
    if (version_ < 2) return Invalid("setup.clock: this needs version 2 of chess");
    if (setup.clock().initial_ms() == 0)
      return Invalid("setup.clock.initial_ms: at least 1 is needed");
    return std::optional(Clock(setup.clock().initial_ms(), setup.clock().increment_ms()));
  }

  int version_;
  RulesetInfo info_{
      .name = "chess",
      .version = std::to_string(version_),
      .summary = version_ < 2 ? "Chess and Chess960, with optional modifiers for pieces"
                              : "Chess and Chess960, with optional modifiers, auras and clocks",
      .min_seats = 2,
      .max_seats = 2,
      .public_setup = true,
      .public_actions = true,
      .perfect_information = true,
      .death_kind = "capture",
      .action = &v1::Action::default_instance(),
      .setup = &v1::Setup::default_instance(),
      .state = &v1::State::default_instance(),
      .default_profile = &v1::Profile::default_instance(),
      .api_version = version_ < 2 ? 1U : 2U};
};

}  // namespace

const Ruleset& Rules(int version) {
  static const ChessRules kFirst(1);
  static const ChessRules kSecond(2);
  return version < 2 ? kFirst : kSecond;
}

void Register(Registry& registry) {
  for (const int version : {1, 2}) registry.Add(std::make_shared<ChessRules>(version));
}

}  // namespace scoresheet::chess
