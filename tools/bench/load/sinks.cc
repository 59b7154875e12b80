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
  explicit ScoresheetSink(Client client) : client_(std::move(client)) {}

  absl::Status Create(const Match& match) override {
    v1::CreateMatchRequest request;
    request.set_form(v1::PAYLOAD_FORM_PROTO);
    *request.mutable_spec() = match.Spec();
    return client_.Call(request).status();
  }

  absl::Status Write(std::span<const Match> matches, uint32_t count) override {
    for (const Match& match : matches) {
      google::protobuf::Arena arena;
      auto& request = *google::protobuf::Arena::CreateMessage<v1::AppendRequest>(&arena);
      request.set_match(match.id);
      // Like the peers, it sends events that were made beforehand.
      for (uint32_t i = match.events; i < match.After(count); ++i) {
        request.mutable_events()->UnsafeArenaAddAllocated(
            const_cast<v1::NewEvent*>(&match.game->events[i]));
      }
      RETURN_IF_ERROR(client_.Call(request).status());
    }
    return absl::OkStatus();
  }

 private:
  Client client_;
};

// A stream for each match, and one pipeline of XADDs.
class RedisSink final : public Sink {
 public:
  RedisSink(const std::string& host, int port)
      : context_(redisConnect(host.c_str(), port), redisFree) {}

  absl::Status Write(std::span<const Match> matches, uint32_t count) override {
    size_t awaited = 0;
    for (const Match& match : matches) {
      for (uint32_t i = match.events; i < match.After(count); ++i, ++awaited) {
        const std::string id = std::to_string(i + 1);
        const std::string& event = match.game->bytes[i];
        std::array words = {"XADD", match.id.c_str(), id.c_str(), "e", event.data()};
        const std::array<size_t, 5> sizes = {4, match.id.size(), id.size(), 1, event.size()};
        redisAppendCommandArgv(context_.get(), words.size(), words.data(), sizes.data());
      }
    }
    for (; awaited > 0; --awaited) {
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
};

// One prepared INSERT for each match, into the table `events`.
class PostgresSink final : public Sink {
 public:
  explicit PostgresSink(std::unique_ptr<postgres::Connection> connection)
      : connection_(std::move(connection)) {}

  absl::Status Write(std::span<const Match> matches, uint32_t count) override {
    for (const Match& match : matches) {
      const postgres::Query query = count == 1 ? InsertOne(match) : InsertMany(match, count);
      RETURN_IF_ERROR(connection_->Run({&query, 1}).status());
    }
    return absl::OkStatus();
  }

 private:
  static postgres::Query InsertOne(const Match& match) {
    return {"INSERT INTO events VALUES ($1, $2::bigint + 1, $3)",
            {match.id, postgres::Int(match.events), match.game->bytes[match.events]}};
  }

  static postgres::Query InsertMany(const Match& match, uint32_t count) {
    postgres::Array events = postgres::Array::OfBytes();
    for (uint32_t i = match.events; i < match.After(count); ++i) events.Add(match.game->bytes[i]);
    return {
        "INSERT INTO events SELECT $1, $2::bigint + n, event "
        "FROM unnest($3::bytea[]) WITH ORDINALITY AS batch(event, n)",
        {match.id, postgres::Int(match.events), std::move(events).Finish()}};
  }

  std::unique_ptr<postgres::Connection> connection_;
};

}  // namespace

v1::MatchSpec Match::Spec() const {
  v1::MatchSpec spec = game->spec;
  spec.set_match(id);
  if (spec.players().empty() && spec.game() == "chess") {
    for (const char* seat : {"white-", "black-"}) spec.add_players(seat + id);
  }
  return spec;
}

absl::StatusOr<std::unique_ptr<Sink>> OpenSink(const std::string& target,
                                               const std::string& token) {
  if (constexpr std::string_view kRedis = "redis://"; target.starts_with(kRedis)) {
    const size_t colon = target.rfind(':');
    return std::make_unique<RedisSink>(target.substr(kRedis.size(), colon - kRedis.size()),
                                       std::stoi(target.substr(colon + 1)));
  }
  if (target.starts_with("postgres://")) {
    ASSIGN_OR_RETURN(auto connection, postgres::Connection::Open(target));
    return std::make_unique<PostgresSink>(std::move(connection));
  }
  ASSIGN_OR_RETURN(Client client, Client::Open(target, {.token = token}));
  return std::make_unique<ScoresheetSink>(std::move(client));
}

}  // namespace scoresheet::load
