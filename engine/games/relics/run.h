#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/core/ruleset.h"
#include "engine/games/relics/battle.h"
#include "engine/games/relics/move.h"
#include "engine/games/relics/setup.h"

namespace scoresheet::relics {

// One match: a party's way through its battles, and the relics that it gains between them.
class Run final : public Game {
 public:
  Run(Campaign campaign, v1::Profile profile, Context& context);

  absl::StatusOr<std::string> Resolve(Seat seat, const Message& action) const override;
  absl::Status Apply(Seat seat, std::string_view action, Context& context) override;

  // Shields, buffs, cooldowns and offers already made keep their numbers.
  absl::Status Swap(const Message& profile, Context& context) override;

  std::optional<GameResult> Result() const override;
  void Save(ByteWriter& out) const override;
  void Load(ByteReader& in, const Message& profile) override;
  absl::StatusOr<MessagePtr> View(Viewer viewer) const override;
  absl::StatusOr<std::vector<MessagePtr>> LegalActions(Seat seat) const override;
  std::string Describe(Seat seat, std::string_view action) const override;

 private:
  absl::Status StartBattle(Context& context);
  absl::Status Step(std::string_view target, Context& context);
  absl::Status PickRelic(std::string_view id, Context& context);

  // The place among the foes of the one that a step attacks; 0 on a foe's turn.
  absl::StatusOr<size_t> FindTarget(std::string_view id) const;
  void OfferRelics(Context& context);
  void EmitHolding(std::string_view kind, RelicIndex relic, Context& context) const;
  bool MakesSense() const;

  const std::vector<Side> battles_;
  v1::Profile profile_;
  v1::Phase phase_ = v1::PHASE_CAMP;
  Field field_;
  Stacks stacks_;
  std::vector<RelicIndex> offers_;
};

}  // namespace scoresheet::relics
