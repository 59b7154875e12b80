#include <fmt/core.h>

#include "engine/core/effect.h"
#include "engine/games/chess/text.h"

namespace scoresheet::chess {
namespace {

using scoresheet::v1::CatalogueEntry;

CatalogueEntry Listing(std::string_view id, const std::string& name, const char* kind,
                       const std::string& description, std::initializer_list<Detail> details) {
  CatalogueEntry entry;
  entry.set_id(std::string(id));
  entry.set_name(name);
  entry.set_kind(kind);
  entry.set_description(description);
  for (const Detail& detail : details) *entry.add_details() = detail.ToProto();
  return entry;
}

std::vector<CatalogueEntry> ModifiersAndPresets(const Modifiers& modifiers) {
  return {
      Listing(NameOf(Modifier::kHpBonus), "HP bonus", "modifier",
              fmt::format("Max HP is {} plus the bonuses, and at least 1. An attack deals 1, and "
                          "if its target survives the attacker stays where it was.",
                          modifiers.base_hp()),
              {{"min", -kMostHpBonus}, {"max", kMostHpBonus}, {"combination", "add"}}),
      Listing(NameOf(Modifier::kRangeBonus), "Range bonus", "modifier",
              fmt::format("A rook, bishop or queen slides, checks and pins over {} squares plus "
                          "the bonuses, and at most {}.",
                          modifiers.base_range(), kFullRange),
              {{"min", 0}, {"max", kFullRange}, {"combination", "add"}}),
      Listing(NameOf(Modifier::kDirections), "Directions", "modifier",
              "One more step in each direction given, seen from the owner's side. It goes to an "
              "empty square only, so it gives no check.",
              {{"values",
                "FORWARD BACKWARD LEFT RIGHT DIAGONAL_FL DIAGONAL_FR DIAGONAL_BL DIAGONAL_BR"},
               {"combination", "union"}}),
      Listing(
          NameOf(Modifier::kCaptureFlags), "Capture flags", "modifier",
          "CAN_CAPTURE_OWN lets a piece attack its own side, except the king. "
          "CANNOT_BE_CAPTURED makes it no legal target. EN_PASSANT is reserved.",
          {{"values", "CAN_CAPTURE_OWN CANNOT_BE_CAPTURED EN_PASSANT"}, {"combination", "union"}}),
      Listing(
          NameOf(Modifier::kPromotion), "Promotion", "modifier",
          "A pawn on the last rank always becomes the piece given, or stays a pawn if "
          "promotion is DISABLED.",
          {{"values", "QUEEN ROOK BISHOP KNIGHT DISABLED"}, {"combination", "per-instance wins"}}),
      Listing(NameOf(Modifier::kResistance), "Damage resistance", "modifier",
              "Each source keeps off that many thousandths of an attack. At least 0.001 HP gets "
              "through, unless a source is 1000.",
              {{"min", 0}, {"max", kFullResistance}, {"combination", "multiply"}}),
      Listing(kPieceHp, "Piece HP", "preset", fmt::format("Base HP is {}.", kPieceHpBase),
              {{"active", modifiers.piece_hp().has_value()}}),
      Listing(kShortRange, "Short range", "preset",
              fmt::format("Rooks, bishops and queens have a base range of {}.", kShortRangeBase),
              {{"active", modifiers.short_range().has_value()}}),
      Listing(kFirstBlood, "First blood", "preset",
              fmt::format("Kings get +{} HP and can be attacked like any piece. There is no "
                          "check, and losing the king loses.",
                          kFirstBloodKingBonus),
              {{"active", modifiers.first_blood().has_value()}}),
  };
}

}  // namespace

std::vector<CatalogueEntry> ChessCatalogue(const v1::Profile& profile, int version) {
  v1::Profile presets;
  for (const std::string_view preset : kPresets) {
    if (FindPreset(profile, preset)) presets.add_presets(std::string(preset));
  }
  std::vector<CatalogueEntry> entries = ModifiersAndPresets(*Modifiers::From(presets));
  if (version < 2) return entries;
  entries.push_back(Listing(kAura, "Aura", "modifier",
                            "Lends HP, range, directions or resistance to the allies, the enemies "
                            "or all other pieces within its radius, in king's steps.",
                            {{"min", 1}, {"max", kFullRange}}));
  for (const Custom& custom : ReadCustoms(profile)) {
    entries.push_back(Listing(custom.name, custom.name, "modifier", custom.Description(),
                              {{"cooldown_turns", custom.cooldown_turns}}));
  }
  return entries;
}

}  // namespace scoresheet::chess
