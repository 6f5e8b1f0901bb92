#include "app/commands.h"
namespace tideline::app {
int openCommand(const Request&) {
    return 0;
}
} // namespace tideline::app
