#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <utility>

#include "absl/strings/escaping.h"
#include "engine/games/builtin.h"
#include "engine/games/chess/fen.h"
#include "services/audit/case_file/check.h"
#include "services/audit/case_file/format.h"
#include "services/rules/share_link.h"
#include "services/server/http/connect.h"
#include "tests/fuzz/targets/targets.h"
#include "tests/services/harness/service.h"
#include "tests/support/table.h"
#include "tools/formats/readers.h"

namespace scoresheet::fuzz {
namespace {

using Seeds = std::vector<std::string>;
using test::FromJson;
using test::Must;

const Registry& Games() {
  static const Registry kGames = BuiltinGames();
  return kGames;
}

// The path of a file in memory that holds `bytes`, until the next call.
std::string AsFile(std::string_view bytes) {
  static const int kFile = memfd_create("input", 0);
  Require(ftruncate(kFile, 0) == 0 &&
              std::cmp_equal(pwrite(kFile, bytes.data(), bytes.size(), 0), bytes.size()),
          "the input can be written");
  return fmt::format("/proc/self/fd/{}", kFile);
}

absl::Status ReadMatches(decltype(&formats::NewPgnReader) new_reader, std::string_view bytes) {
  const std::string path = AsFile(bytes);
  OpenMatchSource(path).IgnoreError();  // For the code that tells the formats apart.
  ASSIGN_OR_RETURN(auto input, formats::TextInput::Open(path));
  const std::unique_ptr<MatchSource> source = new_reader(std::move(input));
  absl::Status verdict;
  for (size_t matches = 0;; ++matches) {
    Require(matches <= bytes.size(), "a reader comes to an end");
    ASSIGN_OR_RETURN(const std::optional<ReadMatch> read, source->Next());
    if (!read) return verdict;
    verdict.Update(read->status);
    if (!read->status.ok()) continue;
    Require(v1::ImportedMatch().ParseFromString(read->match->SerializeAsString()),
            "a match that was read can be sent");
    for (int i = 0; i < read->match->events_size(); ++i) {
      Require(!source->Place(*read, i).empty(), "each event has a place");
    }
  }
}

Seeds PgnSeeds() {
  return {
      "[Event \"A \\\"b\\\"\"]\n[White \"Ann\"]\n[Black \"Bo\"]\n[Date \"2026.03.01\"]\n"
      "[Termination \"time forfeit\"]\n[Result \"1-0\"]\n\n"
      "1. e4 {[%clk 0:05:00]} e5!? $2 (1... c5 (1... e6)) 2. Nf3 ; rest\n% escape\n2... Nc6 1-0\n",
      "\xEF\xBB\xBF[Variant \"Chess960\"]\r\n[SetUp \"1\"]\r\n"
      "[FEN \"4k3/1P6/8/8/8/8/8/4K2R b H - 0 9\"]\r\n\r\n9... Kd7 10. b8=N+ Ke6 11. O-O *\r\n"
      "[White \"Ren\xC3\xA9\"]\r\n1. d4 1/2-1/2",
      std::string("\xFF\xFE"
                  "1\0.\0 \0e\0"
                  "4\0 \0*\0",
                  16),
  };
}

Seeds MatchFileSeeds() {
  return {
      R"({"game":"chess","match":"m","players":["ann","bo"],"labels":{"k":"v"},"seed":"s"}
{"seat":0,"action":{"move":"e4"},"at":"2026-03-01T10:00:00Z"}
{"seat":1,"propose":{"profile":{}}}
{"seat":0,"approve":{}}
{"seat":1,"end":{"reason":"RESIGNED"}}
)",
      R"({"game":"log-only","seats":2,"setup":{"map":"cave"}}
{"seat":0,"action":{"data":[1.5,null]},"client_hash":"9f2c"}
{"seat":1,"report":{"hash":"9f2c"}}
{"sender":"REFEREE","end":{"reason":"DECLARED","winners":[1]}})",
  };
}

absl::Status ReadFen(std::string_view fen) {
  absl::Status verdict;
  for (const bool chess960 : {false, true}) {
    const absl::StatusOr<chess::Position> position = chess::ParseFen(fen, chess960);
    if (verdict = position.status(); !verdict.ok()) continue;
    const std::string written = chess::ToFen(*position);
    const absl::StatusOr<chess::Position> again = chess::ParseFen(written, chess960);
    Require(again.ok() && chess::ToFen(*again) == written, "a FEN that we write reads back");

    const std::string setup = fmt::format(R"({{"fen":"{}","chess960":{}}})", written, chess960);
    if (const auto table = test::Table::Start(*Must(Games().Find("chess")), {setup}); table.ok()) {
      for (const Seat seat : {0, 1}) Require(table->fold().LegalActions(seat).ok(), "moves list");
    }
  }
  return verdict;
}

Seeds FenSeeds() {
  return {"rnbqkbnr/ppp1pppp/8/8/3pP3/8/PPPP1PPP/RNBQKBNR b KQkq e3 0 3",
          "1r2k1r1/8/8/8/8/8/8/RK5R w HAgb - 99 500", "4k3/8/8/8/8/8/8/4K3 w"};
}

// The input is sealed afresh, or nothing would get past the signature.
absl::Status ReadCase(std::string_view body) {
  static const KeyPair kKey = KeyPair::Generate();
  const std::array<PublicKey, 1> trusted = {kKey.public_key()};
  Require(!CheckCase(body, trusted, Games()).ok(), "a file without our seal is refused");
  storage::v1::CaseSeal seal;
  seal.set_public_key(std::string(AsBytes(kKey.public_key())));
  seal.set_signature(kKey.Sign(SealedText(Sha256({body}))));
  const absl::Status verdict =
      CheckCase(std::string(body) + SealLine(seal), trusted, Games()).status();
  // A seed's head was signed by the server that exported it. That is checked after the events.
  return MessageOf(verdict).ends_with("not signed with the seal's key") ? absl::OkStatus()
                                                                        : verdict;
}

Seeds CaseSeeds() {
  test::Service service;
  Must(service.Create(R"({"match":"m","game":"chess","players":["ann","bo"]})"));
  Must(service.Append("m", {test::Move(0, 1, "e4"), test::Move(1, 1, "e5")}));
  Must(service.Send("m", R"({"seat":0,"number":2,"end":{"reason":"resigned"}})"));
  Must(service.Import(test::PrismRun("run", 11)));
  Seeds seeds;
  for (const char* request : {R"({"match":"m"})", R"({"match":"run"})"}) {
    std::string file;
    for (const auto& page : service.Stream(FromJson<v1::ExportCaseRequest>(request)).Drain()) {
      file += page.data();
    }
    seeds.push_back(file.substr(0, file.rfind(R"({"public_key")")));
  }
  return seeds;
}

constexpr std::string_view kLinkPrefix = "#profile=";

// The input is tried as a link, and as what a link holds under a good checksum.
absl::Status ReadLink(std::string_view input) {
  v1::OpenShareLinkRequest request;
  request.set_link(std::string(kLinkPrefix).append(input));
  OpenShareLink(Games(), request).IgnoreError();

  ByteWriter checksum;
  checksum.Fixed64(Xxh3(input));
  request.set_link(std::string(kLinkPrefix) +
                   absl::WebSafeBase64Escape(std::string(input) + checksum.Take()));
  ASSIGN_OR_RETURN(v1::OpenShareLinkResponse opened, OpenShareLink(Games(), request));
  Require(opened.ParseFromString(opened.SerializeAsString()), "an opened link can be sent");
  return absl::OkStatus();
}

Seeds LinkSeeds() {
  Seeds seeds;
  for (const auto& ruleset : Games().all()) {
    v1::CreateShareLinkRequest request;
    request.set_game(ruleset->info().name);
    request.set_name("a name");
    const std::string link = Must(CreateShareLink(Games(), request)).link();
    std::string bytes;
    absl::WebSafeBase64Unescape(link.substr(kLinkPrefix.size()), &bytes);
    seeds.push_back(bytes.substr(0, bytes.size() - sizeof(uint64_t)));
  }
  return seeds;
}

// The first byte picks the codec.
absl::Status ReadConnectBody(std::string_view input) {
  if (input.empty()) return Invalid("no codec");
  const http::Codec codec{.json = (input[0] & 1) != 0, .enveloped = (input[0] & 2) != 0};
  const Message& prototype = v1::ImportMatchesRequest::default_instance();
  const auto messages = codec.Decode(prototype, input.substr(1));
  Require(!http::EndOfStream(messages.status()).empty(), "a stream has an end");
  RETURN_IF_ERROR(messages.status());
  for (const AnyMessage& message : *messages) {
    const auto again = codec.Decode(prototype, codec.Encode(*message));
    Require(again.ok() && again->size() == 1, "a message that we write reads back");
  }
  return absl::OkStatus();
}

Seeds ConnectSeeds() {
  v1::ImportMatchesRequest request;
  *request.add_matches() = test::KnightDance("m", 2);
  (*request.mutable_matches(0)->mutable_spec()->mutable_labels())["k"] = "v";
  request.mutable_matches(0)->mutable_spec()->set_raw_seed("bytes");
  Seeds seeds;
  for (const char pick : {0, 1, 2, 3}) {
    const http::Codec codec{.json = (pick & 1) != 0, .enveloped = (pick & 2) != 0};
    seeds.push_back(pick + codec.Encode(request) + (codec.enveloped ? codec.Encode(request) : ""));
  }
  return seeds;
}

}  // namespace

std::vector<Target> ParserTargets() {
  return {
      {"pgn", std::bind_front(ReadMatches, formats::NewPgnReader), PgnSeeds},
      {"match-file", std::bind_front(ReadMatches, formats::NewMatchFileReader), MatchFileSeeds},
      {"fen", ReadFen, FenSeeds},
      {"case-file", ReadCase, CaseSeeds},
      {"share-link", ReadLink, LinkSeeds},
      {"connect", ReadConnectBody, ConnectSeeds},
  };
}

}  // namespace scoresheet::fuzz
