// The API's messages in words. Except for the transcript, the results still hold users' raw text.

#pragma once

#include <cstdint>
#include <string>

#include "scoresheet/v1/replay_service.pb.h"

namespace scoresheet::cli {

using Players = google::protobuf::RepeatedPtrField<std::string>;
using Seats = google::protobuf::RepeatedField<uint32_t>;

// "ann vs bo". Empty if nobody is named.
std::string PlayersText(const Players& players);

// "m1: chess, ann vs bo".
std::string MatchHeading(const v1::Match& match);

// "ann wins", "seats 0, 2 win", "drawn", "lost". `seats` is 0 where it is not known.
std::string WinnersText(const Seats& winners, uint32_t seats, const Players& players = {});

// The same with its cause, "ann wins (checkmate)", or "open" for an empty outcome.
std::string OutcomeText(const v1::Outcome& outcome, uint32_t seats, const Players& players = {});
std::string OutcomeText(const v1::Outcome& outcome, const v1::Match& match);

// For a row of a table: the outcome with its ranks and scores, by seat.
std::string PlacedOutcomeText(const v1::Outcome& outcome, uint32_t seats);

// Prints a table of the seats, the best ranked first, if the outcome has ranks or scores.
void PrintPlaces(const v1::Outcome& outcome, const Players& players, size_t indent = 2);

// The ruleset's own line for it, or failing that its fields.
std::string EffectText(const v1::Effect& effect);

// The last word of an enum value's name, in lower case: "player" for ROLE_PLAYER.
std::string EnumWord(const std::string& name);

// "2026-03-01 10:00:05", in UTC.
std::string TimeText(const google::protobuf::Timestamp& time);

// Prints a match's replay on standard output, page by page.
class Transcript {
 public:
  explicit Transcript(size_t indent = 0) : margin_(indent, ' ') {}

  void Print(const v1::StreamMatchResponse& page);
  void Print(const v1::Event& event) const;
  void PrintEnding() const;

 private:
  void PrintEffects(const google::protobuf::RepeatedPtrField<v1::Effect>& effects,
                    const std::string& drawing) const;

  std::string margin_;
  v1::Match match_;
};

}  // namespace scoresheet::cli
