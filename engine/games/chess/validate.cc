#include "engine/games/chess/validate.h"

#include <algorithm>
#include <charconv>
#include <map>
#include <optional>
#include <set>
#include <utility>

#include "absl/strings/ascii.h"
#include "engine/core/hash.h"
#include "engine/core/limits.h"
#include "engine/core/profile.h"
#include "engine/core/status.h"
#include "engine/games/chess/fen.h"
#include "engine/games/chess/modifiers.h"

namespace scoresheet::chess {
namespace {

constexpr auto kError = scoresheet::v1::SEVERITY_ERROR;
constexpr auto kWarning = scoresheet::v1::SEVERITY_WARNING;

constexpr int kMostCustomMilli = 10 * kHpMilli;
constexpr int kMostCustomTurns = 100;

// Clears the field, or erases the list item, at a path such as "per_type[2].directions[0]".
void RemoveAt(Message& message, std::string_view path) {
  const std::string_view step = path.substr(0, path.find('.'));
  const size_t bracket = step.find('[');
  const auto* field =
      message.GetDescriptor()->FindFieldByName(std::string(step.substr(0, bracket)));
  const auto& reflection = *message.GetReflection();
  const bool listed = bracket != std::string_view::npos;
  int index = 0;
  if (listed) std::from_chars(step.data() + bracket + 1, step.data() + step.size(), index);
  if (step.size() < path.size()) {
    return RemoveAt(listed ? *reflection.MutableRepeatedMessage(&message, field, index)
                           : *reflection.MutableMessage(&message, field),
                    path.substr(step.size() + 1));
  }
  if (!listed) return reflection.ClearField(&message, field);
  for (; index + 1 < reflection.FieldSize(message, field); ++index) {
    reflection.SwapElements(&message, field, index, index + 1);
  }
  reflection.RemoveLast(&message, field);
}

// Calls `visit` with the path and the message of each entry of both kinds.
void ForEachEntry(const v1::Profile& profile, const Layer& layer, const auto& visit) {
  for (int i = 0; i < profile.per_type_size(); ++i) {
    visit(Entry{.index = i, .layer = layer}.Path(), profile.per_type(i));
  }
  for (int i = 0; i < profile.per_instance_size(); ++i) {
    visit(Entry{.per_instance = true, .index = i, .layer = layer}.Path(), profile.per_instance(i));
  }
}

int CountValues(const auto& lent) {
  return lent.has_hp_bonus() + lent.has_damage_resistance_permille() + lent.directions_size();
}

// Figures are kept by source, so a custom modifier of such a name would share another's.
bool IsBuiltInSource(std::string_view name) {
  return name == kAura || std::ranges::count(kPresets, name) > 0 ||
         std::ranges::count(kModifierNames, name) > 0 ||
         std::ranges::count(kKinds, name, KindName) > 0;
}

class Validator {
 public:
  Validator(const v1::Profile& profile, const v1::Setup& setup)
      : profile_(profile),
        layers_(LayersOf(profile)),
        grants_(ReadGrants(profile)),
        customs_(ReadCustoms(profile)),
        problems_(profile) {
    if (setup.fen().empty()) {
      start_ = StandardPosition();
      drawn_ = setup.chess960();
    } else if (absl::StatusOr<Position> start = ParseFen(setup.fen(), setup.chess960());
               start.ok()) {
      start_ = *start;
    }
  }

  std::vector<scoresheet::v1::Problem> Run(int version) {
    for (const std::string& path :
         version < 2 ? Version2Fields(profile_) : std::vector<std::string>()) {
      Reject(kError, path, "this needs a match that was created with version 2 of chess");
    }
    CheckKings();
    CheckStack();
    for (const auto& [layer, part] : layers_) {
      CheckNameAndPresets(*part, layer);
      CheckEntries(*part, layer);
      CheckCustoms(*part, layer);
    }
    for (const Grant& grant : grants_) CheckGrant(grant);
    if (!grants_.empty()) CheckPieces();
    return problems_.Take();
  }

 private:
  // Adds a problem whose fix takes away what is at `path`.
  void Reject(scoresheet::v1::Severity severity, const std::string& path,
              std::string_view message) {
    problems_.Add(severity, {path}, message, severity == kError ? "drop it" : "remove it",
                  [&](Message& profile) { RemoveAt(profile, path); });
  }

  void Reject(scoresheet::v1::Severity severity, const Grant& grant, std::string_view message) {
    Reject(severity, grant.Path(), message);
  }

  // What may start on a square.
  std::vector<Kind> KindsOn(Square square) const {
    if (!start_ || square == kNoSquare || start_->KindAt(square) == kNoKind) return {};
    if (!drawn_ || start_->KindAt(square) == kPawn) return {start_->KindAt(square)};
    // The king stands between its rooks, so never in a corner.
    if (FileOf(square) == 0 || FileOf(square) == 7) return {kKnight, kBishop, kRook, kQueen};
    return {kKnight, kBishop, kRook, kQueen, kKing};
  }

  std::vector<Kind> KindsCoveredBy(const Entry& entry) const {
    if (entry.per_instance) return KindsOn(entry.subject.id);
    return entry.subject.kind == kNoKind ? std::vector<Kind>() : std::vector{entry.subject.kind};
  }

  void CheckKings() {
    for (const Color color : kColors) {
      if (!start_ || start_->pieces(color, kKing) != 0) continue;
      problems_.Add(kError, {"setup.fen"}, fmt::format("{} has no king", SideName(color)));
    }
  }

  void CheckStack() {
    for (int i = 0; i < profile_.layers_size(); ++i) {
      const std::string path = fmt::format("layers[{}]", i);
      if (i >= kMostLayers) {
        Reject(kError, path, fmt::format("a profile may have at most {} layers", kMostLayers));
      } else if (!profile_.layers(i).layers().empty()) {
        Reject(kError, path + ".layers", "a layer cannot have layers of its own");
      }
    }
    if (customs_.size() > kMostCustoms) {
      problems_.Add(kError, {customs_.back().layer.Path("custom")},
                    fmt::format("a profile and its layers may have at most {} custom modifiers",
                                kMostCustoms));
    }
  }

  void CheckName(const std::string& path, std::string_view what, const std::string& name) {
    const absl::Status fits = CheckLimit(what, name.size(), limits::kNameBytes, "bytes");
    if (!fits.ok()) problems_.Add(kError, {path}, MessageOf(fits));
  }

  void CheckNameAndPresets(const v1::Profile& part, const Layer& layer) {
    CheckName(layer.Path("name"), "a profile's name", part.name());
    std::set<std::string_view> seen;
    for (int i = 0; i < part.presets_size(); ++i) {
      const std::string& preset = part.presets(i);
      const std::string path = layer.Path(fmt::format("presets[{}]", i));
      if (std::find(kPresets.begin(), kPresets.end(), preset) == kPresets.end()) {
        Reject(kError, path,
               fmt::format("expected {}, {} or {}, found {}", kPieceHp, kShortRange, kFirstBlood,
                           Quote(preset)));
      } else if (!seen.insert(preset).second) {
        Reject(kWarning, path, preset + " counts only once");
      }
    }
  }

  void CheckEntries(const v1::Profile& part, const Layer& layer) {
    ForEachEntry(part, layer, [this](const std::string& path, const auto& entry) {
      CheckSubject(path, entry);
      if (entry.has_aura()) CheckAura(path + ".aura", entry.aura());
    });
  }

  void CheckSubject(const std::string& path, const v1::TypeEntry& entry) {
    if (entry.color() == v1::COLOR_UNSPECIFIED || entry.piece() == v1::PIECE_TYPE_UNSPECIFIED) {
      problems_.Add(kError, {path}, "it needs both a color and a piece");
    }
  }

  void CheckSubject(const std::string& path, const v1::InstanceEntry& entry) {
    const std::optional<Square> square = ParseSquare(entry.square());
    if (!square) {
      problems_.Add(kError, {path + ".square"},
                    "expected a1 to h8, found " + Quote(entry.square()));
    } else if (start_ && KindsOn(*square).empty()) {
      Reject(kWarning, path, "no piece starts on " + entry.square());
    }
  }

  // The values of an aura or a timed grant. If a king may get them, he must stay mortal.
  void CheckLent(const std::string& path, const auto& lent, bool may_reach_king) {
    problems_.CheckRange(path + ".hp_bonus", -kMostHpBonus, kMostHpBonus);
    problems_.CheckRange(path + ".damage_resistance_permille", 0,
                         kFullResistance - (may_reach_king ? 1 : 0));
    for (int i = 0; i < lent.directions_size(); ++i) {
      if (lent.directions(i) != v1::DIRECTION_UNSPECIFIED) continue;
      Reject(kError, fmt::format("{}.directions[{}]", path, i), "it is no direction");
    }
  }

  void CheckAura(const std::string& path, const v1::Aura& aura) {
    problems_.CheckRange(path + ".radius", 1, kFullRange);
    if (aura.affects() == v1::AFFECTS_UNSPECIFIED) {
      problems_.Add(kError, {path + ".affects"}, "an aura affects ALLIES, ENEMIES or ALL");
    }
    if (CountValues(aura) == 0 && !aura.has_range_bonus()) {
      Reject(kWarning, path, "the aura lends nothing");
    }
    problems_.CheckRange(path + ".range_bonus", 0, kFullRange);
    CheckLent(path, aura, /*may_reach_king=*/true);
  }

  const Custom* FindCustom(const std::string& name) const {
    const auto found = std::ranges::find(customs_, name, &Custom::name);
    return found == customs_.end() ? nullptr : &*found;
  }

  void CheckCustoms(const v1::Profile& part, const Layer& layer) {
    std::set<std::string_view> seen;
    for (int i = 0; i < part.custom_size(); ++i) {
      const v1::CustomModifier& custom = part.custom(i);
      const std::string& name = custom.name();
      const std::string path = layer.Path(fmt::format("custom[{}]", i));
      CheckName(path + ".name", "a custom modifier's name", name);
      const Custom* in_force = FindCustom(name);
      if (name.empty()) {
        problems_.Add(kError, {path + ".name"}, "a custom modifier needs a name");
      } else if (IsBuiltInSource(name)) {
        problems_.Add(kError, {path + ".name"},
                      Quote(name) + " is taken, by a piece, a preset or a built-in modifier");
      } else if (std::ranges::any_of(name, absl::ascii_iscntrl)) {
        problems_.Add(kError, {path + ".name"}, "a name may not hold a control character");
      } else if (!seen.insert(name).second) {
        Reject(kError, path, Quote(name) + " is defined twice");
      } else if (in_force != nullptr && in_force->layer.index != layer.index &&
                 in_force->hash != Xxh3(CanonicalBytes(custom))) {
        Reject(kWarning, path, "a later definition replaces " + Quote(name));
      }
      CheckTrigger(path, custom);
      CheckEffect(path, custom);
    }
  }

  void CheckTrigger(const std::string& path, const v1::CustomModifier& custom) {
    const v1::Trigger on = custom.on();
    if (on == v1::TRIGGER_UNSPECIFIED || custom.target() == v1::TARGET_UNSPECIFIED) {
      problems_.Add(kError, {path}, "a custom modifier needs both `on` and `target`");
    }
    const bool alone = on == v1::TRIGGER_MOVE || on == v1::TRIGGER_CAPTURE;
    if ((custom.target() == v1::TARGET_OTHER && alone) ||
        (custom.target() == v1::TARGET_SELF && on == v1::TRIGGER_CAPTURED)) {
      problems_.Add(kWarning, {path + ".target"},
                    "it never fires, since no such piece is on the board after the move");
    }
    problems_.CheckRange(path + ".cooldown_turns", 0, kMostCustomTurns);
  }

  void CheckEffect(const std::string& path, const v1::CustomModifier& custom) {
    const int values = CountValues(custom.grant());
    if (custom.has_heal_milli() || custom.has_damage_milli()) {
      problems_.CheckRange(path + (custom.has_heal_milli() ? ".heal_milli" : ".damage_milli"), 1,
                           kMostCustomMilli);
      if (custom.duration_turns() != 0) {
        Reject(kWarning, path + ".duration_turns", "only a grant has a duration");
      }
    } else if (values == 0) {
      problems_.Add(kError, {path}, "a custom modifier must heal, damage or grant something");
    } else if (std::cmp_greater(values, kMostValuesOnAPiece)) {
      problems_.Add(kError, {path + ".grant"},
                    fmt::format("a grant may have at most {} values", kMostValuesOnAPiece));
    } else {
      problems_.CheckRange(path + ".duration_turns", 1, kMostCustomTurns);
      CheckLent(path + ".grant", custom.grant(), custom.target() != v1::TARGET_SELF);
    }
  }

  void CheckNamedCustom(const Grant& grant, const std::vector<Kind>& kinds) {
    const Custom* custom = FindCustom(grant.custom);
    if (custom == nullptr) {
      if (customs_.size() > kMostCustoms) return;  // It may be among those that were not read.
      return Reject(kError, grant, "no custom modifier is called " + Quote(grant.custom));
    }
    // A grant's resistance comes last.
    if (custom->target == Target::kSelf && !custom->grants.empty() &&
        custom->grants.back().modifier == Modifier::kResistance &&
        custom->grants.back().value >= kFullResistance) {
      CheckKingStaysMortal(grant, kinds);
    }
  }

  void CheckKingStaysMortal(const Grant& grant, const std::vector<Kind>& kinds) {
    if (std::find(kinds.begin(), kinds.end(), kKing) == kinds.end()) return;
    const std::string_view doubt = kinds.size() > 1 ? ", and Chess960 may put one there" : "";
    const std::string_view what =
        grant.modifier == Modifier::kCaptureFlags ? "CANNOT_BE_CAPTURED" : "a resistance of 1000";
    Reject(kError, grant, fmt::format("a king cannot have {}{}", what, doubt));
  }

  void CheckGrant(const Grant& grant) {
    if (grant.aura) return;  // CheckAura has seen to it.
    const std::vector<Kind> kinds = KindsCoveredBy(grant.entry);
    switch (grant.modifier) {
      case Modifier::kHpBonus:
        return problems_.CheckRange(grant.Path(), -kMostHpBonus, kMostHpBonus);
      case Modifier::kRangeBonus:
        if (!kinds.empty() && std::none_of(kinds.begin(), kinds.end(), Slides)) {
          Reject(kWarning, grant, fmt::format("a {} does not slide", KindName(kinds.front())));
        }
        return problems_.CheckRange(grant.Path(), 0, kFullRange);
      case Modifier::kDirections:
        if (grant.value == v1::DIRECTION_UNSPECIFIED) Reject(kError, grant, "it is no direction");
        return;
      case Modifier::kCaptureFlags:
        if (grant.value == v1::CAPTURE_FLAG_UNSPECIFIED) Reject(kError, grant, "it is no flag");
        if (grant.value == v1::CAPTURE_FLAG_CANNOT_BE_CAPTURED) CheckKingStaysMortal(grant, kinds);
        if (grant.value == v1::CAPTURE_FLAG_EN_PASSANT) {
          Reject(kWarning, grant, "EN_PASSANT is reserved, and has no effect");
        }
        return;
      case Modifier::kPromotion:
        if (!kinds.empty() && kinds.front() != kPawn) {
          Reject(kWarning, grant, "only a pawn promotes");
        }
        return;
      case Modifier::kResistance:
        if (grant.value >= kFullResistance) CheckKingStaysMortal(grant, kinds);
        return problems_.CheckRange(grant.Path(), 0, kFullResistance);
      case Modifier::kCustom:
        return CheckNamedCustom(grant, kinds);
    }
  }

  // Fails, naming the entries, if the piece has too many values.
  bool CheckValueCount(const Identity& piece, std::string_view name) {
    size_t values = 0;
    std::vector<std::string> paths;
    for (const Grant& grant : grants_) {
      if (!grant.entry.Covers(piece)) continue;
      ++values;
      std::string path = grant.entry.Path();
      if (paths.empty() || paths.back() != path) paths.push_back(std::move(path));
    }
    if (values <= kMostValuesOnAPiece) return true;
    problems_.Add(kError, paths,
                  fmt::format("{} values for {}, and one piece may have at most {}", values, name,
                              kMostValuesOnAPiece));
    return false;
  }

  void CheckOnePromotion(const Entry& level) {
    std::map<int, std::vector<std::string>> by_layer;
    for (const Grant& grant : grants_) {
      if (grant.modifier != Modifier::kPromotion || !grant.entry.Covers(level.subject)) continue;
      by_layer[grant.entry.layer.index].push_back(grant.Path());
    }
    for (const auto& [layer, paths] : by_layer) {
      if (paths.size() > 1) {
        problems_.Add(kError, paths, "more than one promotion for " + level.Name());
      }
    }
  }

  // What shows only when entries are taken together.
  void CheckPieces() {
    std::set<std::pair<Color, Kind>> overloaded;  // Each is reported once, not for every piece.
    for (const Color color : kColors) {
      for (const Kind kind : kKinds) {
        const Entry type{.subject = {kNoSquare, color, kind}};
        CheckOnePromotion(type);
        if (!CheckValueCount(type.subject, type.Name())) overloaded.emplace(color, kind);
      }
    }
    for (Square id = 0; id < kSquares; ++id) {
      const Entry instance{.per_instance = true, .subject = {.id = id}};
      CheckOnePromotion(instance);
      const std::vector<Kind> kinds = KindsOn(id);
      if (kinds.empty()) CheckValueCount(instance.subject, instance.Name());
      for (const Kind kind : kinds) {
        const Color color = start_->ColorAt(id);
        if (overloaded.contains({color, kind})) continue;
        const std::string name = fmt::format("the {} on {}", KindName(kind), SquareName(id));
        if (!CheckValueCount({id, color, kind}, name)) break;
      }
    }
  }

  const v1::Profile& profile_;
  std::vector<LayerView> layers_;
  std::vector<Grant> grants_;
  std::vector<Custom> customs_;
  ProblemList problems_;
  std::optional<Position> start_;  // Empty if the FEN is unreadable, which is for Start to say.
  bool drawn_ = false;
};

}  // namespace

std::vector<std::string> Version2Fields(const v1::Profile& profile) {
  std::vector<std::string> paths;
  if (!profile.layers().empty()) paths.emplace_back("layers");
  if (!profile.custom().empty()) paths.emplace_back("custom");
  ForEachEntry(profile, {}, [&](const std::string& path, const auto& entry) {
    if (entry.has_aura()) paths.push_back(path + ".aura");
    if (!entry.modifiers().empty()) paths.push_back(path + ".modifiers");
  });
  return paths;
}

std::vector<scoresheet::v1::Problem> ValidateProfile(const v1::Profile& profile,
                                                     const v1::Setup& setup, int version) {
  return Validator(profile, setup).Run(version);
}

}  // namespace scoresheet::chess
