// Why a game ended, in the words of servers and tournament programs.

#pragma once

#include <string>
#include <string_view>

#include "scoresheet/v1/event.pb.h"

namespace scoresheet::formats {

// Both give DECLARED if the text does not say, or does not fit `result`, which is "1-0" or the
// like.
v1::EndReason ReasonInTermination(std::string_view tag, std::string_view result);
v1::EndReason ReasonInComment(std::string_view comment, std::string_view result);

// What ReasonInComment reads back as `reason`, or empty.
std::string CommentFor(v1::EndReason reason, std::string_view result);

// Its letters and digits in lower case, so that "Chess 960" and "chess960" are one.
std::string NormalizeName(std::string_view text);

}  // namespace scoresheet::formats
