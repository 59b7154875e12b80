// How a game's tags and a match's header stand for each other, in both directions.

#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "scoresheet/chess/v1/chess.pb.h"
#include "scoresheet/v1/log_service.pb.h"
#include "scoresheet/v1/match.pb.h"

namespace scoresheet::formats {

struct PgnTag {
  std::string name;
  std::string value;
};

// A game's tags, in order. Names are compared in any letter case.
class PgnTags {
 public:
  // The tags of a match. `start` has a FEN unless it is the standard position.
  static PgnTags Of(const v1::Match& match, const chess::v1::Setup& start);

  // Fails at a tag that makes the game one that cannot be taken.
  absl::Status Add(std::string_view name, std::string_view value);

  // Whether this tag must be the next game's, though no moves or result came before it.
  bool BelongsToNextGame(std::string_view name, bool after_blank_line) const;

  // The value of the first tag of that name, or empty.
  std::string_view Value(std::string_view name) const;
  const std::vector<PgnTag>& all() const { return tags_; }

  // Sets the match's spec and marks.
  void FillHeader(v1::ImportedMatch& match) const;

  // `result` is in its standard spelling, or kDoubleForfeit. "*" is no ending, unless the game
  // is abandoned or voided.
  std::optional<v1::Ending> ToEnding(std::string_view result, bool forfeit,
                                     std::string_view last_comment) const;

 private:
  const PgnTag* Find(std::string_view name) const;
  void AddLabel(std::string_view name, std::string_view value);

  std::vector<PgnTag> tags_;
};

}  // namespace scoresheet::formats
