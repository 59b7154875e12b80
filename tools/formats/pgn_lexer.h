#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "tools/formats/text_input.h"

namespace scoresheet::formats {

struct PgnToken {
  enum Kind {
    kEnd,         // Of the file.
    kTag,         // `text` is its name and `value` its value.
    kBadTag,      // It starts like a tag, and is none.
    kNumber,      // Of a move, with its first dot.
    kMove,        // It has the shape of one. Whether it can be played is for the rules to say.
    kNullMove,    // A pass.
    kResult,      // Spelled as the standard spells it.
    kComment,     // Without its braces.
    kAnnotation,  // Such as "$14", "!?" or "+-".
    kOpen,        // Of a variation.
    kClose,
    kJunk,
    kFault,  // The text cannot be divided into tokens here. `text` says why.
  };

  Kind kind = kEnd;
  std::string_view text;
  std::string_view value;
  uint64_t line = 0;
  uint64_t offset = 0;
  bool after_blank_line = false;
};

// Divides PGN into tokens. It never fails: what it cannot read is a token too.
class PgnLexer {
 public:
  explicit PgnLexer(TextInput& input) : input_(input) {}

  // The present token, valid until the next step.
  const PgnToken& token() const { return token_; }
  void Advance();

  // Goes on to the next line, or to a tag before that.
  void SkipLine();

  // Whether the next word on this line has the shape of a move.
  bool MoveFollows() const;

  // Whether the rest of this line has a first move, and ends in a result.
  bool LineHoldsGame() const;

 private:
  bool FindToken();
  void Take(PgnToken::Kind kind, size_t bytes);
  void Fault(std::string cause);
  void ReadComment();
  bool CommentClosesAhead();
  void ReadTag();
  void ReadWord();

  TextInput& input_;
  std::string_view rest_;  // Of the present line.
  std::string scratch_;    // Holds a token's text where the line cannot.
  PgnToken token_;
};

}  // namespace scoresheet::formats
