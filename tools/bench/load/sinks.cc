#include "tools/bench/load/sinks.h"

#include <hiredis/hiredis.h>

#include <array>

#include "engine/core/status.h"
#include "services/store/postgres/connection.h"
#include "tools/client/client.h"

namespace scoresheet::load {
namespace {

// One unary call for each match.
class ScoresheetSink final : public Sink {
 public:
  ScoresheetSink(Client client, const Moves& moves) : client_(std::move(client)), moves_(moves) {}

  absl::Status Create(const Match& match) override {
    v1::CreateMatchRequest request;
    request.set_form(v1::PAYLOAD_FORM_PROTO);
    v1::MatchSpec& spec = *request.mutable_spec();
    spec.set_match(match.id);
    spec.set_game("chess");
    for (const char* seat : {"white-", "black-"}) spec.add_players(seat + match.id);
    return client_.Call(request).status();
  }

  absl::Status Write(std::span<const Match> matches, uint32_t count) override {
    for (const Match& match : matches) {
      google::protobuf::Arena arena;
      auto& request = *google::protobuf::Arena::CreateMessage<v1::AppendRequest>(&arena);
      request.set_match(match.id);
      // Like the peers, it sends events that were made beforehand.
      for (v1::NewEvent* event : std::span(moves_.events).subspan(match.events, count)) {
        request.mutable_events()->UnsafeArenaAddAllocated(event);
      }
      RETURN_IF_ERROR(client_.Call(request).status());
    }
    return absl::OkStatus();
  }

 private:
  Client client_;
  const Moves& moves_;
};

// A stream for each match, and one pipeline of XADDs.
class RedisSink final : public Sink {
 public:
  RedisSink(const std::string& host, int port, const Moves& moves)
      : context_(redisConnect(host.c_str(), port), redisFree), moves_(moves) {}

  absl::Status Write(std::span<const Match> matches, uint32_t count) override {
    for (const Match& match : matches) {
      for (uint32_t i = match.events; i < match.events + count; ++i) {
        const std::string id = std::to_string(i + 1);
        const std::string& event = moves_.bytes[i];
        std::array words = {"XADD", match.id.c_str(), id.c_str(), "e", event.data()};
        const std::array<size_t, 5> sizes = {4, match.id.size(), id.size(), 1, event.size()};
        redisAppendCommandArgv(context_.get(), words.size(), words.data(), sizes.data());
      }
    }
    for (size_t awaited = matches.size() * count; awaited > 0; --awaited) {
      void* raw = nullptr;
      if (redisGetReply(context_.get(), &raw) != REDIS_OK)
        return absl::UnavailableError(context_->errstr);
      const std::unique_ptr<redisReply, void (*)(void*)> reply(static_cast<redisReply*>(raw),
                                                               freeReplyObject);
      if (reply->type == REDIS_REPLY_ERROR) return absl::InternalError(reply->str);
    }
    return absl::OkStatus();
  }

 private:
  std::unique_ptr<redisContext, void (*)(redisContext*)> context_;
  const Moves& moves_;
};

// One prepared INSERT for each match, into the table `events`.
class PostgresSink final : public Sink {
 public:
  PostgresSink(std::unique_ptr<postgres::Connection> connection, const Moves& moves)
      : connection_(std::move(connection)), moves_(moves) {}

  absl::Status Write(std::span<const Match> matches, uint32_t count) override {
    for (const Match& match : matches) {
      const postgres::Query query = count == 1 ? InsertOne(match) : InsertMany(match, count);
      RETURN_IF_ERROR(connection_->Run({&query, 1}).status());
    }
    return absl::OkStatus();
  }

 private:
  postgres::Query InsertOne(const Match& match) const {
    return {"INSERT INTO events VALUES ($1, $2::bigint + 1, $3)",
            {match.id, postgres::Int(match.events), moves_.bytes[match.events]}};
  }

  postgres::Query InsertMany(const Match& match, uint32_t count) const {
    postgres::Array events = postgres::Array::OfBytes();
    for (uint32_t i = match.events; i < match.events + count; ++i) events.Add(moves_.bytes[i]);
    return {
        "INSERT INTO events SELECT $1, $2::bigint + n, event "
        "FROM unnest($3::bytea[]) WITH ORDINALITY AS batch(event, n)",
        {match.id, postgres::Int(match.events), std::move(events).Finish()}};
  }

  std::unique_ptr<postgres::Connection> connection_;
  const Moves& moves_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Sink>> OpenSink(const std::string& target, const std::string& token,
                                               const Moves& moves) {
  if (constexpr std::string_view kRedis = "redis://"; target.starts_with(kRedis)) {
    const size_t colon = target.rfind(':');
    return std::make_unique<RedisSink>(target.substr(kRedis.size(), colon - kRedis.size()),
                                       std::stoi(target.substr(colon + 1)), moves);
  }
  if (target.starts_with("postgres://")) {
    ASSIGN_OR_RETURN(auto connection, postgres::Connection::Open(target));
    return std::make_unique<PostgresSink>(std::move(connection), moves);
  }
  ASSIGN_OR_RETURN(Client client, Client::Open(target, {.token = token}));
  return std::make_unique<ScoresheetSink>(std::move(client), moves);
}

}  // namespace scoresheet::load
