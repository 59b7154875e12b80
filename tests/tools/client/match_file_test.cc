#include "tools/client/offline/match_file.h"

#include <ctime>
#include <fstream>

#include "tests/tools/client/tally.h"

namespace scoresheet {
namespace {

class Offline : public test::TallyTest {
 protected:
  v1::ImportResult Import() { return test::Must(ImportFile(client_, path_)).at(0); }

  test::ScratchDir folder_;
  const std::string path_ = folder_.path() / "run.jsonl";
};

TEST_F(Offline, AFileOutlivesACrashAndAClockSetBackAndIsImportedAsItGrows) {
  {
    v1::MatchSpec spec = Spec("");
    spec.set_raw_seed(std::string(32, '\xfe'));
    spec.mutable_setup()->set_json("{\n}");
    spec.add_players("ann\n\"x\"");
    MatchFile file = test::Must(MatchFile::Create(path_, spec));
    v1::NewEvent early = Add(0, 1);
    early.mutable_at()->set_seconds(std::time(nullptr) + 600);
    ASSERT_OK(file.Append(early));
    EXPECT_FALSE(MatchFile::Reopen(path_).ok());
  }
  using std::filesystem::perms;
  EXPECT_EQ(std::filesystem::status(path_).permissions(), perms::owner_read | perms::owner_write);
  const std::string id = Import().match();
  std::ofstream(path_, std::ios::app) << R"({"seat":1,"action":{"add":1000000000000)";

  MatchFile file = test::Must(MatchFile::Reopen(path_));
  EXPECT_EQ(file.events(), 1U);
  ASSERT_OK(file.Append(Add(1, 2)));
  EXPECT_EQ(Import().turns(), 2U);
  EXPECT_TRUE(Import().duplicate());
  EXPECT_THAT(Logged(id), testing::ElementsAre(1, 2));
  ASSERT_OK(file.Append(Resign(0)));
  EXPECT_THAT(Import().outcome().winners(), testing::ElementsAre(1));
}

TEST_F(Offline, TheClockStartsWhenTheFileIsMadeAndNoEventIsStampedEarlier) {
  google::protobuf::Timestamp start;
  start.set_seconds(4'102'444'800);
  ASSERT_OK(MatchFile::Create(path_, Spec("m"), start));
  ASSERT_OK(test::Must(MatchFile::Reopen(path_)).Append(Add(0, 1)));
  EXPECT_THAT(test::ReadFile(path_),
              testing::MatchesRegex(R"((.*"at":"2100-01-01T00:00:00Z".*){2})"));
}

TEST_F(Offline, MistakesAreNamedAndNothingIsOverwritten) {
  MatchFile file = test::Must(MatchFile::Create(path_, Spec("m")));
  EXPECT_TRUE(absl::IsAlreadyExists(MatchFile::Create(path_, Spec("m")).status()));
  EXPECT_REFUSED(file.Append(Act(0, "{")), INVALID_REQUEST, "action");
  EXPECT_REFUSED(file.Append(Act(0, v1::Answer())), INVALID_REQUEST, "JSON form");
  ASSERT_OK(file.Append(Add(0, -1)));
  EXPECT_REFUSED(FromError(Import().error()), ILLEGAL_EVENT, "run.jsonl: line 2: only upwards");

  const std::string other = folder_.path() / "notes.txt";
  std::ofstream(other) << "one\ntwo";
  EXPECT_REFUSED(MatchFile::Reopen(other), INVALID_REQUEST, "line 1");
  EXPECT_EQ(test::ReadFile(other), "one\ntwo");
}

}  // namespace
}  // namespace scoresheet
