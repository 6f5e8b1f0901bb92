#include "ui/forms/fault_list.h"

#include "core/base/enum_names.h"

#include <QBoxLayout>
#include <QCheckBox>

#include <algorithm>

namespace tideline::ui {

FaultList::FaultList(const std::vector<std::string>& given, const std::function<void()>& edited) {
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(0, 0, 4, 0);
    column->setSpacing(2);
    // Faults strike in their order, so the given ones keep theirs.
    for (const std::string& fault : given)
        add(parseFault(fault), true, edited);
    for (std::size_t i = 0; i < namesOf(FaultKind{}).size(); ++i) {
        const auto kind = static_cast<FaultKind>(i);
        if (std::ranges::none_of(entries_, [kind](const auto& entry) { return entry.second->value().kind == kind; }))
            add({kind}, false, edited);
    }
    column->addStretch();
}

void FaultList::add(const Fault& fault, bool on, const std::function<void()>& edited) {
    const FaultInfo& info = infoOf(fault.kind);
    auto* box = new QCheckBox(qs(info.label));
    box->setObjectName(qs(nameOf(fault.kind)));
    box->setAccessibleDescription(qs(info.help));
    box->setFont(scaledFont(font(), 1, QFont::DemiBold));
    box->setChecked(on);
    QLabel* help = makeParagraph(qs(info.help), "muted");
    help->setContentsMargins(20, 0, 0, 6);
    auto rows = info.settings;
    for (auto& [name, otherwise] : rows)
        otherwise = otherwise.starts_with('(') ? otherwise.substr(1, otherwise.size() - 2) : otherwise;
    auto* form = new ValueForm<Fault>(fault, rows, box->objectName() + ".", edited);
    form->setContentsMargins(20, 0, 0, 10);
    for (QWidget* widget : std::initializer_list<QWidget*>{box, help, form})
        layout()->addWidget(widget);
    form->setVisible(on);
    connect(box, &QCheckBox::toggled, form, &QWidget::setVisible);
    connect(box, &QCheckBox::toggled, this, edited);
    entries_.emplace_back(box, form);
}

std::vector<Fault> FaultList::faults() const {
    std::vector<Fault> chosen;
    for (const auto& [box, form] : entries_) {
        if (!box->isChecked())
            continue;
        if (!form->valid())
            throw Error("a setting under " + inQuotes(box->text().toStdString()) + " cannot be read");
        chosen.push_back(parseFault(toString(form->value())));
    }
    return chosen;
}

} // namespace tideline::ui
