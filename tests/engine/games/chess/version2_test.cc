#include <fmt/format.h>

#include <algorithm>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "engine/core/additive.h"
#include "engine/core/conformance.h"
#include "engine/core/playout.h"
#include "engine/games/chess/fen.h"
#include "engine/games/chess/moves.h"
#include "tests/engine/games/chess/board.h"

namespace scoresheet::chess {
namespace {

using test::Must;
using ::testing::ElementsAre;
using ::testing::IsEmpty;

Board Second(std::string_view fen, std::string_view profile, std::string_view clock = "null") {
  const std::string setup = fmt::format(R"({{"fen":"{}","clock":{}}})", fen, clock);
  return Board(Must(test::Table::Start(Rules(2), {setup, std::string(profile)})));
}

// `holder` has the custom modifier "x", and every piece has 2 HP.
std::string WithCustom(std::string_view holder, std::string_view definition) {
  return fmt::format(R"({{"presets":["piece-hp"],"custom":[{{"name":"x",{}}}],
    "per_instance":[{{"square":"{}","modifiers":["x"]}}]}})",
                     definition, holder);
}

std::vector<std::string> Sources(const Board& board, std::string_view square,
                                 std::string_view name) {
  std::vector<std::string> sources;
  for (const auto& attribute : Must(board.fold().game().Inspect(square, Viewer::Auditor()))) {
    if (attribute.name() != name) continue;
    for (const auto& one : attribute.sources())
      sources.push_back(one.source() + ": " + one.value());
  }
  return sources;
}

// Each as "path: fix". A fix must leave no problem behind.
std::vector<std::string> PathsAndFixes(std::string_view profile, int version = 2) {
  std::vector<std::string> lines;
  for (const auto& problem : Rules(version).Validate(*ProfileOf(profile), v1::Setup())) {
    lines.push_back(problem.paths(0) + ": " + problem.fix().description());
    if (!problem.has_fix()) continue;
    EXPECT_THAT(
        Rules(version).Validate(*Must(WholeProfile(Rules(), problem.fix().profile())), v1::Setup()),
        IsEmpty());
  }
  return lines;
}

constexpr char kPriest[] = R"("aura":{"radius":2,"affects":"ALLIES","hp_bonus":1})";

TEST(ChessAura, ReachesTwoKingsStepsAndNeverItsOwner) {
  const Board board = Second("7k/8/8/8/2P5/n3P3/8/K1B2R2 w", OnSquare("c1", kPriest));
  for (const char* inside : {"a1", "e3"}) EXPECT_EQ(board.At(inside).max_hp_milli(), 2000);
  for (const char* other : {"c1", "f1", "c4", "a3"})
    EXPECT_EQ(board.At(other).max_hp_milli(), 1000);
  EXPECT_EQ(board.At("c1").aura_radius(), 2);
  EXPECT_THAT(Sources(board, "e3", "max_hp"),
              ElementsAre("aura of the white bishop on c1: +1", "default: 1"));
}

TEST(ChessAura, AffectsEnemiesOrAll) {
  for (const std::string affects : {"ENEMIES", "ALL"}) {
    const Board board =
        Second("7k/8/8/8/8/n3P3/8/K1B5 w",
               OnSquare("c1", R"("aura":{"radius":2,"hp_bonus":1,"affects":")" + affects + "\"}"));
    EXPECT_EQ(board.At("a3").max_hp_milli(), 2000);
    EXPECT_EQ(board.At("e3").max_hp_milli(), affects == "ALL" ? 2000 : 1000);
  }
}

TEST(ChessAura, SavesAPieceWhichKeepsAThousandthWhenItLeaves) {
  Board board = Second("7k/8/2b5/3n4/8/8/8/K2R4 w", OnSquare("c6", kPriest));
  ASSERT_OK(board.Try("Rxd5"));
  EXPECT_EQ(board.At("d5").hp_milli(), 1000);
  ASSERT_EQ(board.Effects("relic_effect", "aura").size(), 1);
  EXPECT_EQ(board.Effects("relic_effect")[0].Text("modifier"), "hp_bonus");
  ASSERT_OK(board.Try("Nf4"));
  EXPECT_EQ(board.At("f4").hp_milli(), 1);
  ASSERT_OK(board.Play("Kb1 Nd5"));
  EXPECT_EQ(board.At("d5").hp_milli(), 1000);
}

TEST(ChessAura, ResistanceMultipliesAndEachSourceGetsItsShare) {
  Board board = Second("7k/8/2b5/3n4/8/8/8/K2R4 w", R"({"per_instance":[
    {"square":"d5","damage_resistance_permille":500},
    {"square":"c6","aura":{"radius":1,"affects":"ALLIES","damage_resistance_permille":200}}]})");
  ASSERT_OK(board.Try("Rxd5"));
  EXPECT_EQ(board.At("d5").hp_milli(), 600);
  EXPECT_EQ(board.Effects("relic_effect", "damage_resistance_permille").at(0).value, 500);
  EXPECT_EQ(board.Effects("relic_effect", "aura").at(0).value, 100);
}

TEST(ChessAura, AMoveGoesByTheAurasBeforeItAndCheckByThoseAfter) {
  constexpr char kLens[] = R"({"presets":["short-range"],"per_type":[
    {"color":"WHITE","piece":"KNIGHT","aura":{"radius":1,"affects":"ALL","range_bonus":4}}]})";
  Board own = Second("k7/8/8/8/8/8/1N6/R6K w", R"({"presets":["short-range"],"per_instance":[
    {"square":"b2","aura":{"radius":1,"affects":"ALL","range_bonus":1}}]})");
  ASSERT_OK(own.Try("Ra5"));
  EXPECT_EQ(own.Effects("relic_effect", "aura").size(), 1);
  EXPECT_TRUE(own.State().check());

  EXPECT_REFUSED(Second("r6k/8/3N4/8/8/8/8/K7 w", kLens).Try("Nb7"), ILLEGAL_EVENT, "in check");
  Board checked = Second("r6k/1N6/8/8/8/8/8/K7 w", kLens);
  EXPECT_TRUE(checked.State().check());
  EXPECT_OK(checked.Try("Nd6"));

  Board promoting = Second("r7/1P5k/8/8/8/8/8/K7 w", kLens);
  EXPECT_REFUSED(promoting.Try("b8=N"), ILLEGAL_EVENT, "auras leave the king in check");
  EXPECT_OK(promoting.Try("b8=Q"));
}

TEST(ChessLayers, CombineUniteTheirPresetsAndTheLaterPromotionWins) {
  Board board = Second("7k/P7/8/8/8/8/8/K7 w", R"({"layers":[
    {"name":"Low","presets":["piece-hp"],"per_instance":[{"square":"a7","hp_bonus":2,"promotion":"ROOK"}]},
    {"per_type":[{"color":"WHITE","piece":"PAWN","hp_bonus":1,"promotion":"KNIGHT"}]}],
    "per_instance":[{"square":"a7","hp_bonus":3}]})");
  EXPECT_EQ(board.At("a7").max_hp_milli(), 8000);
  EXPECT_THAT(
      Sources(board, "a7", "max_hp"),
      ElementsAre("square a7: +3", "white pawns in layer 2: +1", R"(square a7 in layer "Low": +2)",
                  R"(preset piece-hp in layer "Low": 2)"));
  ASSERT_OK(board.Try("a8"));
  EXPECT_EQ(board.At("a8").piece(), v1::PIECE_TYPE_KNIGHT);
}

TEST(ChessCustom, AVampireHealsHalfAPointAtMostOnceInFourTurns) {
  Board board = Second("3r3k/8/8/8/3Qppp1/8/8/K7 b", R"({
    "custom":[{"name":"vampire","on":"CAPTURE","target":"SELF","heal_milli":500,"cooldown_turns":4}],
    "per_type":[{"color":"WHITE","piece":"QUEEN","modifiers":["vampire"],"hp_bonus":1}],
    "presets":["first-blood"]})");
  ASSERT_OK(board.Play("Rxd4 Qxe4"));
  EXPECT_EQ(board.At("e4").hp_milli(), 1500);
  EXPECT_EQ(board.Effects("relic_effect", "vampire").at(0).value, 500);
  EXPECT_EQ(board.Effects("heal", "vampire").at(0).target, "d4");
  ASSERT_OK(board.Play("Rc8 Qxf4"));
  EXPECT_EQ(board.At("f4").hp_milli(), 1500);
  EXPECT_EQ(board.Effects("relic_blocked", "vampire").size(), 1);
  ASSERT_OK(board.Play("Rd8 Qxg4"));
  EXPECT_EQ(board.At("g4").hp_milli(), 2000);
}

TEST(ChessCustom, EachTriggerFiresOnItsOwnMove) {
  const auto fires = [](std::string_view holder, std::string_view on) {
    Board board = Second(
        "7k/8/2p5/3n4/8/8/4P3/K2R4 w",
        WithCustom(holder,
                   fmt::format(R"("on":"{}","target":"ADJACENT_ALLIES","heal_milli":1)", on)));
    std::string turns;
    for (const char* move : {"Rxd5", "Kh7", "Rxd5", "Kh8", "Rd2"}) {
      EXPECT_OK(board.Try(move));
      turns += board.Effects("relic_effect", "x").empty() ? '-' : 'x';
    }
    return turns;
  };
  EXPECT_EQ(fires("d1", "ATTACK"), "x----");
  EXPECT_EQ(fires("d1", "MOVE"), "----x");  // On d5 it has no ally beside it.
  EXPECT_EQ(fires("d5", "ATTACKED"), "x----");
  EXPECT_EQ(fires("d5", "CAPTURED"), "--x--");
}

TEST(ChessCustom, DamageIgnoresResistanceLeavesAThousandthAndSetsOffNothing) {
  Board board = Second(kRookAndKnight, R"({"presets":["piece-hp"],
    "custom":[{"name":"thorns","on":"ATTACKED","target":"OTHER","damage_milli":5000}],
    "per_instance":[{"square":"d5","modifiers":["thorns"]},
                    {"square":"d1","modifiers":["thorns"],"damage_resistance_permille":1000}]})");
  ASSERT_OK(board.Try("Rxd5"));
  EXPECT_EQ(board.At("d1").hp_milli(), 1);
  EXPECT_EQ(board.At("d5").hp_milli(), 1000);
  EXPECT_EQ(board.Effects("relic_effect", "thorns").at(0).value, 1999);
  EXPECT_EQ(board.Effects("damage", "thorns").at(0).target, "d1");
}

TEST(ChessCustom, TheMoversRunFirstInTheOrderDefined) {
  Board board = Second(kRookAndKnight, R"({"custom":[
      {"name":"a","on":"CAPTURED","target":"OTHER","damage_milli":1},
      {"name":"b","on":"CAPTURE","target":"SELF","damage_milli":1},
      {"name":"c","on":"MOVE","target":"SELF","damage_milli":1}],
    "per_instance":[{"square":"d5","modifiers":["a"]},{"square":"d1","modifiers":["c","b"]}]})");
  ASSERT_OK(board.Try("Rxd5"));
  std::string order;
  for (const Effect& effect : board.Effects("relic_effect")) order += effect.source;
  EXPECT_EQ(order, "bca");
}

TEST(ChessCustom, AGrantLastsItsTurnsAndOutlastsASwapThatKeepsItsDefinition) {
  const std::string profile =
      WithCustom("d1", R"("on":"MOVE","target":"SELF","grant":{"hp_bonus":3},"duration_turns":3)");
  Board board = Second(kRookAndKnight, profile);
  ASSERT_OK(board.Try("Rd2"));
  EXPECT_THAT(Sources(board, "d2", "max_hp"),
              ElementsAre("x, 3 more turns: +3", "preset piece-hp: 2"));
  ASSERT_OK(board.Swap(profile));
  ASSERT_OK(board.Play("Kh7 Kb1"));
  EXPECT_EQ(board.At("d2").max_hp_milli(), 5000);
  ASSERT_OK(board.Try("Kh8"));
  EXPECT_EQ(board.At("d2").max_hp_milli(), 2000);
  ASSERT_OK(board.Swap(Preset("piece-hp")));
  ASSERT_OK(board.Try("Rd1"));
  EXPECT_EQ(board.At("d1").max_hp_milli(), 2000);
}

TEST(ChessCustom, ASwapCannotChangeAGrantThatIsRunning) {
  Board board = Second(kRookAndKnight, WithCustom("a1", R"("on":"MOVE","target":"SELF",
      "grant":{"damage_resistance_permille":999},"duration_turns":9)"));
  ASSERT_OK(board.Try("Kb1"));
  ASSERT_OK(board.Swap(WithCustom("d1", R"("on":"MOVE","target":"SELF",
      "grant":{"damage_resistance_permille":1000},"duration_turns":9)")));
  ASSERT_OK(board.Try("Kh7"));
  EXPECT_EQ(board.At("b1").damage_per_attack_milli(), 1000);
}

TEST(ChessCustom, RepetitionComparesCooldownsAndGrants) {
  for (const char* timed :
       {R"("heal_milli":1,"cooldown_turns":50)", R"("grant":{"hp_bonus":0},"duration_turns":50)"}) {
    Board board =
        Second("", WithCustom("g1", std::string(R"("on":"MOVE","target":"SELF",)") + timed));
    ASSERT_OK(board.Play("Nf3 Nf6 Ng1 Ng8 Nf3 Nf6 Ng1 Ng8"));
    EXPECT_EQ(board.State().claimable_draw(), "") << timed;
  }
  Board board = Second("", WithCustom("g1", R"("on":"MOVE","target":"SELF","heal_milli":1)"));
  ASSERT_OK(board.Play("Nf3 Nf6 Ng1 Ng8 Nf3 Nf6 Ng1 Ng8"));
  EXPECT_EQ(board.State().claimable_draw(), "threefold repetition");
}

absl::Status MoveAt(Board& board, std::string_view move, int64_t at_ms) {
  scoresheet::v1::NewEvent event;
  event.set_seat(board.ToMove());
  *event.mutable_action() = JsonPayload(fmt::format(R"({{"move":"{}"}})", move));
  return board.Send(event, at_ms);
}

TEST(ChessClock, StartsWithWhitesFirstMoveAddsTheIncrementAndRunsOut) {
  Board board = Second("", "{}", R"({"initial_ms":60000,"increment_ms":2000})");
  EXPECT_THAT(board.fold().clock().timers(), IsEmpty());
  ASSERT_OK(MoveAt(board, "e4", 500'000));
  ASSERT_OK(MoveAt(board, "e5", 510'000));
  ASSERT_OK(MoveAt(board, "d4", 511'000));
  EXPECT_EQ(board.State().time_left().white_ms(), 61'000);
  EXPECT_EQ(board.State().time_left().black_ms(), 52'000);
  EXPECT_REFUSED(MoveAt(board, "d5", 563'000), ILLEGAL_EVENT, "timer came due");
  ASSERT_OK(board.Send(TimerRequest(board.fold().clock().timers().at(0)), 563'000));
  EXPECT_THAT(board.fold().outcome().value().winners, ElementsAre(0));
  EXPECT_EQ(board.State().ending(), "timeout");
}

TEST(ChessClock, RunningOutAgainstALoneKingIsADraw) {
  Board board = Second("7k/7q/8/8/8/8/8/K7 b", "{}", R"({"initial_ms":1000})");
  ASSERT_OK(board.Try("Qh6"));
  EXPECT_THAT(board.fold().clock().timers(), IsEmpty());
  ASSERT_OK(board.Try("Kb1"));
  ASSERT_OK(board.Send(TimerRequest(board.fold().clock().timers().at(0))));
  EXPECT_THAT(board.fold().outcome().value().winners, IsEmpty());
  EXPECT_EQ(board.State().ending(), "timeout against a lone king");
}

TEST(ChessVersion2Validation, NamesEachProblemAndItsFix) {
  const auto aura = [](std::string_view fields) {
    return OnSquare("c1", fmt::format(R"("aura":{{"affects":"ALL",{}}})", fields));
  };
  const auto shield = [](std::string_view holder, std::string_view target) {
    return WithCustom(holder, fmt::format(R"("on":"MOVE","target":"{}","duration_turns":1,
        "grant":{{"damage_resistance_permille":1000}})",
                                          target));
  };
  const std::pair<std::string, std::string> cases[] = {
      {aura(R"("radius":8,"hp_bonus":1)"), "per_instance[0].aura.radius: clamp it to 7"},
      {aura(R"("hp_bonus":1)"), "per_instance[0].aura.radius: clamp it to 1"},
      {aura(R"("radius":1)"), "per_instance[0].aura: remove it"},
      {aura(R"("radius":1,"damage_resistance_permille":1000)"),
       "per_instance[0].aura.damage_resistance_permille: clamp it to 999"},
      {R"({"layers":[{},{},{},{},{}]})", "layers[4]: drop it"},
      {R"({"layers":[{"layers":[{}]}]})", "layers[0].layers: drop it"},
      {R"({"layers":[{},)" + OnSquare("a1", R"("hp_bonus":11)") + "]}",
       "layers[1].per_instance[0].hp_bonus: clamp it to 10"},
      {OnSquare("a1", R"("modifiers":["ghost"])"), "per_instance[0].modifiers[0]: drop it"},
      {WithCustom("a1", R"("on":"MOVE","target":"SELF")"), "custom[0]: "},
      {WithCustom("a1", R"("on":"CAPTURED","target":"SELF","heal_milli":1)"), "custom[0].target: "},
      {WithCustom("a1", R"("on":"MOVE","target":"SELF","heal_milli":-1)"),
       "custom[0].heal_milli: clamp it to 1"},
      {R"({"custom":[{"name":"rook","on":"MOVE","target":"SELF","heal_milli":1}]})",
       "custom[0].name: "},
      {shield("e1", "SELF"), "per_instance[0].modifiers[0]: drop it"},
      {shield("a1", "ADJACENT_ALLIES"),
       "custom[0].grant.damage_resistance_permille: clamp it to 999"}};
  for (const auto& [profile, problem] : cases)
    EXPECT_THAT(PathsAndFixes(profile), ElementsAre(problem));
  EXPECT_THAT(PathsAndFixes(shield("a1", "SELF")), IsEmpty());
  EXPECT_THAT(PathsAndFixes(OnSquare("c1", kPriest), 1),
              ElementsAre("per_instance[0].aura: drop it"));
}

TEST(ChessVersion2Validation, AllowsSixteenCustomModifiersWithThoseOfTheLayers) {
  const auto defined = [](int first, int end) {
    std::vector<std::string> list;
    for (int i = first; i < end; ++i) {
      list.push_back(
          fmt::format(R"({{"name":"m{}","on":"MOVE","target":"SELF","heal_milli":1}})", i));
    }
    return fmt::format(R"("custom":[{}])", fmt::join(list, ","));
  };
  const auto stacked = [&](int count) {
    return fmt::format(R"({{"layers":[{{{}}}],{}}})", defined(0, 9), defined(8, count));
  };
  EXPECT_THAT(PathsAndFixes(stacked(16)), IsEmpty());
  EXPECT_THAT(PathsAndFixes(stacked(17)), ElementsAre("custom: "));
}

TEST(ChessVersions, AMatchThatNamesNoneGetsTheOldestThatWillDo) {
  Registry registry;
  Register(registry);
  const auto version = [&](std::string_view setup, std::string_view profile) {
    scoresheet::v1::MatchSpec spec;
    spec.set_game("chess");
    *spec.mutable_setup() = JsonPayload(setup);
    *spec.mutable_profile() = JsonPayload(profile);
    return Must(DefaultRuleset(registry, spec))->info().version;
  };
  EXPECT_EQ(version(R"({"chess960":true})", kEverything), "1");
  EXPECT_EQ(version(R"({"clock":{"initial_ms":1}})", "{}"), "2");
  EXPECT_EQ(version("{}", OnSquare("c1", kPriest)), "2");
  EXPECT_EQ(version("{}", R"({"layers":[{}]})"), "2");
  EXPECT_REFUSED(
      test::Table::Start(Rules(1), test::Table::Options{R"({"clock":{"initial_ms":1}})"}),
      INVALID_REQUEST, "needs version 2");
}

TEST(ChessVersions, PlayAlikeWhereNothingNewIsUsed) {
  for (const char* profile : {"{}", kEverything}) {
    Board first("", profile);
    Board second = Second("", profile);
    Playout playout(first.fold(), {}, Playout::Style::kRandom);
    while (!first.fold().finished() && first.fold().turn() < 200) {
      const auto event = playout.Next(first.fold()).value();
      ASSERT_OK(first.Send(event));
      ASSERT_OK(second.Send(event));
      const auto seen = [](const Board& board) {
        ByteWriter out;
        board.fold().game().Save(out);
        out(CanonicalBytes(board.State()), Must(board.fold().LegalActions(board.ToMove())).size());
        for (const Effect& effect : board.Effects()) out(effect.ToString());
        return out.Take();
      };
      ASSERT_EQ(seen(first), seen(second));
    }
  }
}

// Valid, with two layers, and with auras and custom modifiers of every kind in time.
std::string RandomProfile(Random& random) {
  const auto pick = [&](std::vector<std::string> choices) {
    return choices[random.Below("pick", choices.size())];
  };
  const auto value = [&] {
    return pick({R"("hp_bonus":2)", R"("hp_bonus":-1)", R"("damage_resistance_permille":333)",
                 R"("directions":["BACKWARD","LEFT"])"});
  };
  const auto part = [&](const std::string& name) {
    std::string json = R"("presets":[)" + pick({R"("piece-hp")", R"("short-range")"});
    json += R"(],"custom":[{"name":")" + name + R"(","cooldown_turns":)" + pick({"0", "3"});
    json += R"(,"on":")" + pick({"MOVE", "MOVE", "ATTACK", "ATTACKED", "CAPTURE", "CAPTURED"});
    json += R"(","target":")" + pick({"SELF", "OTHER", "ADJACENT_ALLIES", "ADJACENT_ENEMIES"});
    json += "\"," + pick({R"("heal_milli":400)", R"("damage_milli":700)",
                          R"("duration_turns":4,"grant":{)" + value() + "}"});
    json += R"(}],"per_type":[)";
    for (const std::string color : {"WHITE", "BLACK"}) {
      json += fmt::format(R"({{"color":"{}","modifiers":["{}"],"piece":")", color, name);
      json += pick({"PAWN", "KNIGHT", "BISHOP", "ROOK", "QUEEN", "KING"});
      json += R"(","aura":{"radius":)" + pick({"1", "2", "7"});
      json += R"(,"affects":")" + pick({"ALLIES", "ENEMIES", "ALL"});
      json += "\"," + pick({value(), R"("range_bonus":2)"}) + (color == "WHITE" ? "}}," : "}}]");
    }
    return json;
  };
  std::string json = R"({"layers":[{)" + part("low");
  json += "},{" + part("high");
  return json + "}]," + part("own") + "}";
}

TEST(ChessVersion2, ListsJustTheMovesThatLeaveNoCheckAndReadsThemBackFromSan) {
  Random random(Sha256({"version 2 moves"}));
  for (int game = 0; game < 6; ++game) {
    const auto modifiers = Modifiers::From(As<v1::Profile>(*ProfileOf(RandomProfile(random))));
    Position position =
        Must(ParseFen("r3k2r/1P2q1P1/2n5/3pb3/3B4/5N2/1p2Q1p1/R3K2R w KQkq -", false));
    position.SetModifiers(*modifiers);
    for (int turn = 0; turn < 20 && HasLegalMove(position); ++turn) {
      const std::vector<Move> moves = LegalMoves(position);
      for (const Square from : Squares(position.pieces(position.to_move()))) {
        for (const Square to : Squares(Reach(position, from))) {
          const Move move(from, to, PromotionChoices(position, from, to).back());
          Position next = position;
          next.Play(move);
          ASSERT_NE(std::ranges::count(moves, move) > 0, next.InCheck(position.to_move()));
        }
      }
      const Move move = moves[random.Below("move", moves.size())];
      ASSERT_EQ(Must(ResolveMove(position, ToSan(position, move))), move);
      position.Play(move);
    }
  }
}

TEST(ChessVersion2, ConformsWithRandomProfilesSwapsAndAClock) {
  Random random(Sha256({"version 2 profiles"}));
  for (const char* clock : {"null", R"({"initial_ms":1000,"increment_ms":10})"}) {
    ConformanceOptions options{.matches = 3, .max_turns = 20};
    options.setup = fmt::format(
        R"({{"fen":"r3k3/1P2p3/2n2b2/3q4/3Q4/2B2N2/4P1p1/4K2R w Kq -","clock":{}}})", clock);
    options.profile = RandomProfile(random);
    options.swaps = {RandomProfile(random), RandomProfile(random), "{}"};
    EXPECT_OK(CheckConformance(Rules(2), options)) << options.profile;
  }
}

TEST(ChessBot, TakesThePieceThatNoAuraProtects) {
  Board board = Second("2b4k/3n4/8/8/n2R4/8/8/7K w",
                       OnSquare("c8", R"("aura":{"radius":1,"affects":"ALLIES","hp_bonus":9})"));
  ASSERT_OK(board.Send(Playout(board.fold(), {}).Next(board.fold()).value()));
  EXPECT_EQ(board.State().last_move(), "d4a4");
}

}  // namespace
}  // namespace scoresheet::chess
