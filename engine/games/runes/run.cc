#include "engine/games/runes/run.h"

#include "engine/core/status.h"
#include "engine/games/runes/effects.h"
#include "engine/games/runes/hero.h"
#include "engine/games/runes/setup.h"
#include "engine/games/runes/shop.h"

namespace scoresheet::runes {
namespace {

class Run : public Game {
 public:
  Run(Outset outset, v1::Profile profile, Context& context)
      : profile_(std::move(profile)),
        given_boards_(std::move(outset.boards)),
        hero_(profile_, outset.lives, outset.gold),
        shop_(profile_, hero_) {
    hero_.Outfit(std::move(outset.runes), context);
    Descend(context);
  }
  Run(const Run&) = delete;
  Run& operator=(const Run&) = delete;

  absl::Status Apply(Seat seat, std::string_view bytes, Context& context) override;
  std::optional<GameResult> Result() const override;
  absl::StatusOr<MessagePtr> View(Viewer viewer) const override;
  absl::StatusOr<std::vector<MessagePtr>> LegalActions(Seat seat) const override;
  std::string Describe(Seat seat, std::string_view bytes) const override;

  // The floor in play and the offers on show stay as they were drawn.
  absl::Status Swap(const Message& profile, Context& /*context*/) override {
    profile_ = As<v1::Profile>(profile);
    hero_.CapLives();
    return absl::OkStatus();
  }

  void Save(ByteWriter& out) const override {
    out(static_cast<uint32_t>(phase_), floor_);
    board_.Save(out);
    hero_.Save(out);
    shop_.Save(out);
  }

  void Load(ByteReader& in, const Message& profile) override {
    profile_ = As<v1::Profile>(profile);
    uint8_t phase = 0;
    in(phase, floor_);
    phase_ = static_cast<v1::Phase>(phase);
    if (phase == 0 || !v1::Phase_IsValid(phase) || floor_ < 1 || floor_ > kMaxFloors) in.Fail();
    board_.Load(in);
    hero_.Load(in);
    shop_.Load(in);
  }

 private:
  absl::StatusOr<int32_t> FindClosedTile(const v1::Tile& place) const;
  absl::Status CheckShopOpen() const;
  absl::Status Reveal(const v1::Tile& place, Context& context);
  absl::Status Unequip(std::string_view id, Context& context);
  void ClearFloor(Context& context);
  void Descend(Context& context);
  std::string DescribeBuy(const v1::Buy& buy) const;

  v1::Profile profile_;
  const std::vector<Board> given_boards_;
  v1::Phase phase_ = v1::PHASE_EXPLORING;
  int32_t floor_ = 0;
  Board board_;
  Hero hero_;
  Shop shop_;
};

absl::Status Run::Apply(Seat /*seat*/, std::string_view bytes, Context& context) {
  ASSIGN_OR_RETURN(const MessagePtr message, ParseMessage(v1::Action::default_instance(), bytes));
  const auto& action = As<v1::Action>(*message);
  switch (action.kind_case()) {
    case v1::Action::kReveal:
      return Reveal(action.reveal(), context);
    case v1::Action::kFlag: {
      ASSIGN_OR_RETURN(const int32_t tile, FindClosedTile(action.flag()));
      board_.ToggleFlag(tile);
      return absl::OkStatus();
    }
    case v1::Action::kBuy:
      RETURN_IF_ERROR(CheckShopOpen());
      return shop_.Buy(action.buy(), floor_, context);
    case v1::Action::kReroll:
      RETURN_IF_ERROR(CheckShopOpen());
      return shop_.Reroll(floor_, context);
    case v1::Action::kUnequip:
      return Unequip(action.unequip().rune(), context);
    case v1::Action::kNextFloor:
      if (phase_ != v1::PHASE_SHOPPING) return Illegal("open every safe tile of this floor first");
      shop_.Close();
      Descend(context);
      return absl::OkStatus();
    default:
      return Invalid("action: expected one of reveal, flag, buy, reroll, unequip or next_floor");
  }
}

absl::StatusOr<int32_t> Run::FindClosedTile(const v1::Tile& place) const {
  if (phase_ != v1::PHASE_EXPLORING) return Illegal("this floor is cleared, and the shop is open");
  const Grid& grid = board_.grid();
  if (int64_t{place.row()} >= grid.rows || int64_t{place.col()} >= grid.columns) {
    return Illegal("({}, {}) is off the board, which runs from (0, 0) to ({}, {})", place.row(),
                   place.col(), grid.rows - 1, grid.columns - 1);
  }
  const int32_t tile = grid.At(place.row(), place.col());
  if (board_.IsOpen(tile)) return Illegal("({}, {}) is already open", place.row(), place.col());
  return tile;
}

absl::Status Run::CheckShopOpen() const {
  if (phase_ == v1::PHASE_SHOPPING) return absl::OkStatus();
  return Illegal("the shop opens when the floor is cleared");
}

absl::Status Run::Reveal(const v1::Tile& place, Context& context) {
  ASSIGN_OR_RETURN(const int32_t tile, FindClosedTile(place));
  if (board_.IsFlagged(tile)) {
    return Illegal("({}, {}) is flagged: lift the flag first", place.row(), place.col());
  }
  const int32_t opened = board_.Open(tile);
  const int32_t damage = board_.Damage(tile);
  const int32_t earned = damage > 0 ? 0 : opened * profile_.dungeon().gold_per_tile();
  hero_.Earn(earned);
  context.Emit([&] {
    const Detail row("row", place.row());
    const Detail col("col", place.col());
    if (damage > 0) return PublicEffect(kind::kMonster, "dungeon", damage, {row, col});
    return PublicEffect(kind::kReveal, "dungeon", opened, {row, col, {"earned", earned}});
  });

  hero_.OnTilesOpened(opened, context);
  if (damage > 0) hero_.OnHit(damage, context);
  if (hero_.lives() == 0) {
    phase_ = v1::PHASE_LOST;
  } else if (board_.Cleared()) {
    ClearFloor(context);
  }
  return absl::OkStatus();
}

absl::Status Run::Unequip(std::string_view id, Context& context) {
  ASSIGN_OR_RETURN(const Rune rune, FindRune(id));
  if (!hero_.Wears(rune)) return Illegal("you are not wearing {}", FactsOf(rune).name);
  hero_.Unequip(rune, floor_, context);
  return absl::OkStatus();
}

void Run::ClearFloor(Context& context) {
  const int32_t earned = floor_ * profile_.dungeon().gold_per_floor();
  hero_.Earn(earned);
  context.Emit([&] {
    return PublicEffect(kind::kFloorCleared, "dungeon", floor_,
                        {{"earned", earned}, {"gold", hero_.gold()}});
  });
  // A swap may have made the dungeon shallower than this floor.
  phase_ = floor_ >= profile_.dungeon().floors() ? v1::PHASE_WON : v1::PHASE_SHOPPING;
  if (phase_ == v1::PHASE_SHOPPING) shop_.Stock(floor_, context);
}

void Run::Descend(Context& context) {
  phase_ = v1::PHASE_EXPLORING;
  ++floor_;
  board_ = floor_ <= std::ssize(given_boards_)
               ? given_boards_[floor_ - 1]
               : Board::Deal(PlanFloor(profile_.dungeon(), floor_), context.random());
  context.Emit([&] {
    return PublicEffect(kind::kFloorStarted, "dungeon", floor_,
                        {{"rows", board_.grid().rows}, {"columns", board_.grid().columns}});
  });
  hero_.OnFloorStart(context);
}

std::optional<GameResult> Run::Result() const {
  if (phase_ == v1::PHASE_WON) return GameResult{.winners = {0}, .detail = "cleared"};
  if (phase_ == v1::PHASE_LOST) return GameResult{.detail = "died"};
  return std::nullopt;
}

absl::StatusOr<MessagePtr> Run::View(Viewer viewer) const {
  auto state = std::make_unique<v1::State>();
  state->set_phase(phase_);
  state->set_floor(floor_);
  hero_.Show(*state);
  board_.Show(/*with_secrets=*/viewer.is_auditor(), *state);
  if (phase_ == v1::PHASE_SHOPPING) shop_.Show(*state->mutable_shop());
  return state;
}

absl::StatusOr<std::vector<MessagePtr>> Run::LegalActions(Seat /*seat*/) const {
  std::vector<MessagePtr> actions;
  const auto add = [&]() -> v1::Action& {
    return static_cast<v1::Action&>(*actions.emplace_back(std::make_unique<v1::Action>()));
  };
  if (phase_ == v1::PHASE_SHOPPING) {
    for (v1::Buy& buy : shop_.Purchases()) *add().mutable_buy() = std::move(buy);
    if (shop_.CanReroll()) add().mutable_reroll();
    add().mutable_next_floor();
  } else {
    const Grid& grid = board_.grid();
    v1::Tile place;
    for (int32_t tile = 0; tile < grid.size(); ++tile) {
      if (board_.IsOpen(tile)) continue;
      place.set_row(grid.RowOf(tile));
      place.set_col(grid.ColumnOf(tile));
      if (!board_.IsFlagged(tile)) *add().mutable_reveal() = place;
      *add().mutable_flag() = place;
    }
  }
  for (const RuneFacts& facts : kRunes) {
    if (hero_.Wears(facts.rune)) add().mutable_unequip()->set_rune(std::string(facts.id));
  }
  return actions;
}

std::string Run::Describe(Seat /*seat*/, std::string_view bytes) const {
  v1::Action action;
  if (!action.ParseFromArray(bytes.data(), static_cast<int>(bytes.size()))) action.Clear();
  switch (action.kind_case()) {
    case v1::Action::kReveal:
      return fmt::format("Reveals ({}, {})", action.reveal().row(), action.reveal().col());
    case v1::Action::kFlag: {
      const absl::StatusOr<int32_t> tile = FindClosedTile(action.flag());
      return fmt::format("{} ({}, {})",
                         tile.ok() && board_.IsFlagged(*tile) ? "Lifts the flag on" : "Flags",
                         action.flag().row(), action.flag().col());
    }
    case v1::Action::kBuy:
      return DescribeBuy(action.buy());
    case v1::Action::kReroll:
      return "Rerolls the offers";
    case v1::Action::kUnequip:
      return "Discards " + RuneName(action.unequip().rune());
    case v1::Action::kNextFloor:
      return fmt::format("Goes down to floor {}", floor_ + 1);
    default:
      return "No action";
  }
}

std::string Run::DescribeBuy(const v1::Buy& buy) const {
  if (!buy.has_rune()) return buy.has_potion() ? "Buys a potion" : "Buys a shield";
  if (!buy.has_slot() || buy.slot() >= hero_.runes().size()) return "Buys " + RuneName(buy.rune());
  return fmt::format("Buys {} in place of {}", RuneName(buy.rune()),
                     FactsOf(hero_.runes()[buy.slot()]).name);
}

}  // namespace

absl::StatusOr<std::unique_ptr<Game>> StartRun(const v1::Setup& setup, const v1::Profile& profile,
                                               Context& context) {
  ASSIGN_OR_RETURN(Outset outset, ReadSetup(setup, profile));
  return std::make_unique<Run>(std::move(outset), profile, context);
}

}  // namespace scoresheet::runes
