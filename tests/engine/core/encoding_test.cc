// The byte formats and dice of docs/reference/determinism.md. Expected bytes are worked out from
// that page, and the dice were rolled with Python's hashlib and `openssl enc -chacha20`.

#include <limits>

#include "absl/strings/escaping.h"
#include "engine/core/json.h"
#include "google/protobuf/util/message_differencer.h"
#include "tests/engine/core/race_table.h"

namespace scoresheet::test {
namespace {

using testing::ElementsAre;

std::string Hex(std::string_view bytes) { return absl::BytesToHexString(std::string(bytes)); }

struct Pack {
  int32_t hp = 0;
  std::vector<std::string> names;
  std::optional<uint64_t> owner;
  std::array<uint8_t, 2> tag{};
  std::array<int16_t, 2> place{};
  Sender sender = Sender::kSeat;

  bool operator==(const Pack&) const = default;
  static void Fields(auto& self, auto& visit) {
    visit(self.hp, self.names, self.owner, self.tag, self.place, self.sender);
  }
};

Pack SomePack() { return {-3, {"a", ""}, 300, {0xAB, 0xFF}, {1, -1}, Sender::kServer}; }

TEST(Bytes, IntegersAreVarintsAndSignedOnesZigzag) {
  EXPECT_EQ(Hex(Encode(0U, 127U, 128U, 300U, true)), "007f8001ac0201");
  EXPECT_EQ(Hex(Encode(0, -1, 1, -64, 64)), "0001027f8001");
  EXPECT_EQ(Hex(Encode(std::numeric_limits<int64_t>::min())), "ffffffffffffffffff01");
  EXPECT_EQ(Encode(int8_t{-5}), Encode(int64_t{-5}));
}

TEST(Bytes, FixedWordsAreLittleEndian) {
  ByteWriter out;
  out.Fixed64(0x0102030405060708);
  EXPECT_EQ(Hex(out.bytes()), "0807060504030201");
  EXPECT_EQ(ByteReader(out.bytes()).Fixed64(), 0x0102030405060708);
}

TEST(Bytes, AStructIsItsFieldsInOrderAndReadsBack) {
  const std::string bytes = Encode(SomePack());
  EXPECT_EQ(Hex(bytes), "050201610001ac02abff020102");
  Pack read;
  ASSERT_TRUE(Decode(bytes, read));
  EXPECT_EQ(read, SomePack());
}

TEST(Bytes, TheExtremesReadBack) {
  int64_t low = 0;
  int64_t high = 0;
  uint64_t huge = 0;
  ASSERT_TRUE(Decode(Encode(int64_t{INT64_MIN}, int64_t{INT64_MAX}, UINT64_MAX), low, high, huge));
  EXPECT_EQ(low, INT64_MIN);
  EXPECT_EQ(high, INT64_MAX);
  EXPECT_EQ(huge, UINT64_MAX);
}

TEST(Bytes, TooFewOrTooManyBytesFail) {
  const std::string bytes = Encode(SomePack());
  Pack read;
  for (size_t size = 0; size < bytes.size(); ++size) {
    EXPECT_FALSE(Decode(bytes.substr(0, size), read)) << size;
  }
  EXPECT_FALSE(Decode(bytes + '\0', read));
}

TEST(Bytes, AValueThatDoesNotFitItsTypeFails) {
  uint8_t byte = 0;
  int32_t number = 0;
  bool flag = false;
  uint64_t wide = 0;
  EXPECT_FALSE(Decode(Encode(256U), byte));
  EXPECT_FALSE(Decode(Encode(int64_t{1} << 31), number));
  EXPECT_FALSE(Decode(Encode(2U), flag));
  EXPECT_FALSE(Decode(std::string(10, '\xff') + '\x01', wide));
}

TEST(Bytes, ADamagedLengthAllocatesNothing) {
  std::vector<int64_t> list;
  EXPECT_FALSE(Decode(Encode(uint64_t{1} << 60, 1), list));
  EXPECT_EQ(list.capacity(), 0);
}

std::string CanonicalHex(std::string_view json) {
  return Hex(CanonicalBytes(FromJson<Sample>(json)));
}

TEST(CanonicalMessages, HaveTheDocumentedBytes) {
  const std::pair<std::string_view, std::string_view> cases[] = {
      {R"({"text":"hi","count":150})", "08960112026869"},
      {R"({"count":0,"text":""})", ""},
      {R"({"count":-1})", "08ffffffffffffffffff01"},
      {R"({"max_hp":0,"child":{},"left":0})", "18002a00900100"},
      {R"({"numbers":[2,1]})", "20022001"},
      {R"({"prices":{"aa":1,"b":0}})", "3a050a016210003a060a0261611001"},
      {R"({"suit":"clubs","flag":true,"zigzag":-2})", "480150016003"},
      {R"({"narrow":1,"wide":-2})", "6d0100000071feffffffffffffff"},
  };
  for (const auto& [json, hex] : cases) EXPECT_EQ(CanonicalHex(json), hex) << json;
}

TEST(CanonicalMessages, AreValidProtobuf) {
  const auto sample = FromJson<Sample>(R"({"count":-7,"numbers":[1,-2],"children":[{},{"text":"x"}],
      "by_number":{"-1":{"flag":true},"0":{}},"blob":"AP8=","zigzag":"-9000000000","narrow":4000000000,
      "huge":"18446744073709551615","right":{"suit":"wild_card"}})");
  Sample parsed;
  ASSERT_TRUE(parsed.ParseFromString(CanonicalBytes(sample)));
  EXPECT_TRUE(google::protobuf::util::MessageDifferencer::Equals(parsed, sample));
}

TEST(CanonicalMessages, DoNotDependOnHowTheMessageWasSent) {
  // Packed, out of order, with a field and a map key given twice.
  const std::string sent = absl::HexStringToBytes("22020201080508073a050a016210013a050a01621002");
  EXPECT_EQ(Hex(CanonicalBytes(*Must(ParseMessage(Sample(), sent)))), "0807200220013a050a01621002");
}

TEST(ParseMessage, RefusesWhatItWouldHaveToDrop) {
  const auto parse = [](const char* hex) {
    return ParseMessage(Sample(), absl::HexStringToBytes(hex));
  };
  EXPECT_REFUSED(parse("ff"), INVALID_REQUEST, "the bytes are not a scoresheet.test.Sample");
  EXPECT_REFUSED(parse("a00601"), INVALID_REQUEST, "has no field number 100");
  EXPECT_REFUSED(parse("3203a00601"), INVALID_REQUEST, "has no field number 100");
  EXPECT_REFUSED(parse("1001"), INVALID_REQUEST, "has no field number 2 of that type");
  EXPECT_REFUSED(parse("2a024807"), INVALID_REQUEST, "Sample.suit has no value 7");
}

TEST(Overlay, ReplacesScalarsAndListsAndMergesMessagesAndMaps) {
  const std::array<std::string_view, 3> cases[] = {
      // The base, the patch and the result.
      {R"({"count":1,"max_hp":5})", R"({"max_hp":0})", R"({"count":1,"max_hp":0})"},
      {R"({"numbers":[1,2]})", R"({"numbers":[3]})", R"({"numbers":[3]})"},
      {R"({"numbers":[1,2]})", R"({"numbers":[]})", R"({"numbers":[1,2]})"},
      {R"({"child":{"count":1,"numbers":[1]}})", R"({"child":{"numbers":[2]}})",
       R"({"child":{"count":1,"numbers":[2]}})"},
      {R"({"prices":{"a":1,"b":2}})", R"({"prices":{"b":0,"c":3}})",
       R"({"prices":{"a":1,"b":0,"c":3}})"},
      {R"({"by_number":{"1":{"count":1},"2":{"count":2}}})",
       R"({"by_number":{"1":{"flag":true},"2":{"count":5},"3":{}}})",
       R"({"by_number":{"1":{"count":1,"flag":true},"2":{"count":5},"3":{}}})"},
      {R"({"left":4})", R"({"right":{}})", R"({"right":{}})"},
  };
  for (const auto& [base, patch, result] : cases) {
    auto message = FromJson<Sample>(base);
    Overlay(FromJson<Sample>(patch), message);
    EXPECT_EQ(Hex(CanonicalBytes(message)), CanonicalHex(result)) << patch << ToJson(message);
  }
}

TEST(Hashes, MatchTheirPublishedVectors) {
  EXPECT_EQ(Hex(AsBytes(Sha256({"a", "", "bc"}))),
            "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
  EXPECT_EQ(DigestText(Xxh3("")), "2d06800538d394c2");
}

std::vector<int64_t> RollDice(Random& random, std::string_view stream, size_t count) {
  std::vector<int64_t> rolls(count);
  for (int64_t& roll : rolls) roll = random.Between(stream, 1, 6);
  return rolls;
}

TEST(Dice, FollowTheChaCha20KeystreamAcrossBlocks) {
  Random random(Sha256({"test"}));
  std::vector<uint32_t> words(18);
  for (uint32_t& word : words) word = random.Below("dice", UINT32_MAX);
  EXPECT_THAT(std::span(words).first(4),
              ElementsAre(0x1c2e43f4, 0x1a55fc0b, 0x477ee1f7, 0x6831a9e0));
  EXPECT_THAT(std::span(words).last(3), ElementsAre(0xa7e960c2, 0x8c20d6e6, 0x70da690c));
}

TEST(Dice, OneStreamDoesNotShiftAnother) {
  Random random(Sha256({"test"}));
  EXPECT_THAT(RollDice(random, "dice", 4), ElementsAre(5, 6, 4, 1));
  EXPECT_THAT(RollDice(random, "deck", 8), ElementsAre(3, 3, 5, 2, 5, 2, 2, 1));
  EXPECT_THAT(RollDice(random, "dice", 4), ElementsAre(2, 4, 2, 6));
}

TEST(Dice, WordsThatWouldBiasADrawAreSkipped) {
  Random random(Sha256({"test"}));
  EXPECT_EQ(random.Below("deck", (1U << 31) + 1), 842805460);
  ByteWriter out;
  random.Save(out);
  EXPECT_EQ(out.bytes(), Encode(1U, "deck", 5U));
}

TEST(Dice, ARollbackForgetsDrawsAndNewStreams) {
  Random random(Sha256({"test"}));
  RollDice(random, "dice", 2);
  random.Commit();
  RollDice(random, "dice", 20);
  RollDice(random, "deck", 1);
  random.Rollback();
  ByteWriter out;
  random.Save(out);
  EXPECT_EQ(out.bytes(), Encode(1U, "dice", 2U));
  EXPECT_THAT(RollDice(random, "dice", 2), ElementsAre(4, 1));
}

TEST(Dice, GoOnFromSavedCounts) {
  const std::string saved = Encode(2U, "deck", 1U, "dice", 16U);
  ByteReader in(saved);
  Random random(Sha256({"test"}));
  random.Load(in);
  ASSERT_TRUE(in.done());
  EXPECT_THAT(RollDice(random, "dice", 4), ElementsAre(5, 1, 4, 4));
  EXPECT_THAT(RollDice(random, "deck", 2), ElementsAre(3, 5));
}

}  // namespace
}  // namespace scoresheet::test
