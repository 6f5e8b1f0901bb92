#include "core/source/io/parquet.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/source/io/compression.h"

#include <array>
#include <cerrno>
#include <csignal>
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

namespace tideline {
namespace {

// CSV and not JSON, because DuckDB's JSON turns decimals into floating point. The file comes in as standard input,
// so its name never meets SQL quoting or globbing. Extensions stay off, so that nothing is downloaded.
constexpr const char* query = R"(SET autoinstall_known_extensions = false;
COPY (SELECT CASE WHEN typeof(COLUMNS(*)) = 'VARIANT' AND regexp_matches(COLUMNS(*)::JSON::VARCHAR, '^[[{]')
                  THEN COLUMNS(*)::JSON::VARCHAR
    WHEN regexp_matches(typeof(COLUMNS(*)), '^(STRUCT|MAP)|\]$') THEN to_json(COLUMNS(*))::VARCHAR
    WHEN typeof(COLUMNS(*)) = 'BLOB' THEN coalesce(TRY(decode(COLUMNS(*)::VARCHAR::BLOB)), COLUMNS(*)::VARCHAR)
    ELSE COLUMNS(*)::VARCHAR END AS '\0'
      FROM read_parquet('/dev/stdin')) TO '/dev/stdout' (FORMAT csv, HEADER);
COPY (SELECT column_type[1] || column_name FROM (DESCRIBE FROM read_parquet('/dev/stdin'))
    WHERE column_type IN ('BLOB', 'VARIANT')
    UNION ALL SELECT 'n' || name FROM parquet_schema('/dev/stdin') WHERE logical_type LIKE '%NanoSeconds%')
TO '/dev/fd/3' (FORMAT csv, HEADER false, QUOTE '', USE_TMP_FILE false))";

/// Ends the child if reading is abandoned.
class DuckDb {
public:
    DuckDb(const std::array<int, 4>& standardStreams, const std::string& name) {
        std::vector<std::string> words{"duckdb", "-init", "/dev/null", "-batch", "-bail", "-c", query};
        std::vector<char*> arguments;
        arguments.reserve(words.size() + 1);
        for (std::string& word : words)
            arguments.push_back(word.data());
        arguments.push_back(nullptr);

        std::string utc = "TZ=UTC";
        std::vector<char*> environment{utc.data()};
        for (char** variable = environ; *variable; ++variable) {
            if (!std::string_view(*variable).starts_with("TZ="))
                environment.push_back(*variable);
        }
        environment.push_back(nullptr);

        posix_spawn_file_actions_t actions;
        posix_spawn_file_actions_init(&actions);
        for (std::size_t stream = 0; stream < standardStreams.size(); ++stream)
            posix_spawn_file_actions_adddup2(&actions, standardStreams[stream], static_cast<int>(stream));
        const int failure = posix_spawnp(&process_, "duckdb", &actions, nullptr, arguments.data(), environment.data());
        posix_spawn_file_actions_destroy(&actions);
        if (failure != 0) {
            throw Error(inQuotes(name) + " is Parquet, which needs the duckdb program on PATH; install duckdb-cli "
                                         "from conda-forge, or DuckDB from duckdb.org");
        }
    }
    DuckDb(const DuckDb&) = delete;
    DuckDb& operator=(const DuckDb&) = delete;
    ~DuckDb() {
        if (!ended_) {
            ::kill(process_, SIGKILL);
            succeeded();
        }
    }

    bool succeeded() {
        int status = 0;
        while (::waitpid(process_, &status, 0) < 0 && errno == EINTR) {
        }
        ended_ = true;
        return WIFEXITED(status) && WEXITSTATUS(status) == 0;
    }

private:
    pid_t process_ = 0;
    bool ended_ = false;
};

} // namespace

bool isParquet(std::string_view bytes) {
    return bytes.starts_with("PAR1") && bytes.size() > 4 && !absl::ascii_isalnum(bytes[4]) && bytes[4] != ',';
}

Bytes parquetAsCsv(std::string_view parquet, const std::string& name, ParquetTypes& types, const Progress& progress) {
    if (!parquet.ends_with("PAR1"))
        throw Error(inQuotes(name) + " is a truncated Parquet file; fetch it again");
    File copy = File::temporary();
    copy.write(parquet);
    File complaints = File::temporary();
    File unusual = File::temporary();
    std::array<int, 2> ends{};
    if (::pipe2(ends.data(), O_CLOEXEC) != 0)
        throwFileError("start duckdb for", name);
    File output(ends[0], name);
    File childOutput(ends[1], name);

    DuckDb child({copy.descriptor(), childOutput.descriptor(), complaints.descriptor(), unusual.descriptor()}, name);
    childOutput.close();
    SpillBuffer csv(name);
    for (std::string buffer; output.read(buffer);) {
        progress.report("Receiving", 0, 0);
        csv.append(buffer);
        refuseUnpackingTooFar(name, parquet.size(), csv.size());
    }
    if (!child.succeeded()) {
        std::string message;
        ::lseek(complaints.descriptor(), 0, SEEK_SET);
        complaints.read(message);
        throw Error("duckdb cannot read " + inQuotes(name) + ": " + printable(trimmed(message), 200));
    }
    for (const std::string& line : splitTrimmed(unusual.readAll(), '\n')) {
        if (line.starts_with('V'))
            types.variants.push_back(line.substr(1));
        else if (!line.empty())
            (line.front() == 'B' ? types.binary : types.nanoseconds).push_back(line.substr(1));
    }
    return csv.finish();
}

} // namespace tideline
