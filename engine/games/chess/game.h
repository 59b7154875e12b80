#pragma once

#include <array>
#include <memory>
#include <optional>

#include "engine/core/ruleset.h"
#include "engine/games/chess/clock.h"
#include "engine/games/chess/draws.h"
#include "engine/games/chess/position.h"

namespace scoresheet::chess {

// One match: a position, the modifiers in force, any clock, and what it takes to judge a claim.
class ChessGame final : public Game {
 public:
  // `start` must already play under `modifiers`.
  ChessGame(const Position& start, std::shared_ptr<const Modifiers> modifiers,
            std::optional<Clock> clock, Context& context);

  absl::StatusOr<std::string> Resolve(Seat seat, const Message& action) const override;
  absl::Status Apply(Seat seat, std::string_view action, Context& context) override;
  absl::Status OnTimer(std::string_view name, Context& context) override;
  absl::Status Swap(const Message& profile, Context& context) override;
  std::optional<GameResult> Result() const override;

  void Save(ByteWriter& out) const override;
  void Load(ByteReader& in, const Message& profile) override;
  void Fingerprint(ByteWriter& out) const override;
  void Standing(ByteWriter& out) const override;

  absl::StatusOr<MessagePtr> View(Viewer viewer) const override;
  absl::StatusOr<std::vector<MessagePtr>> LegalActions(Seat seat) const override;
  std::string Describe(Seat seat, std::string_view action) const override;
  absl::StatusOr<std::vector<scoresheet::v1::Attribute>> Inspect(std::string_view subject,
                                                                 Viewer viewer) const override;

 private:
  bool KingCaptured() const { return position_.pieces(position_.to_move(), kKing) == 0; }
  bool OutOfTime() const { return clock_ && clock_->left_ms(position_.to_move()) == 0; }
  absl::Status CheckTurn(Seat seat) const;
  absl::Status ClaimDraw();
  void PressClock(Context& context);
  void Play(Move move, Context& context);

  std::shared_ptr<const Modifiers> modifiers_;
  std::array<Bitboard, 2> ids_;  // Each side's starting squares.
  Position position_;
  History history_;
  std::optional<Clock> clock_;
  Move last_move_;
  bool draw_claimed_ = false;
};

}  // namespace scoresheet::chess
