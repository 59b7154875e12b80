#include "absl/strings/str_replace.h"
#include "engine/games/builtin.h"
#include "services/audit/case_file/check.h"
#include "services/audit/case_file/export.h"
#include "services/audit/case_file/format.h"
#include "services/log/receipts.h"
#include "tests/services/harness/service.h"

namespace scoresheet::test {
namespace {

// A short live match, and a signer whose private key the test holds, as a dishonest studio would.
class Evidence : public testing::Test {
 protected:
  Evidence() {
    Must(service.Create(R"({"match":"m","game":"chess","players":["ann","bo"]})"));
    Must(service.Append("m", {Move(0, 1, "e4"), Move(1, 1, "e5")}));
    Must(service.Send("m", R"({"seat":0,"number":2,"end":{"reason":"resigned"}})"));
    EXPECT_OK(SignerOf(service).Prepare());
    file = Export(service);
  }

  Signer SignerOf(Service& of) const {
    return {of.store(), key_file, [] { return 1; }};
  }
  KeyPair Key() { return Must(SignerOf(service).Current()); }

  std::string Export(Service& from) const {
    Signer signer = SignerOf(from);
    const ScriptRegistry scripts(from.store(), games);
    const CaseDependencies sources{MatchRepository(from.store(), scripts), scripts, signer,
                                   [] { return 1; }};
    const auto pager = PageCase(sources, FromJson<v1::ExportCaseRequest>(R"({"match":"m"})"));
    return Must(pager->NextPage()).response.value().data();
  }

  absl::StatusOr<ProvenCase> Check(std::string_view bytes,
                                   const std::optional<v1::SignedReceipt>& receipt = {}) {
    if (trusted.empty()) trusted.push_back(Key().public_key());
    return CheckCase(bytes, trusted, games, receipt);
  }

  // The file with one edit, under a fresh and valid seal.
  std::string Resealed(const std::string& from, const std::string& to) {
    std::string body = file.substr(0, file.rfind(R"({"public_key")"));
    EXPECT_GT(absl::StrReplaceAll({{from, to}}, &body), 0) << from;
    storage::v1::CaseSeal seal;
    seal.set_public_key(std::string(AsBytes(Key().public_key())));
    seal.set_signature(Key().Sign(SealedText(Sha256({body}))));
    return body + SealLine(seal);
  }

  v1::SignedReceipt Receipt(uint32_t events) {
    Signer signer = SignerOf(service);
    auto request = FromJson<v1::SignReceiptRequest>(R"({"match":"m"})");
    request.set_events(events);
    return Must(
               ReceiptService(MatchRepository(service.store(), games), signer).SignReceipt(request))
        .receipt();
  }

  v1::ReceiptVerdict Judge(Service& by, const v1::SignedReceipt& receipt) const {
    Signer signer = SignerOf(by);
    v1::CheckReceiptRequest request;
    *request.mutable_receipt() = receipt;
    return Must(ReceiptService(MatchRepository(by.store(), games), signer).CheckReceipt(request))
        .verdict();
  }

  // Starts `forged` with the very same header, salt and players, for another history to follow.
  void CopyHeader() {
    const auto identities = Must(service.store().Get(Table::kIdentities, "m"));
    EXPECT_OK(forged.store().CommitAndWait(
        {.match = MatchWrite{.id = "m", .header = Must(service.store().GetMatch("m")).header},
         .writes = {{Table::kIdentities, "m", identities}}}));
  }

  const Registry games = BuiltinGames();
  ScratchDir dir;
  KeyFile key_file = KeyFile::Choose("", dir.path());
  Service service;
  Service forged;
  std::vector<PublicKey> trusted;
  std::string file;
};

TEST_F(Evidence, SoundCaseFileShowsTheMatch) {
  const v1::Match match = Must(Check(file)).match;
  EXPECT_THAT(match.players(), testing::ElementsAre("ann", "bo"));
  EXPECT_THAT(match.outcome().winners(), testing::ElementsAre(1));
  EXPECT_EQ(match.origin(), v1::ORIGIN_LIVE);
  EXPECT_EQ(match.turns(), 2);
}

TEST_F(Evidence, ChangingAnyByteFails) {
  for (size_t i = 0; i < file.size(); ++i) {
    std::string changed = file;
    changed[i] = static_cast<char>(changed[i] ^ (1 << i % 8));
    ASSERT_TRUE(IsRefusal(Check(changed).status(), v1::REASON_DAMAGED, "")) << "byte " << i;
  }
}

// Nothing covers the seal, and JSON and base64 both have more than one spelling.
TEST_F(Evidence, NoOtherSpellingOfTheSealPasses) {
  for (size_t i = file.rfind(R"({"public_key")"); i < file.size(); ++i) {
    for (const char other : {' ', '\n', '\r', '-', '_', '=', '.', static_cast<char>(file[i] + 1)}) {
      std::string changed = file;
      changed[i] = other;
      ASSERT_EQ(Check(changed).ok(), changed == file) << "byte " << i << " as " << other;
    }
  }
}

TEST_F(Evidence, CuttingAnywhereOrAddingFails) {
  for (size_t size = 0; size < file.size(); ++size) {
    ASSERT_TRUE(IsRefusal(Check(file.substr(0, size)).status(), v1::REASON_DAMAGED, "cut short"))
        << size << " bytes";
  }
  EXPECT_REFUSED(Check(file + "\n"), DAMAGED, "added to");
}

TEST_F(Evidence, AnotherKeyFails) {
  trusted = {KeyPair::Generate().public_key()};
  EXPECT_REFUSED(Check(file), DAMAGED, "another key");
}

TEST_F(Evidence, ValidSealDoesNotExcuseWhatIsUnderIt) {
  ASSERT_OK(Check(Resealed("ann", "ann")));
  const struct {
    std::string from, to, reason;
  } lies[] = {
      {R"("ann")", R"("eve")", "line 2: the players and labels"},
      {"ORIGIN_LIVE", "ORIGIN_IMPORTED", "line 2: the header"},
      {R"("seed_commitment":")", R"("seed_commitment":"AAAA)", "line 2: the seed"},
      {R"("identities")", R"("script":"return {}","identities")", "line 2: it has a script"},
      {R"("turn":2,"kind":0,"seat":1)", R"("turn":2,"kind":0,"seat":0)", "line 4"},
      {R"("turn":2,"kind":0)", R"("turn":2,"kind":9)", "line 4: the event's kind"},
      {R"("at_ms":"18)", R"("at_ms":"17)", "line 6: the chain"},
      {R"("winners":[1])", R"("winners":[0])", "line 6: the outcome"},
      {R"("events":3)", R"("events":2)", "line 6: the head is not signed"},
      {file.substr(CaseFirstLine(1).size(),
                   file.rfind(R"({"public_key")") - CaseFirstLine(1).size()),
       "", "line 2"},
  };
  for (const auto& [from, to, reason] : lies) {
    EXPECT_REFUSED(Check(Resealed(from, to)), DAMAGED, reason);
  }
}

TEST_F(Evidence, OldReceiptExposesHistoryRewrittenAndSignedAgain) {
  CopyHeader();
  Must(forged.Append("m", {Move(0, 1, "e4"), Move(1, 1, "f6")}));
  Must(forged.Send("m", R"({"seat":0,"number":2,"end":{"reason":"resigned"}})"));
  const std::string forged_file = Export(forged);
  ASSERT_TRUE(forged.VerifyAll().passed());
  ASSERT_OK(Check(forged_file));

  EXPECT_EQ(Judge(service, Receipt(2)), v1::RECEIPT_VERDICT_HOLDS);
  EXPECT_EQ(Judge(forged, Receipt(1)), v1::RECEIPT_VERDICT_HOLDS);
  EXPECT_EQ(Judge(forged, Receipt(2)), v1::RECEIPT_VERDICT_REWRITTEN);
  EXPECT_EQ(Judge(forged, Receipt(3)), v1::RECEIPT_VERDICT_REWRITTEN);
  EXPECT_OK(Check(file, Receipt(2)));
  EXPECT_REFUSED(Check(forged_file, Receipt(2)), DAMAGED, "up to event 2 was rewritten");
}

TEST_F(Evidence, OldReceiptExposesEventsThatWereDropped) {
  EXPECT_EQ(Judge(forged, Receipt(0)), v1::RECEIPT_VERDICT_MISSING);
  CopyHeader();
  Must(forged.Append("m", {Move(0, 1, "e4")}));
  EXPECT_EQ(Judge(forged, Receipt(0)), v1::RECEIPT_VERDICT_HOLDS);
  EXPECT_EQ(Judge(forged, Receipt(2)), v1::RECEIPT_VERDICT_MISSING);
}

TEST_F(Evidence, EventEditedUnderItsOldChainValueIsExposedAndNeverSigned) {
  const v1::SignedReceipt receipt = Receipt(3);
  CopyHeader();
  std::vector<Block> blocks = Must(service.store().ReadBlocks("m", 0, 1));
  *blocks[0].events[2].at_ms += 1;
  const std::string summary = Must(service.store().GetMatch("m")).summary;
  ASSERT_OK(forged.store().CommitAndWait(
      {.match = MatchWrite{.id = "m", .blocks = blocks, .summary = summary}}));
  EXPECT_EQ(Judge(forged, receipt), v1::RECEIPT_VERDICT_REWRITTEN);
  EXPECT_REFUSED(forged.Stream(FromJson<v1::ExportCaseRequest>(R"({"match":"m"})")).Next().get(),
                 DAMAGED, "not signed");
}

TEST_F(Evidence, MadeUpReceiptsAccuseNobody) {
  v1::SignedReceipt altered = Receipt(2);
  altered.set_events(1);
  EXPECT_EQ(Judge(service, altered), v1::RECEIPT_VERDICT_BAD_SIGNATURE);
  EXPECT_REFUSED(Check(file, altered), DAMAGED, "receipt's signature");

  const v1::SignedReceipt home_made = MakeReceipt(KeyPair::Generate(), "m", 2, Bytes32{});
  EXPECT_EQ(Judge(service, home_made), v1::RECEIPT_VERDICT_UNKNOWN_KEY);
  EXPECT_REFUSED(Check(file, home_made), DAMAGED, "which was not given");
}

}  // namespace
}  // namespace scoresheet::test
