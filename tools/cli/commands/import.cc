#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <map>

#include "tools/cli/client_command.h"
#include "tools/cli/commands/commands.h"
#include "tools/cli/commands/import_report.h"
#include "tools/cli/commands/prose.h"
#include "tools/cli/patience.h"
#include "tools/client/importer.h"
#include "tools/client/offline/refusal.h"
#include "tools/formats/encoding.h"
#include "tools/formats/pgn_id.h"
#include "tools/formats/readers.h"

namespace scoresheet::cli {
namespace {

// A file being read. It stays open until its last match has its result.
struct InputFile {
  std::string name;
  std::unique_ptr<MatchSource> source;
};

std::string NameOf(const std::string& path) { return path == "-" ? "standard input" : path; }

absl::StatusOr<std::shared_ptr<InputFile>> OpenMember(
    const std::string& path, const std::shared_ptr<formats::FileReader>& reader,
    const std::string& encoding) {
  const std::string name = NameOf(path) + (reader->member().empty() ? "" : ": " + reader->member());
  auto text = formats::TextInput::OpenMember(reader, encoding);
  RETURN_IF_ERROR(Within(name, text.status()));
  auto source = formats::NewReader(*std::move(text));
  RETURN_IF_ERROR(Within(name, source.status()));
  return std::make_shared<InputFile>(InputFile{name, *std::move(source)});
}

// A path, opened at its first member.
struct Input {
  std::string path;
  std::shared_ptr<formats::FileReader> reader;  // Null if the path cannot be read.
  absl::StatusOr<std::shared_ptr<InputFile>> member;
};

Input OpenInput(const std::string& path, const std::string& encoding) {
  // A file that is missing is no finding, as one with the wrong content is.
  if (path != "-" && access(path.c_str(), R_OK) != 0) return {path, {}, CouldNot("read", path)};
  if (std::error_code ignored; std::filesystem::is_directory(path, ignored)) {
    return {path, {}, CouldNotRun(fmt::format("{} is a folder; name the files in it", path))};
  }
  const auto reader = formats::FileReader::Open(path);
  if (!reader.ok()) return {path, {}, Within(NameOf(path), reader.status())};
  return {path, *reader, OpenMember(path, *reader, encoding)};
}

// 0 for a pipe, whose length nobody knows.
uint64_t FileBytes(const std::string& path) {
  std::error_code error;
  const uintmax_t bytes = std::filesystem::file_size(path, error);
  return error ? 0 : bytes;
}

// This thread reads the files. All printing is done by the importer's, which keeps it in order.
class ImportCommand final : public ClientCommand {
 public:
  void DeclareOptions(Arguments& arguments) override {
    arguments.Paths("FILE", paths_, "PGN files or match files; - is standard input");
    arguments.Text("--encoding NAME", encoding_,
                   "That of files with no byte order mark, such as windows-1252");
    arguments.Text("--id-tag NAMES", id_tags_,
                   "The PGN tags that identify a game, so that a later file extends it");
    arguments.Text("--challenge ID", challenge_, "Upload them as runs of this challenge");
    arguments.Switch("--quiet", quiet_, "Print only refusals and the summary");
    patience_.Declare(arguments);
  }

  absl::StatusOr<Exit> Run() override {
    if (const absl::Status known = formats::CheckEncoding(encoding_); !known.ok()) {
      return CouldNotRun(MessageOf(Within("--encoding", known)));
    }
    const Input first = OpenInput(paths_.front(), encoding_);
    const bool archive = first.reader != nullptr && !first.reader->member().empty();
    if (paths_.size() == 1 && !archive) RETURN_IF_ERROR(first.member.status());
    RETURN_IF_ERROR(Connect(StoreUse::kCreate));
    for (const std::string& path : paths_) total_bytes_ += FileBytes(path);
    report_.emplace(json(), quiet_);

    Importer importer(ImportOpener(), patience_.Get(), [this] { CatchUp(); });
    bool going = SendInput(first, importer);
    for (size_t i = 1; going && i < paths_.size(); ++i) {
      going = SendInput(OpenInput(paths_[i], encoding_), importer);
    }
    absl::Status finished = importer.Finish();
    if (finished.ok() || report_->matches() > 0) PrintSummary();
    if (finished.ok()) return report_->exit();
    if (report_->matches() > 0) {
      Remark("The import was cut short. Run it again to store the rest: nothing is stored twice.");
    }
    return finished;
  }

 private:
  // These return false once the call has failed.
  bool SendInput(const Input& input, Importer& importer) {
    bytes_before_ = sent_bytes_;
    if (!SendFile(input.member, importer)) return false;
    while (input.reader != nullptr) {
      const absl::StatusOr<bool> more = input.reader->NextMember();
      if (!more.ok()) return Fail(Within(NameOf(input.path), more.status()), importer);
      if (!*more) break;
      if (!SendFile(OpenMember(input.path, input.reader, encoding_), importer)) return false;
    }
    return true;
  }

  bool SendFile(const absl::StatusOr<std::shared_ptr<InputFile>>& opened, Importer& importer) {
    if (!opened.ok()) return Fail(opened.status(), importer);
    const std::shared_ptr<InputFile>& file = *opened;
    for (bool empty = true;; empty = false) {
      auto next = file->source->Next();
      sent_bytes_ = bytes_before_ + file->source->bytes_read();
      if (!next.ok()) return Fail(Within(file->name, next.status()), importer);
      if (!*next && empty)
        return Fail(Invalid("{}: there is no match in it", file->name), importer);
      if (!*next) return importer.Then([file] {});  // Bounds the number of open files.
      if (!Send(file, std::make_shared<ReadMatch>(**std::move(next)), importer)) return false;
    }
  }

  bool Send(const std::shared_ptr<InputFile>& file, const std::shared_ptr<ReadMatch>& read,
            Importer& importer) {
    if (read->match->challenge().empty()) read->match->set_challenge(challenge_);
    if (!challenge_.empty() && read->match->challenge() != challenge_) {
      read->status.Update(Invalid("line {}: challenge: the file says {}, not {}", read->line,
                                  Quote(read->match->challenge()), Quote(challenge_)));
    }
    if (read->status.ok() && !id_tags_.empty() && read->match->spec().from_pgn()) {
      read->status = Within(fmt::format("line {}", read->line),
                            formats::IdentifyByTags(id_tags_, *read->match));
    }
    if (!read->status.ok()) {
      return importer.Then(
          [this, refusal = Within(file->name, read->status)] { report_->Refused(refusal); });
    }
    return importer.Add(read->match,
                        [this, file, read, bytes = sent_bytes_](const v1::ImportResult& result) {
                          answered_bytes_ = bytes;
                          Settle(*file, *read, result);
                        });
  }

  bool Fail(const absl::Status& failure, Importer& importer) {
    return importer.Then([this, failure] { report_->Failed(failure); });
  }

  void Settle(const InputFile& file, const ReadMatch& read, const v1::ImportResult& result) {
    if (result.has_error()) {
      return report_->Refused(Within(file.name, PlaceRefusal(*file.source, read, result.error())));
    }
    const v1::MatchSpec& spec = read.match->spec();
    // The players give the number of seats only when there are several: one may be the first of
    // two.
    const uint32_t seats =
        spec.seats() == 0 && spec.players_size() > 1 ? spec.players_size() : spec.seats();
    report_->Stored(result, spec, seats);
    for (const std::string& note : read.notes) ++notes_[note];
    if (spec.match().empty() && !result.has_outcome() && !result.duplicate()) {
      ++open_without_id_;
      open_in_pgn_ |= spec.from_pgn();
    }

    const Seats& claimed = read.match->result().winners();
    const Seats& found = result.outcome().winners();
    if (read.match->has_result() && result.has_outcome() &&
        !std::is_permutation(claimed.begin(), claimed.end(), found.begin(), found.end())) {
      report_->Flush();
      Remark(R"(warning: {}: line {}: the file says "{}", but the rules say "{}", which is stored)",
             file.name, read.line, WinnersText(claimed, seats),
             OutcomeText(result.outcome(), seats));
    }
  }

  void CatchUp() {
    report_->Flush();
    ShowProgress(Count(report_->matches(), "match", "matches"),
                 total_bytes_ == 0 ? -1 : 1.0 * answered_bytes_ / total_bytes_);
  }

  void PrintSummary() const {
    report_->PrintSummary();
    for (const auto& [note, matches] : notes_) {
      Remark("note: left out or changed in {}: {}", Count(matches, "match", "matches"), note);
    }
    if (open_without_id_ > 0) {
      Remark("note: {} open and had no id. {}; without it, that is a new match.",
             Count(open_without_id_, "match is still", "matches are still"),
             open_in_pgn_
                 ? "For games that a later file extends, always import with --id-tag, such "
                   "as --id-tag GameURL"
                 : "To extend one, give its id as \"match\" in the longer file");
    }
  }

  std::vector<std::string> paths_;
  std::string encoding_ = "UTF-8";
  std::string id_tags_;
  std::string challenge_;
  bool quiet_ = false;
  PatienceOption patience_;
  uint64_t total_bytes_ = 0;
  uint64_t bytes_before_ = 0;  // Of the paths before the present one.
  uint64_t sent_bytes_ = 0;

  // The importer's thread has these until it finishes.
  std::optional<ImportReport> report_;
  std::map<std::string, uint64_t> notes_;
  uint64_t open_without_id_ = 0;
  bool open_in_pgn_ = false;
  uint64_t answered_bytes_ = 0;
};

}  // namespace

void AddImport(CommandLine& commands) {
  commands.Add("import", "Store the matches of PGN files or match files",
               "import games.pgn --data store", std::make_unique<ImportCommand>());
}

}  // namespace scoresheet::cli
