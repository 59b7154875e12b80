#include "engine/games/chess/chess.h"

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

class ChessRules final : public Ruleset {
 public:
  const RulesetInfo& info() const override { return info_; }

  std::vector<scoresheet::v1::Problem> Validate(const Message& profile,
                                                const Message& setup) const override {
    return ValidateProfile(As<v1::Profile>(profile), As<v1::Setup>(setup));
  }

  absl::StatusOr<std::unique_ptr<Game>> Start(const Message& setup, const Message& profile,
                                              uint32_t /*seats*/, Context& context) const override {
    absl::StatusOr<Position> start = StartingPosition(As<v1::Setup>(setup), context);
    if (!start.ok()) return Within("setup.fen", start.status());
    std::shared_ptr<const Modifiers> modifiers = Modifiers::From(As<v1::Profile>(profile));
    start->SetModifiers(*modifiers);
    RETURN_IF_ERROR(Within("setup.fen", CheckPlayable(*start)));
    return std::make_unique<ChessGame>(*start, std::move(modifiers), context);
  }

  absl::StatusOr<MessagePtr> Unpack(std::string_view action) const override {
    const std::optional<StoredAction> stored = StoredAction::Unpack(action);
    if (!stored) return Damaged("these bytes are no chess action");
    return ToProto(*stored);
  }

  std::vector<scoresheet::v1::CatalogueEntry> Catalogue(const Message& profile,
                                                        uint32_t /*stacks*/) const override {
    // Only the presets affect it.
    v1::Profile presets;
    *presets.mutable_presets() = As<v1::Profile>(profile).presets();
    return ChessCatalogue(*Modifiers::From(presets));
  }

  std::string Describe(const Effect& effect) const override { return DescribeEffect(effect); }

  std::string Draw(const Message& view) const override { return DrawBoard(As<v1::State>(view)); }

  std::unique_ptr<Bot> NewBot(Seat /*seat*/, const Message& /*profile*/,
                              Random& /*random*/) const override {
    return NewChessBot();
  }

 private:
  RulesetInfo info_{.name = "chess",
                    .version = "1",
                    .summary = "Chess and Chess960, with optional modifiers for pieces",
                    .min_seats = 2,
                    .max_seats = 2,
                    .public_setup = true,
                    .public_actions = true,
                    .perfect_information = true,
                    .death_kind = "capture",
                    .action = &v1::Action::default_instance(),
                    .setup = &v1::Setup::default_instance(),
                    .state = &v1::State::default_instance(),
                    .default_profile = &v1::Profile::default_instance()};
};

}  // namespace

const Ruleset& Rules() {
  static const ChessRules kRules;
  return kRules;
}

void Register(Registry& registry) { registry.Add(std::make_shared<ChessRules>()); }

}  // namespace scoresheet::chess
