#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "engine/core/ruleset.h"
#include "engine/games/constructs/duel.h"
#include "engine/games/constructs/team.h"

namespace scoresheet::constructs {

// Rounds of a workshop and a duel, until one seat has won enough duels.
class Match final : public Game {
 public:
  explicit Match(Profile profile) : profile_(std::move(profile)) {}

  absl::Status Begin(const v1::Setup& setup, Context& context);

  absl::StatusOr<std::string> Resolve(Seat seat, const Message& action) const override;
  absl::Status Apply(Seat seat, std::string_view action, Context& context) override;
  absl::Status Swap(const Message& profile, Context& context) override;
  std::optional<GameResult> Result() const override;
  void Save(ByteWriter& out) const override;
  void Load(ByteReader& in, const Message& profile) override;
  absl::StatusOr<MessagePtr> View(Viewer viewer) const override;
  absl::StatusOr<std::vector<MessagePtr>> LegalActions(Seat seat) const override;
  std::string Describe(Seat seat, std::string_view action) const override;

 private:
  void OpenWorkshops(Context& context);
  void BeginDuel(Context& context);
  void EndDuel(Seat winner, Context& context);
  std::string_view TeamClass(const Outfits& outfits) const;
  void ShowTeam(Seat seat, bool secrets, v1::TeamState& view) const;

  Profile profile_;
  std::array<Team, kTeams> teams_;
  int32_t round_ = 0;
  std::optional<Duel> duel_;  // Empty in the workshop. The last duel stays, to be seen.
  std::optional<Seat> winner_;
};

}  // namespace scoresheet::constructs
