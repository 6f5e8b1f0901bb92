#pragma once

#include "app/request.h"

// Each gives the exit status, and throws Error for bad flags or input.
namespace tideline::app {

int openCommand(const Request& request);
int runCommand(const Request& request);
int inspectCommand(const Request& request);
int explainCommand(const Request& request);
int diffCommand(const Request& request);

} // namespace tideline::app
