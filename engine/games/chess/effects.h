// What chess tells telemetry. Every effect is public, and names pieces by their ids.

#pragma once

#include <array>
#include <cstdint>
#include <string>

#include "engine/core/ruleset.h"
#include "engine/games/chess/position.h"

namespace scoresheet::chess {

// What a legal move is about to do.
void EmitMoveEffects(const Position& position, Move move, Context& context);

// What a custom modifier did, in the move that led to `position`.
void EmitFiring(const Position& position, const Firing& firing, Context& context);

// The modifiers and presets that each seat gains or loses between two profiles. `ids` holds each
// side's starting squares.
void EmitHoldings(const Modifiers& before, const Modifiers& after,
                  const std::array<Bitboard, 2>& ids, uint32_t stage, Context& context);

Effect LayoutRollEffect(uint32_t chess960_number);

std::string DescribeEffect(const Effect& effect);

}  // namespace scoresheet::chess
