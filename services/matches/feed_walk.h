#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string>

#include "services/base/paging.h"
#include "services/matches/repository.h"
#include "services/store/store.h"

namespace scoresheet {

// Steps through the feed. Its cursor can stop inside a write, so even a whole imported match is
// paged by bytes.
class FeedWalk {
 public:
  // Consecutive sequences of one match, where 0 stands for its creation. A notice comes in a span
  // of its own, which has none: `first` is `last` + 1.
  struct Span {
    std::string match;
    uint32_t first = 0;
    uint32_t last = 0;
    Notice notice = Notice::kNone;

    // Whether this is the one span in which its match ended.
    bool Finishes(const MatchRecord& record) const {
      return record.finished() && first <= last && last == record.events;
    }
  };

  enum class Detail : uint8_t {
    kAll,
    kSkim,  // It may pass over spans that neither create nor finish a match, nor are a notice.
  };

  static absl::StatusOr<FeedWalk> Resume(const Store& store, std::string_view cursor,
                                         Detail detail = Detail::kAll);

  // After all that is stored by now.
  static absl::StatusOr<FeedWalk> FromNow(const Store& store, Detail detail = Detail::kAll);

  // What comes next. Empty if there is nothing more for now.
  absl::StatusOr<std::optional<Span>> Peek();

  // Moves past the first `count` sequences of the span that Peek gave.
  void Consume(uint32_t count);

  // Moves past the whole of it.
  void Consume(const Span& span) { Consume(span.last + 1 - span.first); }

  std::string cursor() const;

 private:
  FeedWalk(const Store& store, Detail detail, Cursor cursor, std::string begun)
      : store_(&store), detail_(detail), cursor_(std::move(cursor)), begun_(std::move(begun)) {}

  const Store* store_;
  Detail detail_;
  Cursor cursor_;
  std::string begun_;  // The cursor of the entry that is partly done, which a rewind may replace.
  std::deque<FeedEntry> ahead_;
};

// Whether a backend wants to hear of its result: it is neither a fork nor bots' play.
bool HasRealResult(const MatchRecord& match);

}  // namespace scoresheet
