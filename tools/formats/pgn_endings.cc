#include "tools/formats/pgn_endings.h"

#include <fmt/core.h>

#include <algorithm>
#include <initializer_list>

#include "absl/strings/ascii.h"

namespace scoresheet::formats {
namespace {

// Phrases go by their last words, since many start with a player's name.
bool EndsInAny(const std::string& words, std::initializer_list<std::string_view> endings) {
  return std::ranges::any_of(endings, [&](std::string_view last) { return words.ends_with(last); });
}

bool IsDecisive(std::string_view result) { return result == "1-0" || result == "0-1"; }

}  // namespace

v1::EndReason ReasonInTermination(std::string_view tag, std::string_view result) {
  const std::string words = NormalizeName(tag);
  if (words == "time" || EndsInAny(words, {"timeforfeit", "ontime", "timeout", "outoftime",
                                           "timeforfeited", "timeoutvsinsufficientmaterial"})) {
    return v1::END_REASON_TIMEOUT;
  }
  if (EndsInAny(words, {"abandoned", "abandonment"})) return v1::END_REASON_ABANDONED;
  if (IsDecisive(result) && EndsInAny(words, {"resignation", "resigned"})) {
    return v1::END_REASON_RESIGNED;
  }
  return ReasonInComment(tag, result);
}

// A comment may be anyone's prose, so only whole phrases count: those of Lichess, Chess.com, FICS,
// Cute Chess and XBoard.
v1::EndReason ReasonInComment(std::string_view comment, std::string_view result) {
  if (comment.find(" have ") != std::string_view::npos) return v1::END_REASON_DECLARED;
  // As in "White loses on time (12ms overrun)".
  const std::string words = NormalizeName(comment.substr(0, comment.rfind(" (")));
  const std::string winner = result == "1-0" ? "white" : "black";
  const std::string loser = result == "1-0" ? "black" : "white";
  if (IsDecisive(result) && EndsInAny(words, {winner + "resigns", winner + "losesontime",
                                              winner + "forfeitsontime", loser + "winsontime"})) {
    return v1::END_REASON_DECLARED;
  }
  if (EndsInAny(words, {"forfeitsontime", "losesontime", "lostontime", "winsontime", "wonontime",
                        "ranoutoftime", "drawbytimeout", "drawbytimeandinsufficientmaterial"}) ||
      (words.find("ranoutoftime") != std::string::npos && words.ends_with("nomaterialtomate"))) {
    return v1::END_REASON_TIMEOUT;
  }
  if (EndsInAny(words, {"disconnects", "bydisconnection", "connectionstalls", "stalledconnection",
                        "leftthegame", "gameabandoned"})) {
    return v1::END_REASON_ABANDONED;
  }
  if (IsDecisive(result)) {
    const bool resigned = EndsInAny(words, {"resigns", "byresignation", loser + "resigned"});
    return resigned ? v1::END_REASON_RESIGNED : v1::END_REASON_DECLARED;
  }
  const bool agreed = EndsInAny(words, {"byagreement", "bymutualagreement", "drawagreed"});
  return agreed ? v1::END_REASON_AGREED : v1::END_REASON_DECLARED;
}

std::string CommentFor(v1::EndReason reason, std::string_view result) {
  const char* loser = result == "1-0" ? "Black" : "White";
  switch (reason) {
    case v1::END_REASON_RESIGNED:
      return fmt::format("{} resigns", loser);
    case v1::END_REASON_AGREED:
      return "Draw by agreement";
    case v1::END_REASON_TIMEOUT:
      return IsDecisive(result) ? fmt::format("{} loses on time", loser) : "Draw by timeout";
    case v1::END_REASON_ABANDONED:
      return "Game abandoned";
    default:
      return "";
  }
}

std::string NormalizeName(std::string_view text) {
  std::string squashed;
  for (const char c : text) {
    if (absl::ascii_isalnum(c) || !absl::ascii_isascii(c)) squashed += absl::ascii_tolower(c);
  }
  return squashed;
}

}  // namespace scoresheet::formats
