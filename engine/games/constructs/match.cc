#include "engine/games/constructs/match.h"

#include "engine/core/status.h"
#include "engine/games/constructs/text.h"

namespace scoresheet::constructs {

absl::Status Match::Begin(const v1::Setup& setup, Context& context) {
  if (setup.teams_size() > int{kTeams}) {
    return Invalid("setup.teams: a match has {}, not {}", kTeams, setup.teams_size());
  }
  for (int seat = 0; seat < int{kTeams}; ++seat) {
    RETURN_IF_ERROR(Workshop(teams_[seat], seat, round_, profile_, context)
                        .Found(seat < setup.teams_size() ? setup.teams(seat)
                                                         : v1::TeamSetup::default_instance()));
  }
  OpenWorkshops(context);
  return absl::OkStatus();
}

absl::StatusOr<std::string> Match::Resolve(Seat /*seat*/, const Message& action) const {
  v1::Action resolved = As<v1::Action>(action);
  if (resolved.has_combine()) {
    ASSIGN_OR_RETURN(const Recipe recipe, ReadRecipe(resolved.combine()));
    resolved.mutable_combine()->clear_items();
    for (const Item item : recipe) resolved.mutable_combine()->add_items(item->id);
  } else if (resolved.has_cast()) {
    ASSIGN_OR_RETURN(const Item item, ReadItem(resolved.cast().skill()));
    if (!item->skill().takes_target()) resolved.mutable_cast()->clear_target();
  }
  return CanonicalBytes(resolved);
}

absl::Status Match::Apply(Seat seat, std::string_view action, Context& context) {
  ASSIGN_OR_RETURN(const MessagePtr parsed, ParseMessage(v1::Action::default_instance(), action));
  const auto& request = As<v1::Action>(*parsed);
  if (duel_) {
    if (!request.has_cast()) return Illegal("during a duel you can only cast");
    RETURN_IF_ERROR(duel_->Choose(seat, request.cast()));
  } else {
    RETURN_IF_ERROR(Workshop(teams_[seat], seat, round_, profile_, context).Apply(request));
    if (!teams_[0].ready || !teams_[1].ready) return absl::OkStatus();
    BeginDuel(context);
  }
  if (const std::optional<Seat> winner = duel_->Advance(profile_, context))
    EndDuel(*winner, context);
  return absl::OkStatus();
}

void Match::OpenWorkshops(Context& context) {
  ++round_;
  duel_.reset();
  for (Seat seat = 0; seat < kTeams; ++seat) {
    Workshop(teams_[seat], seat, round_, profile_, context).Open();
  }
}

void Match::BeginDuel(Context& context) {
  for (Seat seat = 0; seat < kTeams; ++seat) {
    teams_[seat].shown = teams_[seat].worn;
    context.Emit([&] {
      const auto [red, green, blue] = CountColours(teams_[seat].worn);
      return Effect{.kind = "duel_joined",
                    .source = std::string(TeamClass(teams_[seat].worn)),
                    .target = fmt::format("seat {}", seat),
                    .value = round_,
                    .details = {{"red", red}, {"green", green}, {"blue", blue}},
                    .audience = Audience::Everyone(),
                    .seat = seat};
    });
  }
  duel_ = Duel::Begin(teams_, profile_, context);
}

void Match::EndDuel(Seat winner, Context& context) {
  if (++teams_[winner].wins < profile_.duels_to_win()) return OpenWorkshops(context);
  winner_ = winner;
  for (Seat seat = 0; seat < kTeams; ++seat) {
    context.Emit([&] {
      return Effect{.kind = "class_result",
                    .source = std::string(TeamClass(teams_[seat].worn)),
                    .target = fmt::format("seat {}", seat),
                    .value = seat == winner ? 1 : 0,
                    .details = {{"against", TeamClass(teams_[Opponent(seat)].worn)},
                                {"duels_won", teams_[seat].wins}},
                    .audience = Audience::Everyone(),
                    .seat = seat};
    });
  }
}

std::string_view Match::TeamClass(const Outfits& outfits) const {
  return ClassName(ClassOf(CountColours(outfits), profile_.class_percent()));
}

// Numbers are read when a rule needs them, so nothing in the state has to follow.
absl::Status Match::Swap(const Message& profile, Context& /*context*/) {
  profile_ = As<Profile>(profile);
  return absl::OkStatus();
}

std::optional<GameResult> Match::Result() const {
  if (!winner_) return std::nullopt;
  return GameResult{
      {*winner_},
      fmt::format("duels {}-{}", teams_[*winner_].wins, teams_[Opponent(*winner_)].wins)};
}

void Match::Save(ByteWriter& out) const { out(teams_, round_, duel_, winner_); }

void Match::Load(ByteReader& in, const Message& profile) {
  profile_ = As<Profile>(profile);
  in(teams_, round_, duel_, winner_);
  const bool valid = teams_[0].valid() && teams_[1].valid() && round_ >= 1 &&
                     round_ <= kMaxAmount && (!duel_ || duel_->valid()) &&
                     winner_.value_or(0) < kTeams;
  if (!valid) in.Fail();
}

absl::StatusOr<std::vector<MessagePtr>> Match::LegalActions(Seat seat) const {
  if (winner_) return std::vector<MessagePtr>();
  return duel_ ? duel_->Choices(seat) : WorkshopActions(teams_[seat], seat, profile_);
}

std::string Match::Describe(Seat /*seat*/, std::string_view action) const {
  const absl::StatusOr<MessagePtr> parsed = ParseMessage(v1::Action::default_instance(), action);
  return DescribeAction(parsed.ok() ? As<v1::Action>(**parsed) : v1::Action(), profile_);
}

}  // namespace scoresheet::constructs
