#pragma once

#include "ui/state/job_runner.h"

class QProgressBar;
class QWidget;

namespace tideline::ui {

/// It shows while the jobs are busy.
QProgressBar* makeProgressBar(JobRunner& jobs);
/// What the jobs are doing, how far they are, and a button to cancel. It shows only for work that takes a while.
QWidget* makeProgressRow(JobRunner& jobs, const std::function<void()>& cancel);

} // namespace tideline::ui
