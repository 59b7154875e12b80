#include "services/matches/challenges/challenge.h"

#include <string>
#include <utility>
#include <vector>

#include "engine/core/bytes.h"
#include "engine/core/status.h"
#include "google/protobuf/util/time_util.h"
#include "services/matches/open_seeds.h"
#include "services/matches/present.h"

namespace scoresheet {
namespace {

std::string ClosingKey(int64_t closes_ms, std::string_view id = "") {
  return fmt::format("d{:016x}{}", closes_ms, id);
}

// The writes that make it open, or closed.
std::vector<Row> OpenRows(const StoredChallenge& challenge, bool open) {
  const std::string& id = challenge.terms.challenge();
  std::vector<Row> rows = {OpenChallengeRow(id),
                           {Table::kChallenges, ClosingKey(challenge.closes_ms(), id), id}};
  if (!open) {
    for (Row& row : rows) row.value.reset();
  }
  if (challenge.terms.has_seed()) {
    const auto listed = ChallengeSeedRows(AsBytes(Sha256({challenge.terms.seed()})), id, open);
    rows.insert(rows.end(), listed.begin(), listed.end());
  }
  return rows;
}

Transaction WithTerms(const StoredChallenge& challenge, std::vector<Row> writes) {
  const Row& row = challenge.as_read;
  writes.push_back({row.table, row.key, challenge.terms.SerializeAsString()});
  return {.conditions = {row}, .writes = std::move(writes)};
}

}  // namespace

Row ChallengeRow(std::string_view id) { return {Table::kChallenges, fmt::format("c{}", id)}; }

Row OpenChallengeRow(std::string_view id) {
  return {Table::kChallenges, fmt::format("o{}", id), ""};
}

absl::StatusOr<StoredChallenge> StoredChallenge::Read(const Store& store, std::string_view id) {
  if (id.empty()) return Invalid("challenge: an id is required");
  Row row = ChallengeRow(id);
  ASSIGN_OR_RETURN(row.value, store.Get(row.table, row.key));
  if (!row.value) return Refuse(v1::REASON_UNKNOWN_NAME, "there is no challenge {}", Quote(id));
  return Parse(std::move(row));
}

absl::StatusOr<StoredChallenge> StoredChallenge::Parse(Row row) {
  StoredChallenge challenge;
  if (!row.value || !challenge.terms.ParseFromString(*row.value) ||
      challenge.terms.versions().empty()) {
    return Damaged("challenge {} does not decode", Quote(row.key.substr(1)));
  }
  challenge.as_read = std::move(row);
  return challenge;
}

int64_t StoredChallenge::opens_ms() const {
  return google::protobuf::util::TimeUtil::TimestampToMilliseconds(terms.opens_at());
}

int64_t StoredChallenge::closes_ms() const {
  if (!terms.has_closes_at()) return INT64_MAX;
  return google::protobuf::util::TimeUtil::TimestampToMilliseconds(terms.closes_at());
}

v1::ChallengeState StoredChallenge::StateAt(int64_t now_ms) const {
  if (now_ms >= closes_ms()) return v1::CHALLENGE_STATE_CLOSED;
  return now_ms >= opens_ms() ? v1::CHALLENGE_STATE_OPEN : v1::CHALLENGE_STATE_SCHEDULED;
}

v1::MatchSpec StoredChallenge::Spec() const {
  v1::MatchSpec spec;
  spec.set_game(terms.game());
  spec.set_seats(1);
  *spec.mutable_setup() = terms.setup();
  *spec.mutable_profile() = terms.profile();
  if (terms.has_seed()) spec.set_seed(terms.seed());
  spec.set_reveal(terms.reveal());
  (*spec.mutable_labels())[kChallengeLabel] = terms.challenge();
  spec.add_public_labels(kChallengeLabel);
  return spec;
}

Transaction StoredChallenge::DraftOpen() const { return WithTerms(*this, OpenRows(*this, true)); }

Transaction StoredChallenge::DraftClose(int64_t now_ms) {
  std::vector<Row> deletions = OpenRows(*this, false);
  if (now_ms < closes_ms()) *terms.mutable_closes_at() = ToTimestamp(now_ms);
  return WithTerms(*this, std::move(deletions));
}

absl::Status CloseDueChallenges(Store& store, int64_t now_ms) {
  absl::Status failure;  // One damaged challenge must not keep the others open.
  const auto close = [&](const Row& row) -> absl::Status {
    ASSIGN_OR_RETURN(auto challenge, StoredChallenge::Read(store, row.value.value_or("")));
    return store.CommitAndWait(challenge.DraftClose(now_ms));
  };
  RETURN_IF_ERROR(
      store.ForEachRow(Table::kChallenges, ClosingKey(0), ClosingKey(now_ms + 1), [&](Row&& row) {
        failure.Update(RetryOnConflict([&] { return close(row); }));
        return absl::OkStatus();
      }));
  return failure;
}

}  // namespace scoresheet
