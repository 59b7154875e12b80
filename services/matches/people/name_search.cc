#include "services/matches/people/name_search.h"

#include <unicode/normalizer2.h>
#include <unicode/uchar.h>
#include <unicode/unistr.h>
#include <unicode/ustring.h>
#include <unicode/utf8.h>

#include <algorithm>
#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"

namespace scoresheet {
namespace {

constexpr char kErasedMark[] = "[erased]";

// A code point, and the bytes of the original text that it came from.
struct Letter {
  UChar32 code;
  size_t begin;
  size_t end;
};
using Letters = std::vector<Letter>;

Letters LettersOf(std::string_view text) {
  Letters letters;
  for (size_t at = 0; at < text.size();) {
    Letter& letter = letters.emplace_back(Letter{.begin = at});
    U8_NEXT_OR_FFFD(text, at, text.size(), letter.code);
    letter.end = at;
  }
  return letters;
}

// Undoes one level of backslash escapes.
Letters Unescape(Letters escaped) {
  const auto unit_at = [](int32_t at, void* letters) {
    return static_cast<UChar>(std::min((*static_cast<Letters*>(letters))[at].code, 0xFFFD));
  };
  const auto size = static_cast<int32_t>(escaped.size());
  Letters plain;
  for (int32_t at = 0; at < size;) {
    Letter& letter = plain.emplace_back(escaped[at++]);
    if (letter.code != '\\') continue;
    const UChar32 code = u_unescapeAt(unit_at, &at, size, &escaped);
    if (code >= 0) letter = {code, letter.begin, escaped[at - 1].end};
  }
  return plain;
}

// Unicode's canonical caseless form, in which "É", "é" and "e" with an accent after it are equal.
Letters FoldCase(const Letters& letters) {
  UErrorCode error = U_ZERO_ERROR;
  const icu::Normalizer2& nfd = *icu::Normalizer2::getNFDInstance(error);
  Letters folded;
  for (const Letter& letter : letters) {
    const icu::UnicodeString parts =
        nfd.normalize(nfd.normalize(icu::UnicodeString(letter.code), error).foldCase(), error);
    for (int32_t at = 0; at < parts.length(); at = parts.moveIndex32(at, 1)) {
      folded.push_back({parts.char32At(at), letter.begin, letter.end});
    }
  }
  return folded;
}

// Scripts without letter case may put no space between words, so their letters join nothing.
bool IsWordBoundary(const Letters& text, size_t at) {
  if (at == 0 || at == text.size()) return true;
  const auto joins = [](const Letter& letter) {
    return u_hasBinaryProperty(letter.code, UCHAR_CASED) != 0 ||
           (U_GET_GC_MASK(letter.code) & (U_GC_ND_MASK | U_GC_M_MASK)) != 0;
  };
  return text[at - 1].begin != text[at].begin && !(joins(text[at - 1]) && joins(text[at]));
}

// From the first byte of each occurrence to its end.
std::map<size_t, size_t> FindName(std::string_view text, std::string_view name) {
  constexpr int kEscapeLevels = 3;  // An error may quote JSON whose strings hold JSON.
  const Letters word = FoldCase(LettersOf(name));
  std::map<size_t, size_t> found;
  Letters level = LettersOf(text);
  for (int depth = 0; depth <= kEscapeLevels; ++depth) {
    const Letters folded = FoldCase(level);
    for (size_t at = 0; at + word.size() <= folded.size(); ++at) {
      const size_t end = at + word.size();
      if (std::ranges::equal(std::span(folded).subspan(at, word.size()), word, {}, &Letter::code,
                             &Letter::code) &&
          IsWordBoundary(folded, at) && IsWordBoundary(folded, end)) {
        found[folded[at].begin] = folded[end - 1].end;
      }
    }
    if (std::ranges::count(level, '\\', &Letter::code) == 0) break;
    level = Unescape(std::move(level));
  }
  return found;
}

// Far quicker than FindName. An id that it misses, behind escapes or in another case outside ASCII,
// only shields nothing from the erasure.
bool PlainlyHolds(std::string_view text, std::string_view id) {
  const auto alike = [](char a, char b) {
    return absl::ascii_tolower(a) == absl::ascii_tolower(b);
  };
  return std::search(text.begin(), text.end(), id.begin(), id.end(), alike) != text.end();
}

std::map<size_t, size_t> FindMentions(std::string_view text, std::string_view name,
                                      const std::set<std::string>& longer) {
  std::map<size_t, size_t> found = FindName(text, name);
  for (const std::string& id : longer) {
    if (found.empty()) break;
    if (!PlainlyHolds(text, id)) continue;
    for (const auto& outer : FindName(text, id)) {
      std::erase_if(found, [&outer](const auto& inner) {
        return outer.first <= inner.first && inner.second <= outer.second;
      });
    }
  }
  return found;
}

}  // namespace

bool IsLongerId(std::string_view id, std::string_view name) {
  if (id.size() <= name.size() || !PlainlyHolds(id, name)) return false;
  const std::map<size_t, size_t> found = FindName(id, name);
  return !found.empty() && std::ranges::any_of(LettersOf(id), [&found](const Letter& letter) {
    const auto& [begin, end] = *found.begin();
    return u_isalnum(letter.code) != 0 && (letter.begin < begin || letter.begin >= end);
  });
}

bool HoldsName(std::string_view text, std::string_view name, const std::set<std::string>& longer) {
  return !FindMentions(text, name, longer).empty();
}

bool ScrubName(std::string& text, std::string_view name, const std::set<std::string>& longer) {
  std::string scrubbed;
  size_t done = 0;
  for (const auto& [begin, end] : FindMentions(text, name, longer)) {
    if (begin >= done) scrubbed.append(text, done, begin - done).append(kErasedMark);
    done = std::max(done, end);
  }
  if (done == 0) return false;
  text = scrubbed.append(text, done);
  return true;
}

bool MayHaveBeen(std::string_view scrubbed, std::string_view text) {
  const std::vector<std::string> kept = absl::StrSplit(std::string(scrubbed), kErasedMark);
  size_t at = 0;
  for (const std::string& part : kept) {
    at = text.find(part, at);
    if (at == std::string_view::npos) return false;
    at += part.size();
  }
  return text.starts_with(kept.front()) && text.ends_with(kept.back());
}

}  // namespace scoresheet
