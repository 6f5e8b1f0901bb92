// Qt 6.4's moc fails on standard headers such as <chrono> unless the library's own macros are known before them.
#include <cstddef>
