#include "engine/games/chess/validate.h"

#include <algorithm>
#include <set>

#include "engine/core/limits.h"
#include "engine/core/profile.h"
#include "engine/core/status.h"
#include "engine/games/chess/fen.h"
#include "engine/games/chess/modifiers.h"

namespace scoresheet::chess {
namespace {

constexpr auto kError = scoresheet::v1::SEVERITY_ERROR;
constexpr auto kWarning = scoresheet::v1::SEVERITY_WARNING;

template <typename List>
void EraseAt(List* list, int index) {
  list->erase(list->begin() + index);
}

template <typename EntryMessage>
void RemoveFrom(EntryMessage& entry, const Grant& grant) {
  switch (grant.modifier) {
    case Modifier::kHpBonus:
      return entry.clear_hp_bonus();
    case Modifier::kRangeBonus:
      return entry.clear_range_bonus();
    case Modifier::kDirections:
      return EraseAt(entry.mutable_directions(), grant.element);
    case Modifier::kCaptureFlags:
      return EraseAt(entry.mutable_capture_flags(), grant.element);
    case Modifier::kPromotion:
      return entry.clear_promotion();
    case Modifier::kResistance:
      return entry.clear_damage_resistance_permille();
  }
}

class Validator {
 public:
  Validator(const v1::Profile& profile, const v1::Setup& setup)
      : profile_(profile), grants_(ReadGrants(profile)), problems_(profile) {
    if (setup.fen().empty()) {
      start_ = StandardPosition();
      drawn_ = setup.chess960();
    } else if (absl::StatusOr<Position> start = ParseFen(setup.fen(), setup.chess960());
               start.ok()) {
      start_ = *start;
    }
  }

  std::vector<scoresheet::v1::Problem> Run() {
    CheckKings();
    CheckNameAndPresets();
    CheckEntries();
    for (const Grant& grant : grants_) CheckGrant(grant);
    if (!grants_.empty()) CheckPieces();
    return problems_.Take();
  }

 private:
  // Adds a problem whose fix is this edit of the profile.
  void AddMendable(scoresheet::v1::Severity severity, const std::string& path,
                   std::string_view message, std::string_view fix, const auto& edit) {
    problems_.Add(severity, {path}, message, fix,
                  [&](Message& profile) { edit(static_cast<v1::Profile&>(profile)); });
  }

  // Adds a problem whose fix takes the grant away.
  void Reject(scoresheet::v1::Severity severity, const Grant& grant, std::string_view message) {
    const int index = grant.entry.index;
    AddMendable(severity, grant.Path(), message, severity == kError ? "drop it" : "remove it",
                [&](v1::Profile& profile) {
                  grant.entry.per_instance ? RemoveFrom(*profile.mutable_per_instance(index), grant)
                                           : RemoveFrom(*profile.mutable_per_type(index), grant);
                });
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

  void CheckNameAndPresets() {
    const absl::Status name =
        CheckLimit("a profile's name", profile_.name().size(), limits::kNameBytes, "bytes");
    if (!name.ok()) problems_.Add(kError, {"name"}, MessageOf(name));

    std::set<std::string_view> seen;
    for (int i = 0; i < profile_.presets_size(); ++i) {
      const std::string& preset = profile_.presets(i);
      const std::string path = fmt::format("presets[{}]", i);
      const auto remove = [i](v1::Profile& profile) { EraseAt(profile.mutable_presets(), i); };
      if (std::find(kPresets.begin(), kPresets.end(), preset) == kPresets.end()) {
        AddMendable(kError, path,
                    fmt::format("expected {}, {} or {}, found {}", kPieceHp, kShortRange,
                                kFirstBlood, Quote(preset)),
                    "drop it", remove);
      } else if (!seen.insert(preset).second) {
        AddMendable(kWarning, path, preset + " counts only once", "remove it", remove);
      }
    }
  }

  void CheckEntries() {
    for (int i = 0; i < profile_.per_type_size(); ++i) {
      const v1::TypeEntry& entry = profile_.per_type(i);
      if (entry.color() == v1::COLOR_UNSPECIFIED || entry.piece() == v1::PIECE_TYPE_UNSPECIFIED) {
        problems_.Add(kError, {Entry{.index = i}.Path()}, "it needs both a color and a piece");
      }
    }
    for (int i = 0; i < profile_.per_instance_size(); ++i) {
      const std::string path = Entry{.per_instance = true, .index = i}.Path();
      const std::string& name = profile_.per_instance(i).square();
      const std::optional<Square> square = ParseSquare(name);
      if (!square) {
        problems_.Add(kError, {path + ".square"}, "expected a1 to h8, found " + Quote(name));
      } else if (start_ && KindsOn(*square).empty()) {
        AddMendable(kWarning, path, "no piece starts on " + name, "remove it",
                    [i](v1::Profile& profile) { EraseAt(profile.mutable_per_instance(), i); });
      }
    }
  }

  void CheckKingStaysMortal(const Grant& grant, const std::vector<Kind>& kinds) {
    if (std::find(kinds.begin(), kinds.end(), kKing) == kinds.end()) return;
    const std::string_view doubt = kinds.size() > 1 ? ", and Chess960 may put one there" : "";
    const std::string_view what =
        grant.modifier == Modifier::kResistance ? "a resistance of 1000" : "CANNOT_BE_CAPTURED";
    Reject(kError, grant, fmt::format("a king cannot have {}{}", what, doubt));
  }

  void CheckGrant(const Grant& grant) {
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
    std::vector<std::string> paths;
    for (const Grant& grant : grants_) {
      if (grant.modifier != Modifier::kPromotion) continue;
      if (grant.entry.Covers(level.subject)) paths.push_back(grant.Path());
    }
    if (paths.size() > 1)
      problems_.Add(kError, paths, "more than one promotion for " + level.Name());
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
  std::vector<Grant> grants_;
  ProblemList problems_;
  std::optional<Position> start_;  // Empty if the FEN is unreadable, which is for Start to say.
  bool drawn_ = false;
};

}  // namespace

std::vector<scoresheet::v1::Problem> ValidateProfile(const v1::Profile& profile,
                                                     const v1::Setup& setup) {
  return Validator(profile, setup).Run();
}

}  // namespace scoresheet::chess
