#include "core/shard/stages.h"

#include "core/base/error.h"
#include "core/base/text.h"

#include <nlohmann/json.hpp>

#include <istream>
#include <map>
#include <ostream>

namespace tideline::stages {

int run(std::string_view stage, std::istream& input, std::ostream& output) {
    using Stage = void (*)(const Json&, std::istream&, std::ostream&);
    const std::map<std::string_view, Stage> all{
        {"plan", plan}, {"read", read}, {"climb", climb}, {"replay", replay}, {"slice", slice}};
    if (!all.contains(stage))
        throw Error("there is no stage " + inQuotes(stage) + "; this program is started by tideline run --spark");
    std::string job;
    std::getline(input, job);
    try {
        all.at(stage)(Json::parse(job), input, output);
    } catch (const Error& error) {
        output << "\n!" << error.what() << '\n';
        return 2;
    }
    return 0;
}

} // namespace tideline::stages
