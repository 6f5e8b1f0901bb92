#pragma once

// The library's public API. docs/library.md lists the names that are promised; the rest may change.

#include "core/analysis/run/run.h"
#include "core/base/error.h"
#include "core/base/version.h"
#include "core/settings/scenario.h"
#include "core/source/io/mapping_guard.h"
#include "core/source/load/log_reader.h"
#include "core/store/run_folder.h"
#include "core/store/scenario_file.h"
