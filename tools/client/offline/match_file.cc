#include "tools/client/offline/match_file.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <fstream>
#include <nlohmann/json.hpp>

#include "absl/strings/escaping.h"
#include "engine/core/json.h"
#include "engine/core/status.h"
#include "google/protobuf/util/time_util.h"
#include "tools/client/importer.h"
#include "tools/client/offline/refusal.h"
#include "tools/formats/match_file_lines.h"
#include "tools/formats/match_source.h"

namespace scoresheet {
namespace {

using google::protobuf::Timestamp;
using google::protobuf::util::TimeUtil;

absl::Status FileFailure(std::string_view verb, const std::string& path) {
  return absl::ErrnoToStatus(errno, fmt::format("cannot {} {}", verb, Quote(path)));
}

// A match file has a game's message itself where the API has a Payload.
absl::Status Inline(const v1::Payload& payload, const char* name, nlohmann::json& object) {
  if (payload.has_proto()) return Invalid("{}: a match file takes the JSON form", name);
  auto json = ParseJson(payload.has_json() ? payload.json() : "{}");
  RETURN_IF_ERROR(Within(name, json.status()));
  object[name] = *std::move(json);
  return absl::OkStatus();
}

// Both kinds of line are read back, so that a mistake is reported now and not at the import.
absl::StatusOr<std::string> OpeningLineOf(const v1::MatchSpec& spec, const Timestamp& at) {
  ASSIGN_OR_RETURN(nlohmann::json line, ParseJson(ToShortJson(spec)));
  line["at"] = TimeUtil::ToString(at);
  if (spec.has_setup()) RETURN_IF_ERROR(Inline(spec.setup(), "setup", line));
  if (spec.has_profile()) RETURN_IF_ERROR(Inline(spec.profile(), "profile", line));
  if (spec.has_raw_seed()) line["raw_seed"] = absl::BytesToHexString(spec.raw_seed());
  RETURN_IF_ERROR(formats::ReadOpeningLine(line).status());
  return line.dump();
}

absl::StatusOr<std::string> EventLineOf(const v1::NewEvent& event) {
  ASSIGN_OR_RETURN(nlohmann::json line, ParseJson(ToShortJson(event)));
  if (event.has_action()) RETURN_IF_ERROR(Inline(event.action(), "action", line));
  if (event.has_propose()) {
    RETURN_IF_ERROR(Inline(event.propose().profile(), "profile", line["propose"]));
  }
  RETURN_IF_ERROR(formats::ReadEventLine(line).status());
  return line.dump();
}

absl::Status ReadBack(std::string_view text, bool first, Timestamp& last_at) {
  ASSIGN_OR_RETURN(nlohmann::json line, ParseJson(text));
  if (first) {
    ASSIGN_OR_RETURN(const v1::ImportedMatch match, formats::ReadOpeningLine(std::move(line)));
    last_at = match.at();
    return absl::OkStatus();
  }
  ASSIGN_OR_RETURN(const v1::NewEvent event, formats::ReadEventLine(std::move(line)));
  if (event.has_at()) last_at = event.at();
  return absl::OkStatus();
}

// Or a power cut could lose the file's name.
absl::Status SyncFolderOf(const std::string& path) {
  const std::filesystem::path folder = std::filesystem::path(path).parent_path() / ".";
  const int descriptor = open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (descriptor < 0) return FileFailure("open", folder);
  absl::Status status = fsync(descriptor) == 0 ? absl::OkStatus() : FileFailure("sync", folder);
  close(descriptor);
  return status;
}

v1::ImportResult RefusalAt(const std::string& place, const absl::Status& failure) {
  v1::ImportResult result;
  *result.mutable_error() = ToError(Within(place, failure));
  return result;
}

}  // namespace

absl::StatusOr<MatchFile> MatchFile::Open(const std::string& path, int flags) {
  MatchFile file;
  file.path_ = path;
  const int descriptor = open(path.c_str(), flags | O_RDWR | O_CLOEXEC, S_IRUSR | S_IWUSR);
  if (descriptor >= 0) file.file_.reset(fdopen(descriptor, "r+"));
  if (!file.file_) return FileFailure("open", path);
  if (flock(fileno(file.file_.get()), LOCK_EX | LOCK_NB) != 0) {
    return FileFailure("be the only writer of", path);
  }
  return file;
}

absl::StatusOr<MatchFile> MatchFile::Create(const std::string& path, v1::MatchSpec spec,
                                            std::optional<Timestamp> at) {
  if (!at) at = TimeUtil::GetCurrentTime();
  if (spec.match().empty()) spec.set_match(NewMatchId());  // Or a longer file is another match.
  ASSIGN_OR_RETURN(std::string line, OpeningLineOf(spec, *at));
  ASSIGN_OR_RETURN(MatchFile file, Open(path, O_CREAT | O_EXCL));
  RETURN_IF_ERROR(file.WriteLine(std::move(line)));
  RETURN_IF_ERROR(SyncFolderOf(path));
  file.last_at_ = *at;
  return file;
}

absl::StatusOr<MatchFile> MatchFile::Reopen(const std::string& path) {
  ASSIGN_OR_RETURN(MatchFile file, Open(path, /*flags=*/0));
  std::ifstream in(path, std::ios::binary);
  for (std::string line; std::getline(in, line) && !in.eof(); ++file.lines_) {
    const std::string place = fmt::format("{}: line {}", path, file.lines_ + 1);
    RETURN_IF_ERROR(Within(place, ReadBack(line, file.lines_ == 0, file.last_at_)));
    file.bytes_ += std::ssize(line) + 1;
  }
  if (!in.eof()) return FileFailure("read", path);
  if (file.lines_ == 0) return Invalid("{}: it has no opening line", path);
  if (ftruncate(fileno(file.file_.get()), file.bytes_) != 0) return FileFailure("write", path);
  return file;
}

absl::Status MatchFile::Append(v1::NewEvent event) {
  event.clear_number();
  if (!event.has_at()) *event.mutable_at() = std::max(last_at_, TimeUtil::GetCurrentTime());
  // With no sender, a last AGREED could be read as the referee's draw.
  if (event.end().reason() == v1::END_REASON_AGREED && event.sender() == v1::SENDER_UNSPECIFIED) {
    event.set_sender(v1::SENDER_SEAT);
  }
  ASSIGN_OR_RETURN(std::string line, EventLineOf(event));
  // Only rules with a clock mind an event that is earlier than the start.
  if (events() > 0 && event.at() < last_at_) {
    return Invalid("at: it is earlier than the event before");
  }
  RETURN_IF_ERROR(WriteLine(std::move(line)));
  last_at_ = event.at();
  return absl::OkStatus();
}

absl::Status MatchFile::WriteLine(std::string line) {
  line += '\n';
  const int descriptor = fileno(file_.get());
  errno = ENOSPC;  // What a short write means.
  if (pwrite(descriptor, line.data(), line.size(), bytes_) != std::ssize(line) ||
      fdatasync(descriptor) != 0) {
    const absl::Status failure = FileFailure("write", path_);
    return ftruncate(descriptor, bytes_) == 0 ? failure : FileFailure("mend", path_);
  }
  bytes_ += std::ssize(line);
  ++lines_;
  return absl::OkStatus();
}

absl::StatusOr<std::vector<v1::ImportResult>> ImportFile(const Client& client,
                                                         const std::string& path,
                                                         const RetryOptions& retry,
                                                         const std::string& encoding) {
  auto opened = OpenMatchSource(path, encoding);
  RETURN_IF_ERROR(Within(path, opened.status()));
  MatchSource& source = **opened;
  std::vector<v1::ImportResult> results;
  Importer importer(client, retry);
  for (bool going = true; going;) {
    ASSIGN_OR_RETURN(std::optional<ReadMatch> next, source.Next());
    if (!next) break;
    const auto read = std::make_shared<ReadMatch>(*std::move(next));
    const auto keep = [&, read](const v1::ImportResult& result) {
      if (!result.has_error()) return results.push_back(result);
      results.push_back(RefusalAt(path, PlaceRefusal(source, *read, result.error())));
    };
    going = read->status.ok()
                ? importer.Add(read->match, keep)
                : importer.Then([&, read] { results.push_back(RefusalAt(path, read->status)); });
  }
  RETURN_IF_ERROR(importer.Finish());
  return results;
}

}  // namespace scoresheet
