#include "services/telemetry/facts.h"

#include <algorithm>

#include "engine/core/status.h"

namespace scoresheet {
namespace {

uint32_t StacksIn(const Effect& effect) {
  return static_cast<uint32_t>(std::clamp<int64_t>(effect.Number("stacks"), 0, kMaxCountedStacks));
}

bool IsHolding(const Effect& effect) {
  const std::string_view kind = effect.kind;
  return kind == effect_kind::kOffered || kind == effect_kind::kGained ||
         kind == effect_kind::kLost;
}

std::optional<int64_t> NamedSeat(const Effect& effect) {
  if (effect.seat) return effect.seat;
  for (const Detail& detail : effect.details) {
    const auto* number = std::get_if<int64_t>(&detail.value);
    if (number != nullptr && detail.name == "seat") return *number;
  }
  return std::nullopt;
}

bool IsAmong(std::span<const Seat> seats, Seat seat) {
  return std::find(seats.begin(), seats.end(), seat) != seats.end();
}

}  // namespace

std::string_view ShortName(std::string_view name) { return Utf8Prefix(name, kNameBytes); }

int64_t SeatOfEffect(const Effect& effect, std::optional<Seat> actor) {
  return NamedSeat(effect).value_or(actor ? int64_t{*actor} : -1);
}

void FactExtractor::Add(std::span<const Effect> effects, uint32_t turn, std::optional<Seat> actor) {
  turn_ = turn;
  actor_ = counting_.legacy ? Seat{0} : actor;
  for (const Effect& effect : effects) {
    Names::value_type& source = Entry(effect.source);
    if (IsHolding(effect)) AddHolding(effect, source.second);
    AddTrigger(effect, source);
  }
}

FactExtractor::Names::value_type& FactExtractor::Entry(std::string_view name) {
  name = ShortName(name);
  if (const auto found = names_.find(name); found != names_.end()) return *found;
  const size_t limit = counting_.legacy ? 500 : kNamesPerMatch;
  return *names_.try_emplace(std::string(names_.size() < limit ? name : kOtherName)).first;
}

// An effect with no seat, or one that the match lacks, is nobody's, and counts only with all seats.
bool FactExtractor::Counts(int64_t seat) const {
  const SeatSet all = AllSeats(counting_.seats);
  if (seat < 0 || std::cmp_greater_equal(seat, counting_.seats)) {
    return (counting_.counted & all) == all;
  }
  return (counting_.counted & SeatBit(static_cast<Seat>(seat))) != 0;
}

// A relic may act on an opponent's turn, so its only holder comes before the seat that acted.
int64_t FactExtractor::OwnerOf(const Effect& effect, const Source& source) const {
  const auto holds = [](const auto& entry) { return entry.second.stacks > 0; };
  if (NamedSeat(effect) || IsHolding(effect) || std::ranges::count_if(source.holders, holds) != 1) {
    return SeatOfEffect(effect, actor_);
  }
  return std::ranges::find_if(source.holders, holds)->first;
}

void FactExtractor::AddTrigger(const Effect& effect, Names::value_type& source) {
  const std::string& kind = Entry(effect.kind).first;
  const int64_t owner = OwnerOf(effect, source.second);
  if (!Counts(owner)) return;
  const auto emit = [&](uint32_t stacks) {
    Fact fact{.figure = v1::FIGURE_TRIGGERS,
              .kind = kind,
              .source = source.first,
              .stacks = stacks,
              .turn = turn_,
              .value = Decimal::ValueOf(effect),
              .owner = owner};
    emit_(fact);
    fact.figure = v1::FIGURE_MATCHES_TRIGGERED;
    if (source.second.triggered.insert({&kind, stacks}).second) emit_(fact);
  };
  emit(kAnyStacks);

  uint32_t stacks = StacksIn(effect);
  if (stacks == 0) {
    for (const auto& [seat, holder] : source.second.holders) {
      if (seat == owner || counting_.legacy) stacks = std::max(stacks, holder.stacks);
    }
  }
  if (stacks > 0) emit(stacks);
}

void FactExtractor::AddHolding(const Effect& effect, Source& source) {
  const int64_t seat = SeatOfEffect(effect, actor_);
  if (seat < 0 || std::cmp_greater_equal(seat, counting_.seats)) return;
  Holder& holder = source.holders[static_cast<Seat>(seat)];
  const int64_t stage = std::clamp<int64_t>(effect.Number("stage"), 0, kMaxStage);
  if (effect.kind != effect_kind::kLost) reached_[seat] = std::max(reached_[seat], stage);
  if (effect.kind == effect_kind::kOffered) {
    holder.offers.try_emplace(stage, Offer{std::min(holder.stacks + 1, kMaxCountedStacks), turn_});
    return;
  }

  const bool gained = effect.kind == effect_kind::kGained;
  holder.stacks = std::max<uint32_t>(StacksIn(effect), gained ? 1 : 0);
  if (holder.stacks == 0) return;
  holder.first_turns.try_emplace(kAnyStacks, turn_);
  holder.first_turns.try_emplace(holder.stacks, turn_);
  if (!gained) return;

  if (const auto offer = holder.offers.find(stage); offer != holder.offers.end()) {
    if (!std::exchange(offer->second.picked, true)) offer->second.turn = turn_;
  } else if (stage == 0) {
    holder.starting_stacks = holder.stacks;
    holder.starting_turn = turn_;
  }
}

void FactExtractor::Finish(std::span<const Seat> winners) {
  for (const Names::value_type& source : names_) EmitHoldings(source, winners);
  emit_({.figure = v1::FIGURE_MATCHES, .turn = turn_});
  for (Seat seat = 0; seat < counting_.seats; ++seat) {
    if (!Counts(seat)) continue;
    emit_({.figure = v1::FIGURE_SEATS,
           .turn = turn_,
           .seat = seat,
           .won = IsAmong(winners, seat),
           .stage = reached_[seat]});
  }
}

void FactExtractor::EmitHoldings(const Names::value_type& source,
                                 std::span<const Seat> winners) const {
  std::map<uint32_t, uint32_t> first_turns;  // Of any seat, by stacks.
  for (const auto& [seat, holder] : source.second.holders) {
    if (!Counts(seat)) continue;
    const Fact about_seat{.source = source.first, .seat = seat, .won = IsAmong(winners, seat)};
    const auto fact_of = [&about_seat](v1::Figure figure, uint32_t turn) {
      Fact fact = about_seat;
      fact.figure = figure;
      fact.turn = turn;
      return fact;
    };
    for (const auto& [stacks, turn] : holder.first_turns) {
      Fact held = fact_of(v1::FIGURE_HELD, turn);
      held.stacks = stacks;
      emit_(held);
      uint32_t& first = first_turns.try_emplace(stacks, turn).first->second;
      first = std::min(first, turn);
    }
    for (const auto& [stage, offer] : holder.offers) {
      Fact answered = fact_of(offer.picked ? v1::FIGURE_PICKED : v1::FIGURE_PASSED, offer.turn);
      answered.stage = stage;
      EmitWithStacks(answered, offer.stacks);
    }
    if (holder.starting_stacks > 0) {
      EmitWithStacks(fact_of(v1::FIGURE_STARTED_WITH, holder.starting_turn),
                     holder.starting_stacks);
    }
  }
  for (const auto& [stacks, turn] : first_turns) {
    emit_({.figure = v1::FIGURE_MATCHES_HELD,
           .source = source.first,
           .stacks = stacks,
           .turn = turn});
  }
}

void FactExtractor::EmitWithStacks(Fact fact, uint32_t stacks) const {
  emit_(fact);
  fact.stacks = stacks;
  emit_(fact);
}

}  // namespace scoresheet
