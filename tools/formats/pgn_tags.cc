#include "tools/formats/pgn_tags.h"

#include <algorithm>
#include <map>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "engine/core/limits.h"
#include "engine/core/payload.h"
#include "engine/core/status.h"
#include "engine/games/chess/fen.h"
#include "tools/formats/pgn_endings.h"
#include "tools/formats/pgn_words.h"

namespace scoresheet::formats {
namespace {

constexpr std::string_view kRoster[] = {"Event", "Site",  "Date",  "Round",
                                        "White", "Black", "Result"};

// Our own tags, for the marks that keep a match out of the figures for real play.
constexpr char kSimulatedTag[] = "ScoresheetSimulated";
constexpr char kParentTag[] = "ScoresheetParent";  // Its id, a space and the turn.
constexpr char kVoidedTag[] = "ScoresheetVoided";

bool SameName(std::string_view a, std::string_view b) {
  return a.size() == b.size() && absl::EqualsIgnoreCase({a.data(), a.size()}, {b.data(), b.size()});
}

bool IsMarkTag(std::string_view name) {
  return SameName(name, kSimulatedTag) || SameName(name, kParentTag) || SameName(name, kVoidedTag);
}

std::optional<v1::ForkPoint> ParentOf(std::string_view value) {
  const std::pair<std::string, std::string> words =
      absl::StrSplit(std::string(value), absl::MaxSplits(' ', 1));
  uint32_t turn = 0;
  if (!absl::SimpleAtoi(words.second, &turn)) return std::nullopt;
  v1::ForkPoint parent;
  parent.set_match(words.first);
  parent.set_turn(turn);
  return parent;
}

enum class Variant { kStandard, kChess960, kOther };

Variant VariantOf(std::string_view value) {
  const std::string name = NormalizeName(value);
  for (const char* known : {"", "standard", "normal", "chess", "standardchess", "classical",
                            "orthodox", "fromposition", "odds", "oddschess"}) {
    if (name == known) return Variant::kStandard;
  }
  for (const char* known :
       {"chess960", "960", "frc", "dfrc", "fischerandom", "fischerrandom", "fischerandomchess",
        "fischerrandomchess", "fischer", "freestyle", "freestylechess", "wildfr"}) {
    if (name == known) return Variant::kChess960;
  }
  return Variant::kOther;
}

// Whether castling rights that standard chess would refuse or drop are meant. Many a FEN has a
// careless "KQkq", so that counts only in a shuffled opening position.
bool ShowsChess960(const std::string& fen) {
  const std::vector<std::string> fields = absl::StrSplit(fen, ' ', absl::SkipEmpty());
  if (fields.size() < 3) return false;
  const auto shuffled = chess::ParseFen(fen, /*chess960=*/true);
  if (!shuffled.ok()) return false;
  const auto standard = chess::ParseFen(fen, /*chess960=*/false);
  if (!standard.ok()) return true;
  constexpr std::string_view kMiddle = "/pppppppp/8/8/8/8/PPPPPPPP/";
  const bool opening = fields[0].find(kMiddle) == 8 && fields[0].size() == kMiddle.size() + 16;
  return shuffled->situation().castling_rooks != standard->situation().castling_rooks &&
         (opening || fields[2].find_first_of("AHah") != std::string::npos);
}

// "2026.03.01" for that, for "2026-03-01" and for a time on that day. Empty for anything else.
std::string StandardDate(std::string date) {
  constexpr std::string_view kUnknown = R"(????.??.??)";
  if (date.size() > kUnknown.size() &&
      (date[kUnknown.size()] == 'T' || date[kUnknown.size()] == ' ')) {
    date.resize(kUnknown.size());
  }
  if (date.size() == 4 || date.size() == 7) date += kUnknown.substr(date.size());
  if (date.size() != kUnknown.size()) return "";
  for (size_t i = 0; i < date.size(); ++i) {
    if (kUnknown[i] == '.' && (date[i] == '-' || date[i] == '/')) date[i] = '.';
    if (date[i] != kUnknown[i] && (kUnknown[i] == '.' || !absl::ascii_isdigit(date[i]))) return "";
  }
  return date;
}

// `name`, or the first of `name`_2, `name`_3 and so on that is free.
std::string FreeName(std::string_view name, const std::predicate<std::string> auto& taken) {
  std::string free(name);
  for (int count = 2; taken(free); ++count) free = fmt::format("{}_{}", name, count);
  return free;
}

std::string_view ResultOf(const v1::Match& match) {
  if (!match.finished()) return "*";
  const v1::Outcome& outcome = match.outcome();
  if (outcome.winners_size() == 1) return outcome.winners(0) == 0 ? "1-0" : "0-1";
  const bool called_off = outcome.reason() == v1::END_REASON_ABANDONED ||
                          (outcome.reason() == v1::END_REASON_DECLARED && match.voided());
  // Such a game is a draw only if its file said so.
  const auto tagged = match.labels().find("Result");
  const bool drawn = tagged != match.labels().end() && StandardResult(tagged->second) == "1/2-1/2";
  return called_off && !drawn ? "*" : "1/2-1/2";
}

}  // namespace

absl::Status PgnTags::Add(std::string_view name, std::string_view value) {
  constexpr size_t kPlayerTags = 2;
  RETURN_IF_ERROR(CheckLimit("a game", tags_.size() + 1, limits::kLabels + kPlayerTags, "tags"));
  if (SameName(name, "Variant") && VariantOf(value) == Variant::kOther) {
    return Invalid("the variant {} is neither chess nor Chess960", Quote(value));
  }
  if (SameName(name, kParentTag)) {
    if (!ParentOf(value))
      return Invalid("{}: expected a match and a turn, found {}", name, Quote(value));
  } else if (IsMarkTag(name) && value != "1") {
    return Invalid("{}: expected \"1\", found {}", name, Quote(value));
  }
  if (const PgnTag* earlier = Find(name)) {
    if ((SameName(name, "FEN") && earlier->value != value) ||
        (SameName(name, "Variant") && VariantOf(earlier->value) != VariantOf(value))) {
      return Invalid("the game has two {} tags that differ", name);
    }
  }
  tags_.push_back({std::string(name), std::string(value)});
  return absl::OkStatus();
}

bool PgnTags::BelongsToNextGame(std::string_view name, bool after_blank_line) const {
  const auto held = [this](std::string_view tag) { return Find(tag) != nullptr; };
  const auto is_name = [name](std::string_view tag) { return SameName(tag, name); };
  if (!after_blank_line) return is_name("Event") && std::ranges::all_of(kRoster, held);
  return std::ranges::any_of(kRoster, is_name) && held(name);
}

std::string_view PgnTags::Value(std::string_view name) const {
  const PgnTag* tag = Find(name);
  return tag != nullptr ? std::string_view(tag->value) : "";
}

const PgnTag* PgnTags::Find(std::string_view name) const {
  const auto found =
      std::ranges::find_if(tags_, [&](const PgnTag& tag) { return SameName(tag.name, name); });
  return found != tags_.end() ? &*found : nullptr;
}

void PgnTags::FillHeader(v1::ImportedMatch& match) const {
  match.set_simulated(Find(kSimulatedTag) != nullptr);
  match.set_voided(Find(kVoidedTag) != nullptr);
  if (const auto parent = ParentOf(Value(kParentTag))) *match.mutable_parent() = *parent;

  v1::MatchSpec& spec = *match.mutable_spec();
  spec.set_game("chess");
  spec.set_from_pgn(true);
  const PgnTag* const players[] = {Find("White"), Find("Black")};
  for (const PgnTag* player : players) {
    spec.add_players(player == nullptr || player->value == "?" ? "" : player->value);
  }
  auto& labels = *spec.mutable_labels();
  const auto taken = [&](const std::string& name) {
    return labels.contains(name) || SameName(name, "White") || SameName(name, "Black");
  };
  for (const PgnTag& tag : tags_) {
    if (&tag == players[0] || &tag == players[1] || IsMarkTag(tag.name)) continue;
    const std::string name = FreeName(tag.name, taken);
    labels[name] = tag.value;
    const auto is_name = [&](std::string_view roster) { return SameName(roster, name); };
    if (std::ranges::any_of(kRoster, is_name)) spec.add_public_labels(name);
  }

  chess::v1::Setup setup;
  if (Value("FEN") != "?") setup.set_fen(std::string(Value("FEN")));
  setup.set_chess960(VariantOf(Value("Variant")) == Variant::kChess960 ||
                     (Value("Variant").empty() && ShowsChess960(setup.fen())));
  if (setup.chess960() && setup.fen().empty()) {
    // PGN starts from the standard position unless it says otherwise; the rules would draw one.
    setup.set_fen("rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1");
  }
  *spec.mutable_setup() = ToPayload(setup);
}

std::optional<v1::Ending> PgnTags::ToEnding(std::string_view result, bool forfeit,
                                            std::string_view last_comment) const {
  v1::Ending ending;
  ending.set_reason(forfeit ? v1::END_REASON_ABANDONED
                            : ReasonInTermination(Value("Termination"), result));
  if (result.empty() || result == "*") {
    if (ending.reason() == v1::END_REASON_ABANDONED && result == "*") return ending;
    if (Find(kVoidedTag) == nullptr) return std::nullopt;
    ending.set_reason(v1::END_REASON_DECLARED);
  } else if (ending.reason() == v1::END_REASON_DECLARED) {
    ending.set_reason(ReasonInComment(last_comment, result));
  }
  if (result == "1-0" || result == "0-1") ending.add_winners(result == "1-0" ? 0 : 1);
  return ending;
}

PgnTags PgnTags::Of(const v1::Match& match, const chess::v1::Setup& start) {
  std::map<std::string, std::string> labels(match.labels().begin(), match.labels().end());
  const auto label_or = [&](const char* name, const char* unknown) {
    const auto node = labels.extract(name);
    return node ? node.mapped() : unknown;
  };
  const auto player = [&](int seat) {
    return seat < match.players_size() && !match.players(seat).empty() ? match.players(seat) : "?";
  };

  // A label that is no date stays, and is written as Date_2.
  std::string date = labels.contains("Date") ? labels["Date"] : "";
  if (!match.from_pgn()) date = StandardDate(date);
  if (!date.empty() || match.from_pgn()) labels.erase("Date");

  PgnTags tags;
  tags.tags_ = {{"Event", label_or("Event", "?")},
                {"Site", label_or("Site", "?")},
                {"Date", date.empty() ? R"(????.??.??)" : date},
                {"Round", label_or("Round", "?")},
                {"White", player(0)},
                {"Black", player(1)},
                {"Result", std::string(ResultOf(match))}};
  if (start.chess960()) tags.tags_.push_back({"Variant", "Chess960"});
  if (!start.fen().empty()) {
    tags.tags_.push_back({"SetUp", "1"});
    tags.tags_.push_back({"FEN", start.fen()});
  }
  if (start.has_clock()) {
    std::string seconds = fmt::format("{}", start.clock().initial_ms() / 1000.0);
    if (const uint32_t ms = start.clock().increment_ms())
      seconds += fmt::format("+{}", ms / 1000.0);
    tags.tags_.push_back({"TimeControl", seconds});
  }
  if (match.origin() == v1::ORIGIN_SIMULATED) tags.tags_.push_back({kSimulatedTag, "1"});
  if (match.has_parent()) {
    tags.tags_.push_back(
        {kParentTag, fmt::format("{} {}", match.parent().match(), match.parent().turn())});
  }
  if (match.voided()) tags.tags_.push_back({kVoidedTag, "1"});
  // A game from PGN gets no new tag if a comment will do, so that it imports as a duplicate.
  const v1::EndReason reason = match.outcome().reason();
  const std::string_view result = ResultOf(match);
  const bool told = labels.contains("Termination") &&
                    ReasonInTermination(labels["Termination"], result) == reason;
  if ((reason == v1::END_REASON_TIMEOUT || reason == v1::END_REASON_ABANDONED) && !told &&
      (!match.from_pgn() || result == "*")) {
    tags.tags_.push_back(
        {"Termination", reason == v1::END_REASON_TIMEOUT ? "time forfeit" : "abandoned"});
  }
  for (const auto& [name, value] : labels) tags.AddLabel(name, value);
  return tags;
}

// Adds a label as a tag, under a name that is valid and cannot change how the game is read.
void PgnTags::AddLabel(std::string_view name, std::string_view value) {
  const Variant variant = VariantOf(Value("Variant"));
  const bool same_variant = SameName(name, "Variant") && VariantOf(value) == variant;
  if (Find(name) != nullptr && (Value(name) == value || same_variant)) return;

  std::string safe(name);
  std::ranges::replace_if(
      safe, [](char c) { return !absl::ascii_isalnum(c); }, '_');
  if (safe.empty() || !absl::ascii_isalpha(safe[0])) safe.insert(0, "Label_");
  const auto taken = [&](const std::string& free) {
    return Find(free) != nullptr || SameName(free, "FEN") || IsMarkTag(free) ||
           (SameName(free, "SetUp") && value != "0") ||
           (SameName(free, "Variant") && !same_variant);
  };
  tags_.push_back({FreeName(safe, taken), std::string(value)});
}

}  // namespace scoresheet::formats
