// The small vocabularies of PGN's movetext, with the spellings that real files have.

#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "engine/core/limits.h"

namespace scoresheet::formats {

inline constexpr std::string_view kDoubleForfeit = "0-0";

inline constexpr std::string_view kGameTooLong = "a PGN game may have at most 16 MiB";
static_assert(limits::kPgnGameBytes == 16 * limits::kMiB);

// `word` with figurines as letters, typeset signs as ASCII, and no "e.p." at its end. The result
// may lie in `scratch`.
std::string_view PlainWord(std::string_view word, std::string& scratch);

bool LooksLikeMove(std::string_view word);
bool IsNullMove(std::string_view word);
bool IsAnnotation(std::string_view word);

// The size of the move that `word` is, or that it starts with if a sign or a result is glued on, as
// in "Nxe5±" and "Qe70-1". Otherwise 0.
size_t MoveSize(std::string_view word);

// Whether an annotation only says what the move itself shows, as "e.p." does.
bool IsPartOfMove(std::string_view word);

// "1-0", "0-1", "1/2-1/2" or "*". Empty if `word` is no result.
std::string_view StandardResult(std::string_view word);

// "1-0", "0-1" or kDoubleForfeit. Empty if `word` is no way to write a forfeit.
std::string_view ForfeitResult(std::string_view word);

// Counts half-moves from White's first, as 0.
class Ply {
 public:
  // The first half-move from a position. An empty FEN is the standard start.
  static Ply First(std::string_view fen);

  Ply operator+(uint64_t half_moves) const { return Ply(count_ + half_moves); }

  uint32_t seat() const { return count_ % 2; }
  uint64_t move_number() const { return count_ / 2 + 1; }
  std::string Text() const;  // "7." or "7...".

 private:
  explicit Ply(uint64_t count) : count_(count) {}

  uint64_t count_;
};

}  // namespace scoresheet::formats
