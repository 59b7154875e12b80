#include "services/audit/case_file/export.h"

#include <openssl/evp.h>

#include <cstdlib>

#include "engine/core/chain.h"
#include "engine/core/json.h"
#include "engine/core/status.h"
#include "engine/script/script.h"
#include "services/audit/case_file/format.h"
#include "services/determinism/check_match.h"
#include "services/log/receipts.h"
#include "services/matches/open_seeds.h"

namespace scoresheet {
namespace {

// Incremental SHA-256.
class RunningHash {
 public:
  RunningHash() { Require(EVP_DigestInit_ex(context_.get(), EVP_sha256(), nullptr)); }

  void Add(std::string_view bytes) {
    Require(EVP_DigestUpdate(context_.get(), bytes.data(), bytes.size()));
  }

  Bytes32 Finish() {
    Bytes32 hash{};
    Require(EVP_DigestFinal_ex(context_.get(), hash.data(), nullptr));
    return hash;
  }

 private:
  static void Require(int result) {
    if (result != 1) std::abort();  // Out of memory.
  }

  std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> context_{EVP_MD_CTX_new(),
                                                                   EVP_MD_CTX_free};
};

absl::Status CheckPlayIsOver(const MatchRecord& match) {
  if (match.play_is_over()) return absl::OkStatus();
  return Refuse(v1::REASON_NOT_ALLOWED, "match {} {}, and a case file would reveal its seed",
                Quote(match.id),
                match.finished() ? "is a fork of a match that has not ended" : "has not ended");
}

// The oldest that can hold the match, so that older checkers read all that they are able to.
int FormatFor(const MatchRecord& match, const RulesetInfo& rules) {
  const v1::Outcome& outcome = match.summary.outcome();
  const bool needs_2 = rules.api_version >= 2 || !match.header.parent().resumptions().empty() ||
                       !outcome.ranks().empty() || !outcome.scores().empty() ||
                       !match.header.challenge().empty();
  return needs_2 ? 2 : 1;
}

class CasePager : public Pager<v1::ExportCaseResponse> {
 public:
  CasePager(const CaseDependencies& dependencies, v1::ExportCaseRequest request)
      : dependencies_(dependencies), request_(std::move(request)) {}

  absl::StatusOr<Page<v1::ExportCaseResponse>> NextPage() override {
    if (!reader_) RETURN_IF_ERROR(Open());
    while (!sealed_ && !PageIsFull(unsent_.size())) {
      RETURN_IF_ERROR(events_ < match_.events ? WriteEvent() : Close());
    }
    reader_->Trim();
    v1::ExportCaseResponse page;
    page.set_data(unsent_.substr(0, kPageBytes));
    unsent_.erase(0, kPageBytes);
    return Page<v1::ExportCaseResponse>{std::move(page), sealed_ && unsent_.empty()};
  }

 private:
  absl::Status Open() {
    if (request_.anonymous() && request_.all_labels()) {
      return Invalid("give anonymous or all_labels, not both");
    }
    const MatchRepository& repository = dependencies_.repository;
    ASSIGN_OR_RETURN(match_, repository.Find(request_.match()));
    RETURN_IF_ERROR(CheckPlayIsOver(match_));
    if (!match_.seed_shared_with.empty() && !request_.force()) {
      return Refuse(v1::REASON_NOT_ALLOWED,
                    "a case file would reveal the seed of {}, which is still open. Wait for "
                    "it, end it, or repeat with `force` (--force)",
                    SeedHolderText(match_.seed_shared_with));
    }
    ASSIGN_OR_RETURN(const StoredMatch stored, repository.store().GetMatch(match_.id));
    if (const MatchCheckResult result = CheckMatch(repository, stored); result.failure) {
      RETURN_IF_ERROR(CheckCancelled());
      return Damaged("match {} fails verification at turn {}, so it is not signed: {}",
                     Quote(match_.id), result.failure->turn(), result.failure->reason());
    }
    ASSIGN_OR_RETURN(const storage::v1::CaseOpening opening, Opening());
    ASSIGN_OR_RETURN(const Terms terms, repository.TermsOf(match_));
    Write(CaseFirstLine(FormatFor(match_, terms.ruleset->info())));
    Write(ToShortJson(opening) + '\n');
    chain_ = match_.ComputeChainStart();
    reader_.emplace(repository.store(), match_, 0);
    return absl::OkStatus();
  }

  absl::StatusOr<storage::v1::CaseOpening> Opening() const {
    const storage::v1::MatchHeader& header = match_.header;
    storage::v1::CaseOpening opening;
    opening.set_match(match_.id);
    *opening.mutable_header() = header;
    opening.mutable_header()->clear_reveal();  // Access policy is no part of the record.
    opening.mutable_header()->clear_from_pgn();
    opening.set_seed_commitment(std::string(AsBytes(SeedCommitment(header.salt(), header.seed()))));
    ASSIGN_OR_RETURN(Identities identities, dependencies_.repository.IdentitiesOf(match_));
    for (storage::v1::Identity& identity : *identities.mutable_entries()) {
      const bool wanted = identity.has_seat() || identity.is_public() || request_.all_labels();
      if (request_.anonymous() || !wanted) EraseIdentity(identity, /*with_name=*/true);
      identity.clear_is_public();
      *opening.add_identities() = std::move(identity);
    }
    if (header.sandbox() != 0) {
      v1::GetScriptRequest wanted;
      wanted.set_game(header.game());
      wanted.set_version(header.version());
      ASSIGN_OR_RETURN(const v1::GetScriptResponse script, dependencies_.scripts.GetScript(wanted));
      const bool is_text = LanguageOf(script.sandbox()) != v1::LANGUAGE_WASM;
      *(is_text ? opening.mutable_script() : opening.mutable_module()) = script.source();
    }
    return opening;
  }

  absl::Status WriteEvent() {
    ASSIGN_OR_RETURN(const Event* event, reader_->Next(match_.events));
    chain_ = ExtendChain(chain_, *event);
    ++events_;
    Write(CaseEventLine(*event));
    return absl::OkStatus();
  }

  absl::Status Close() {
    ASSIGN_OR_RETURN(const KeyPair key, dependencies_.signer.Current());
    storage::v1::CaseClosing closing;
    *closing.mutable_outcome() = match_.summary.outcome();
    closing.set_voided(match_.summary.voided());
    closing.set_exported_at_ms(dependencies_.now_ms());
    *closing.mutable_head() = MakeReceipt(key, match_.id, events_, chain_);
    Write(ToShortJson(closing) + '\n');

    storage::v1::CaseSeal seal;
    seal.set_public_key(std::string(AsBytes(key.public_key())));
    seal.set_signature(key.Sign(SealedText(hash_.Finish())));
    unsent_ += SealLine(seal);
    sealed_ = true;
    return absl::OkStatus();
  }

  void Write(std::string_view line) {
    hash_.Add(line);
    unsent_ += line;
  }

  const CaseDependencies& dependencies_;
  v1::ExportCaseRequest request_;
  MatchRecord match_;
  std::optional<EventReader> reader_;
  uint32_t events_ = 0;
  Bytes32 chain_{};
  RunningHash hash_;
  std::string unsent_;
  bool sealed_ = false;
};

}  // namespace

std::unique_ptr<Pager<v1::ExportCaseResponse>> PageCase(const CaseDependencies& dependencies,
                                                        v1::ExportCaseRequest request) {
  return std::make_unique<CasePager>(dependencies, std::move(request));
}

}  // namespace scoresheet
