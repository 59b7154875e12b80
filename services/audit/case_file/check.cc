#include "services/audit/case_file/check.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "engine/core/chain.h"
#include "engine/core/fold.h"
#include "engine/core/json.h"
#include "engine/core/status.h"
#include "engine/games/log_only/log_only.h"
#include "engine/script/script.h"
#include "services/audit/case_file/format.h"
#include "services/base/json_diff.h"
#include "services/log/receipts.h"
#include "services/matches/present.h"
#include "services/matches/write/draft.h"

namespace scoresheet {
namespace {

template <typename Line>
absl::StatusOr<Line> ParseLine(std::string_view text) {
  const absl::StatusOr<nlohmann::json> json = ParseJson(text);
  Line line;
  const absl::Status status = json.ok() ? ReadJson(*json, "", line) : json.status();
  if (!status.ok()) return Damaged("{}", MessageOf(status));
  return line;
}

// Both take a line, with its line feed, off `text`.
std::string_view TakeFirstLine(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find('\n') + 1);
  text.remove_prefix(line.size());
  return line;
}
std::string_view TakeLastLine(std::string_view& text) {
  const std::string_view line = text.substr(text.substr(0, text.size() - 1).rfind('\n') + 1);
  text.remove_suffix(line.size());
  return line;
}

absl::Status CheckFirstLine(std::string_view file) {
  constexpr std::string_view kAdvice =
      "get a copy that is the same byte for byte, as in a zip file";
  for (int format = 1; format <= kNewestCaseFormat; ++format) {
    std::string line = CaseFirstLine(format);
    if (file.starts_with(line)) return absl::OkStatus();
    if (line.starts_with(file)) return Damaged("it is cut short, within its first line");
    line.back() = '\r';
    if (file.starts_with(line)) return Damaged("its line ends were changed; {}", kAdvice);
  }
  if (file.starts_with("\xEF\xBB\xBF") || file.starts_with("\xFF\xFE") ||
      file.starts_with("\xFE\xFF")) {
    return Damaged("it was saved again, with a byte order mark; {}", kAdvice);
  }
  if (!file.starts_with(kCaseMark)) return Damaged("it does not start as a case file does");
  return Damaged("its first line was changed, or it is in a format newer than this program");
}

// Takes the seal off `file`, and returns who made it.
absl::StatusOr<PublicKey> VerifySeal(std::string_view& file, std::span<const PublicKey> trusted) {
  RETURN_IF_ERROR(CheckFirstLine(file));
  const std::string_view line = TakeLastLine(file);
  const auto seal = ParseLine<storage::v1::CaseSeal>(line);
  if (!seal.ok() || SealLine(*seal) != line || !ToBytes32(seal->public_key())) {
    return Damaged(
        "it does not end with a seal: it was cut short, added to, or changed at its end");
  }
  const PublicKey key = *ToBytes32(seal->public_key());
  if (!IsSignature(seal->signature(), SealedText(Sha256({file})), key)) {
    return Damaged("the seal's signature does not fit: the file was changed after it was signed");
  }
  if (std::ranges::find(trusted, key) == trusted.end()) {
    return Damaged("it is signed with another key, {}, than the one given, {}", KeyName(key),
                   trusted.empty() ? "none" : KeyName(trusted.front()));
  }
  return key;
}

// Checks the lines under a valid seal. The signer may still have lied, so it trusts none of them.
class CaseChecker {
 public:
  CaseChecker(const Registry& games, const std::optional<v1::SignedReceipt>& receipt)
      : games_(games), receipt_(receipt) {}

  absl::Status Open(std::string_view line) {
    ASSIGN_OR_RETURN(const auto opening, ParseLine<storage::v1::CaseOpening>(line));
    ASSIGN_OR_RETURN(match_, MatchRecord::Parse({.id = opening.match(),
                                                 .header = opening.header().SerializeAsString()}));
    const storage::v1::MatchHeader& header = match_.header;
    if (AsBytes(SeedCommitment(header.salt(), header.seed())) != opening.seed_commitment()) {
      return Damaged("the seed and the salt do not give the seed commitment");
    }
    *identities_.mutable_entries() = opening.identities();
    if (HashIdentities(identities_) != header.identities_hash()) {
      return Damaged("the players and labels do not give the header's hash");
    }
    chain_ = match_.ComputeChainStart();
    if (AsBytes(chain_) != header.chain_start()) {
      return Damaged("the header does not give the start of the chain");
    }
    ASSIGN_OR_RETURN(const Ruleset* rules, Rules(opening.script() + opening.module()));
    ASSIGN_OR_RETURN(Terms terms, match_.TermsUnder(*rules));
    ASSIGN_OR_RETURN(fold_, Fold::Start(std::move(terms), nullptr, Pass::kReplay));
    if (fold_->digest() != header.start_digest()) {
      return Damaged("the start does not fold to the digest that was recorded at play time");
    }
    proven_.log_only = rules->info().log_only;
    proven_.setup = ToShortJson(fold_->setup());
    proven_.profile_changes = DiffMessages(*rules->info().default_profile, fold_->profile());
    return CompareReceipt();
  }

  absl::Status Step(std::string_view line) {
    ASSIGN_OR_RETURN(const auto parsed, ParseLine<storage::v1::CaseEvent>(line));
    ASSIGN_OR_RETURN(const Event event, ReadCaseEvent(parsed));
    RETURN_IF_ERROR(Replay(event));
    chain_ = ExtendChain(chain_, event);
    match_.events = event.sequence;
    match_.turns = event.turn;
    return CompareReceipt();
  }

  absl::StatusOr<ProvenCase> Close(std::string_view line, const PublicKey& signer) {
    ASSIGN_OR_RETURN(const auto closing, ParseLine<storage::v1::CaseClosing>(line));
    if (!IsWellSigned(closing.head()) || closing.head().public_key() != AsBytes(signer)) {
      return Damaged("the head is not signed with the seal's key");
    }
    if (!MatchesChain(closing.head()))
      return Damaged("the chain of the events does not end at the head");
    match_.summary = Summarise(*fold_);
    if (!match_.finished() ||
        CanonicalBytes(closing.outcome()) != CanonicalBytes(match_.summary.outcome())) {
      return Damaged("the outcome is not the one that the events fold to");
    }
    if (receipt_ && receipt_->events() > match_.events) {
      return Damaged("the receipt covers {} events, but the file has only {}", receipt_->events(),
                     match_.events);
    }
    match_.summary.set_voided(closing.voided());
    proven_.match = PresentMatch(match_, identities_, AuditorViewer());
    proven_.signer = signer;
    proven_.exported_at_ms = closing.exported_at_ms();
    return std::move(proven_);
  }

 private:
  // Also records the swaps, the leaves, the timers and the ending.
  absl::Status Replay(const Event& event) {
    MessagePtr replaced;
    if (IsTurn(event.kind) && fold_->swaps().pending()) {
      replaced.reset(fold_->profile().New());
      replaced->CopyFrom(fold_->profile());
    }
    RETURN_IF_ERROR(fold_->Replay(event));
    if (replaced) {
      proven_.swaps.push_back({event.turn, approved_, DiffMessages(*replaced, fold_->profile())});
    }
    if (event.kind == EventKind::kPropose) proposed_ = event;
    const bool assents = event.kind == EventKind::kPropose || event.kind == EventKind::kApprove;
    if (assents && !fold_->swaps().open()) approved_ = proposed_;
    if (event.kind == EventKind::kLeave) proven_.leaves.push_back(event);
    if (event.kind == EventKind::kTimer) ++proven_.timers_fired;
    if (event.kind == EventKind::kTimerDropped) ++proven_.timers_dropped;
    if (event.kind == EventKind::kEnd && fold_->finished()) proven_.ending = event;
    return absl::OkStatus();
  }

  absl::StatusOr<const Ruleset*> Rules(const std::string& source) {
    const storage::v1::MatchHeader& header = match_.header;
    if (header.sandbox() == 0) {
      if (!source.empty()) return Damaged("it has a script, but its rules are built in");
      if (header.version() != log_only::kNamedVersion) {
        return games_.Find(header.game(), header.version());
      }
      own_rules_ = log_only::NewNamedRules(header.game());
      return own_rules_.get();
    }
    ASSIGN_OR_RETURN(own_rules_, LoadScript(source, header.sandbox(), Pass::kReplay));
    if (own_rules_->info().version != header.version() ||
        own_rules_->info().name != header.game()) {
      return Damaged("the script is not the one that the header pins");
    }
    return own_rules_.get();
  }

  bool MatchesChain(const v1::SignedReceipt& receipt) const {
    return receipt.match() == match_.id && receipt.events() == match_.events &&
           receipt.chain_hash() == AsBytes(ReceiptHash(chain_));
  }

  absl::Status CompareReceipt() const {
    if (!receipt_) return absl::OkStatus();
    if (receipt_->match() != match_.id) {
      return Damaged("the receipt is for another match, {}", Quote(receipt_->match()));
    }
    if (receipt_->events() != match_.events || MatchesChain(*receipt_)) return absl::OkStatus();
    return Damaged("the history up to event {} was rewritten: the receipt pins another",
                   match_.events);
  }

  const Registry& games_;
  const std::optional<v1::SignedReceipt>& receipt_;
  MatchRecord match_;
  Identities identities_;
  std::shared_ptr<const Ruleset> own_rules_;  // Before the fold, which points into it.
  std::optional<Fold> fold_;
  Bytes32 chain_{};
  Event proposed_;  // The last proposal, and the last that was approved.
  Event approved_;
  ProvenCase proven_;
};

absl::Status CheckReceiptKey(const v1::SignedReceipt& receipt, std::span<const PublicKey> trusted) {
  if (!IsWellSigned(receipt)) return Damaged("the receipt's signature does not fit");
  const PublicKey key = *ToBytes32(receipt.public_key());
  if (std::ranges::find(trusted, key) != trusted.end()) return absl::OkStatus();
  return Damaged("the receipt is signed with key {}, which was not given", KeyName(key));
}

}  // namespace

absl::StatusOr<ProvenCase> CheckCase(std::string_view file, std::span<const PublicKey> trusted,
                                     const Registry& games,
                                     const std::optional<v1::SignedReceipt>& receipt) {
  ASSIGN_OR_RETURN(const PublicKey signer, VerifySeal(file, trusted));
  if (receipt) RETURN_IF_ERROR(CheckReceiptKey(*receipt, trusted));
  TakeFirstLine(file);
  const std::string_view closing = TakeLastLine(file);

  CaseChecker checker(games, receipt);
  size_t line = 2;
  absl::Status status = checker.Open(TakeFirstLine(file));
  for (; status.ok() && !file.empty(); ++line) status = checker.Step(TakeFirstLine(file));
  if (!status.ok()) return Within(fmt::format("line {}", line), status);
  absl::StatusOr<ProvenCase> proven = checker.Close(closing, signer);
  return proven.ok() ? proven : Within(fmt::format("line {}", line + 1), proven.status());
}

}  // namespace scoresheet
