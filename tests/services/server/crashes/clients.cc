#include "tests/services/server/crashes/clients.h"

#include "engine/core/payload.h"

namespace scoresheet::test {
namespace {

constexpr uint32_t kSeats = 2;

// Keeps the first failure, but lets no outage hide a broken promise.
void KeepWorst(absl::Status& worst, const absl::Status& status) {
  if (!status.ok() && (worst.ok() || absl::IsUnavailable(worst))) worst = status;
}

template <typename Request>
void ReadAsAuditor(Request& request) {
  request.mutable_viewer()->mutable_auditor();
  request.set_form(v1::PAYLOAD_FORM_JSON);
}

}  // namespace

Clients::Clients(uint64_t seed, Ordeal& ordeal) : random_(seed), ordeal_(ordeal) {
  for (const char* id : {"a", "b", "c"}) {
    matches_[id];
    for (uint32_t seat = 0; seat < kSeats; ++seat) writers_.push_back({id, seat});
  }
  watcher_.request.set_match("a");
  watcher_.request.set_follow(true);
  ReadAsAuditor(watcher_.request);
  feed_.request.set_follow(true);
  ReadAsAuditor(feed_.request);
}

absl::Status Clients::PlayRound(Api& api) {
  RETURN_IF_ERROR(CreateMatches(api));

  struct Call {
    Writer* writer;
    size_t append;
    std::future<absl::StatusOr<v1::AppendResponse>> reply;
  };
  std::vector<Call> calls;
  for (Writer& writer : writers_) {
    const auto send = [&](size_t append) {
      calls.push_back({&writer, append, Start(api, writer.appends[append])});
    };
    if (writer.answered && random_() % 3 == 0) continue;
    if (writer.answered) Compose(writer);
    send(writer.appends.size() - 1);
    if (random_() % 8 == 0) send(writer.appends.size() - 1);          // An impatient retry.
    if (random_() % 8 == 0) send(random_() % writer.appends.size());  // A late one.
  }

  absl::Status worst;
  for (Call& call : calls) {
    KeepWorst(worst, Within(call.writer->match, Hear(*call.writer, call.append, call.reply.get())));
  }
  KeepWorst(worst, Follow(api, watcher_, false));
  KeepWorst(worst, Follow(api, feed_, false));
  return worst;
}

absl::Status Clients::CreateMatches(Api& api) {
  for (auto& [id, match] : matches_) {
    if (match.created) continue;
    v1::CreateMatchRequest request;
    request.mutable_spec()->set_match(id);
    request.mutable_spec()->set_game("log-only");  // Any seat may act at any time.
    for (uint32_t seat = 0; seat < kSeats; ++seat) {
      request.mutable_spec()->add_players(fmt::format("player {}", seat));
    }
    RETURN_IF_ERROR(Start(api, request).get().status());
    match.created = true;
  }
  return absl::OkStatus();
}

// Most appends are small. Some cross a block of events, and some a page of RocksDB's log.
void Clients::Compose(Writer& writer) {
  v1::AppendRequest& append = writer.appends.emplace_back();
  append.set_match(writer.match);
  const size_t events = 1 + random_() % (random_() % 64 == 0 ? kBlockEvents + 8 : 2);
  for (size_t i = 0; i < events; ++i) {
    const size_t padding = random_() % (random_() % 256 == 0 ? 50'000 : 300);
    v1::NewEvent& event = *append.add_events();
    event.set_seat(writer.seat);
    event.set_number(++writer.numbers);
    *event.mutable_action() =
        JsonPayload(fmt::format(R"({{"data":"{}{}"}})", random_(), std::string(padding, '.')));
  }
  matches_.at(writer.match).model.NoteSent(append);
  writer.answered = writer.failed = false;
}

absl::Status Clients::Hear(Writer& writer, size_t append,
                           const absl::StatusOr<v1::AppendResponse>& reply) {
  if (append + 1 == writer.appends.size() && !writer.answered) {
    writer.answered = reply.ok();
    ordeal_.acknowledged += reply.ok() ? 1 : 0;
    ordeal_.stored_unanswered += writer.failed && reply.ok() && reply->duplicate() ? 1 : 0;
    writer.failed = !reply.ok();
  }
  RETURN_IF_ERROR(reply.status());
  return matches_.at(writer.match).model.NoteReceipt(writer.appends[append], reply->receipt());
}

absl::Status Clients::Audit(Api& api) {
  for (auto& [id, match] : matches_) {
    if (!match.created) continue;
    v1::ListEventsRequest request;
    request.set_match(id);
    ReadAsAuditor(request);
    std::vector<v1::Event> log;
    do {
      request.set_after(log.size());
      const auto page = Start(api, request).get();
      if (absl::IsNotFound(page.status())) return Damaged("{} was acknowledged, and is lost", id);
      RETURN_IF_ERROR(page.status());
      log.insert(log.end(), page->events().begin(), page->events().end());
    } while (log.size() > request.after());
    RETURN_IF_ERROR(Within(id, match.model.NoteWholeLog(log)));
  }
  return absl::OkStatus();
}

absl::Status Clients::HangUp(Api& api) {
  api.StopWaiting();
  absl::Status worst;
  if (watcher_.pages) KeepWorst(worst, Follow(api, watcher_, true));
  if (feed_.pages) KeepWorst(worst, Follow(api, feed_, true));
  return worst;
}

absl::Status Clients::CatchUp(Api& api) {
  RETURN_IF_ERROR(CreateMatches(api));
  watcher_.request.set_follow(false);
  feed_.request.set_follow(false);
  RETURN_IF_ERROR(Follow(api, watcher_, true));
  RETURN_IF_ERROR(Follow(api, feed_, true));
  for (const auto& [id, match] : matches_) {
    const bool is_watched = id == watcher_.request.match();
    if (match.fed != match.model.events() ||
        (is_watched && watcher_.request.after() != match.fed)) {
      return Damaged("a follower missed the end of {}", id);
    }
  }
  return absl::OkStatus();
}

template <typename Request>
absl::Status Clients::Follow(Api& api, Follower<Request>& follower, bool to_the_end) {
  if (!follower.pages) follower.next = follower.pages.emplace(api, follower.request).Next();
  while (to_the_end ||
         follower.next.wait_for(std::chrono::seconds(0)) == std::future_status::ready) {
    const auto page = follower.next.get();
    if (absl::Status status = page.ok() && *page ? Take(**page) : page.status();
        !status.ok() || !*page) {
      follower.pages.reset();
      return status;
    }
    follower.next = follower.pages->Next();
  }
  return absl::OkStatus();
}

absl::Status Clients::Take(const v1::StreamMatchResponse& page) {
  v1::StreamMatchRequest& place = watcher_.request;
  for (const v1::Event& event : page.events()) {
    if (event.sequence() != place.after() + 1) {
      return Damaged("a follower got event {} after {}", event.sequence(), place.after());
    }
    RETURN_IF_ERROR(matches_.at(place.match()).model.NoteEvent(event));
    place.set_after(event.sequence());
    ++ordeal_.followed;
  }
  place.set_cursor(page.cursor());
  return absl::OkStatus();
}

absl::Status Clients::Take(const v1::StreamFeedResponse& page) {
  for (const v1::FeedItem& item : page.items()) {
    if (item.has_pruned()) pruned_matches_.insert(item.match());
    if (!matches_.contains(item.match())) continue;
    Match& match = matches_.at(item.match());
    if (item.event().sequence() != (item.has_created() ? match.fed : ++match.fed)) {
      return Damaged("the feed has a gap or a repeat at event {} of {}", match.fed, item.match());
    }
    if (item.has_event()) RETURN_IF_ERROR(match.model.NoteEvent(item.event()));
    ++ordeal_.followed;
  }
  feed_.request.set_cursor(page.cursor());
  return absl::OkStatus();
}

}  // namespace scoresheet::test
