#include "services/store/block_codec.h"

#include "absl/strings/escaping.h"
#include "tests/services/store/fixtures.h"

namespace scoresheet::test {
namespace {

std::string EncodeEvents(const Events& events) { return EncodeBlock(CutIntoBlocks(events).at(0)); }

TEST(BlockCodec, AnyEventsComeBackAsTheyWere) {
  std::mt19937_64 random(1);
  for (int round = 0; round < 300; ++round) {
    const Events events = RandomEvents({}, 1 + random() % kBlockEvents, random);
    const Block block = DecodeBlock(EncodeEvents(events)).value();
    ASSERT_EQ(block.events, events);
    ASSERT_EQ(block.chain, ChainAfter(events.back()));
  }
}

// Worked out from block.proto. Stores in the field hold these bytes, so they must never change.
TEST(BlockCodec, ReadsTheDocumentedBytes) {
  const std::string bytes = absl::HexStringToBytes(
                                "0821"        // From event 33...
                                "101e"        // ...after 30 actions.
                                "1a0307802a"  // Seat 1, timed and numbered; the referee's ending.
                                "220110"      // Number 16.
                                "2a02d00f"    // At 1,000 ms.
                                "32020201"    // Bodies of 2 bytes and 1...
                                "3a03616263"  // ..."ab" and "c".
                                "4210"        // Two digests.
                                "0100000000000000"
                                "0200000000000000"
                                "4a20") +  // The chain value.
                            std::string(32, '\0');
  const Events expected = {{33, 31, EventKind::kAction, 1, Sender::kSeat, 16, 1000, "ab", 1},
                           {34, 31, EventKind::kEnd, 0, Sender::kReferee, 1, std::nullopt, "c", 2}};
  EXPECT_EQ(DecodeBlock(bytes).value().events, expected);
}

TEST(BlockCodec, ATwoByteMoveTakesUnder16BytesAndUnder14WithoutItsTime) {
  Events events = Moves(64, kBlockEvents);
  EXPECT_LT(EncodeEvents(events).size(), 16 * kBlockEvents);
  for (Event& event : events) event.at_ms.reset();
  EXPECT_LT(EncodeEvents(events).size(), 14 * kBlockEvents);
}

TEST(BlockCodec, JoinedPartsAreAsSmallAsABlockWrittenWhole) {
  const std::string a = EncodeEvents(Moves(32, 1));
  const std::string b = EncodeEvents(Moves(33, 30));
  const std::string c = EncodeEvents(Moves(63, 1));
  EXPECT_EQ(JoinBlocks(std::vector<std::string_view>{a, b, c}), EncodeEvents(Moves(32, 32)));
  EXPECT_EQ(JoinBlocks(std::vector<std::string_view>{a, c}), std::nullopt);
  EXPECT_EQ(JoinBlocks(std::vector<std::string_view>{a, a}), std::nullopt);
}

TEST(BlockCodec, ABlockCutShortDoesNotDecode) {
  const std::string bytes = EncodeEvents(Moves(0, 9));
  for (size_t size = 0; size < bytes.size(); ++size) {
    EXPECT_FALSE(DecodeBlock(bytes.substr(0, size))) << size;
  }
}

TEST(BlockCodec, AChangedByteNeverGivesTheSameBlock) {
  const Events events = Moves(32, 5);
  const std::string bytes = EncodeEvents(events);
  for (size_t i = 0; i < 8 * bytes.size(); ++i) {
    std::string changed = bytes;
    changed[i / 8] = static_cast<char>(changed[i / 8] ^ 1 << i % 8);
    const std::optional<Block> block = DecodeBlock(changed);
    EXPECT_FALSE(block && block->events == events && block->chain == ChainAfter(events.back()))
        << i;
  }
}

}  // namespace
}  // namespace scoresheet::test
