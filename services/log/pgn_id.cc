#include "services/log/pgn_id.h"

#include <bit>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "engine/core/limits.h"
#include "engine/core/status.h"
#include "engine/games/chess/fen.h"
#include "engine/games/chess/notation.h"
#include "scoresheet/chess/v1/chess.pb.h"
#include "services/log/import.h"

namespace scoresheet {
namespace {

// The moves that are not in standard SAN, by index, as actions that are. None if the game cannot
// be played.
std::vector<std::pair<int, std::string>> Respellings(const Upload& upload) {
  chess::v1::Setup setup;
  if (!setup.ParseFromString(upload.match().spec().setup().proto())) return {};
  absl::StatusOr<chess::Position> position = chess::StandardPosition();
  if (!setup.fen().empty()) position = chess::ParseFen(setup.fen(), setup.chess960());
  if (!position.ok()) return {};
  // The rules refuse these later. Playing from them here would read outside the board.
  for (const chess::Color color : chess::kColors) {
    if (std::popcount(position->pieces(color, chess::kKing)) != 1) return {};
  }
  const chess::Bitboard last_ranks = chess::RankSquares(0) | chess::RankSquares(7);
  if ((position->pieces(chess::kPawn) & last_ranks) != 0 ||
      position->InCheck(chess::Opponent(position->to_move()))) {
    return {};
  }

  std::vector<std::pair<int, std::string>> changes;
  chess::v1::Action action;
  int index = 0;
  const absl::Status played = upload.ForEachEvent([&](const v1::NewEvent& event) -> absl::Status {
    if (!action.ParseFromString(event.action().proto())) return Invalid("it is no move");
    ASSIGN_OR_RETURN(const chess::Move move, chess::ResolveMove(*position, action.move()));
    if (std::string san = chess::ToSan(*position, move); san != action.move()) {
      action.set_move(std::move(san));
      changes.emplace_back(index, action.SerializeAsString());
    }
    position->Play(move);
    ++index;
    return absl::OkStatus();
  });
  if (!played.ok()) changes.clear();
  return changes;
}

// The tags that say nothing, or only what the setup does. An export adds or respells these.
std::vector<std::string> RedundantTags(const v1::MatchSpec& spec) {
  std::vector<std::string> names;
  for (const auto& [name, value] : spec.labels()) {
    const bool in_roster = name == "Event" || name == "Site" || name == "Date" || name == "Round";
    if ((in_roster && value.find_first_not_of("?.") == std::string::npos) || name == "Variant" ||
        name == "SetUp" || name == "FEN") {
      names.push_back(name);
    }
  }
  return names;
}

}  // namespace

absl::StatusOr<std::string> PgnGameId(const Store& store, const Upload& upload,
                                      std::string_view id_key) {
  const v1::ImportedMatch& match = upload.match();
  const auto changes = Respellings(upload);
  const std::vector<std::string> redundant = RedundantTags(match.spec());
  const bool respelled = !changes.empty() || !redundant.empty();
  const bool has_reason = match.has_result() && match.result().reason() != v1::END_REASON_DECLARED;
  std::optional<v1::ImportedMatch> whole;
  if (respelled || has_reason) whole = upload.Whole(limits::kPgnGameBytes);
  if (!whole) return ImportedId(upload, id_key);

  const auto copy = std::make_shared<v1::ImportedMatch>(*std::move(whole));
  const Upload edited(copy);
  std::vector<std::string> older = {ImportedId(edited, id_key)};
  if (has_reason) {
    if (match.result().reason() == v1::END_REASON_ABANDONED && match.result().winners().empty()) {
      copy->clear_result();  // 0.1.0 left it open.
      older.push_back(ImportedId(edited, id_key));
    }
    *copy->mutable_result() = match.result();
    copy->mutable_result()->set_reason(v1::END_REASON_DECLARED);
    if (respelled) older.push_back(ImportedId(edited, id_key));
  }
  for (std::string& id : older) {
    absl::Status found = store.GetMatch(id).status();
    if (found.ok() || ReasonOf(found) == v1::REASON_MATCH_PRUNED) return std::move(id);
    if (ReasonOf(found) != v1::REASON_UNKNOWN_MATCH) return found;
  }
  for (const std::string& name : redundant) copy->mutable_spec()->mutable_labels()->erase(name);
  for (const auto& [index, action] : changes) {
    copy->mutable_events(index)->mutable_action()->set_proto(action);
  }
  return ImportedId(edited, id_key);
}

}  // namespace scoresheet
