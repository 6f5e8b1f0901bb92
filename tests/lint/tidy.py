"""Runs clang-tidy on the named sources, many to a translation unit.

Most of its time goes into the headers of Qt and the standard library, and a batch pays for those once. A source that a
batch complains about is checked again alone, and only that verdict counts.
"""

import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / "build"
BATCH = 20
TIDY = ["clang-tidy-16", "--quiet", "--extra-arg=-Wno-unknown-warning-option"]
# Every command and every test defines one of these.
RENAMED = ("registration", "registered")
ENTRIES = {Path(entry["file"]): entry for entry in json.loads((BUILD / "compile_commands.json").read_text())}


def stamp_of(source: Path) -> Path:
    return BUILD / "tidy" / source.relative_to(ROOT)


def has_passed(source: Path) -> bool:
    """Its object file changes with anything that it includes."""
    if source not in ENTRIES or not stamp_of(source).exists():
        return False
    words = shlex.split(ENTRIES[source]["command"])
    inputs = [BUILD / words[words.index("-o") + 1], ROOT / ".clang-tidy", ROOT / "tests/.clang-tidy"]
    return all(path.stat().st_mtime < stamp_of(source).stat().st_mtime for path in inputs)


def flags_of(source: Path) -> tuple[str, ...]:
    return tuple(shlex.split(ENTRIES[source]["command"].partition(" -o ")[0])[1:])


def must_be_alone(source: Path) -> bool:
    """The checks for repeated includes and unused using-declarations look only at the main file."""
    text = source.read_text()
    includes = re.findall(r"^#include (.*)", text, re.MULTILINE)
    declares = re.search(r"^using [\w:]+::\w+;", text, re.MULTILINE)
    return source not in ENTRIES or bool(declares) or "int main(" in text or len(includes) != len(set(includes))


def private_names(source: Path) -> set[str]:
    """Roughly: a clash that this misses only costs time."""
    blocks = re.findall(r"^namespace \{\n(.*?)^\} // namespace$", source.read_text(), re.DOTALL | re.MULTILINE)
    text = "".join(blocks)
    types = re.findall(r"^(?:class|struct|enum class|enum|using) (\w+)", text, re.MULTILINE)
    others = re.findall(r"^(?!template|using)[A-Za-z].*?(\w+)(?:\(|\{| =|\[)", text, re.MULTILINE)
    return {*types, *others} - set(RENAMED)


def batches_of(sources: list[Path]) -> list[list[Path]]:
    alone = [[source] for source in sources if must_be_alone(source)]
    groups: dict[tuple[str, ...], list[tuple[list[Path], set[str]]]] = {}
    for source in sources:
        if [source] in alone:
            continue
        names = private_names(source)
        batches = groups.setdefault(flags_of(source), [])
        for members, taken in batches:
            if len(members) < BATCH and not taken & names:
                members.append(source)
                taken |= names
                break
        else:
            batches.append(([source], names))
    return [members for batches in groups.values() for members, _ in batches] + alone


def run_together(sources: list[Path]) -> subprocess.CompletedProcess[str]:
    # It lies beside the sources, so that the same .clang-tidy applies.
    with tempfile.NamedTemporaryFile("w", dir=sources[0].parent, prefix=".batch", suffix=".cc") as unit:
        for number, source in enumerate(sources):
            unit.writelines(f"#define {name} {name}{number}\n" for name in RENAMED)
            unit.write(f'#include "{source}"\n')
            unit.writelines(f"#undef {name}\n" for name in RENAMED)
        unit.flush()
        ours = r"--header-filter=/(app|core|tests|ui)/([a-z]+/)?[a-z_0-9]+\.(h|cpp)$"
        command = [*TIDY, ours, unit.name, "--", *flags_of(sources[0]), "-Wno-error"]
        return subprocess.run(command, capture_output=True, text=True, check=False)


def check(sources: list[Path]) -> bool:
    if len(sources) == 1:
        result = subprocess.run([*TIDY, "-p", BUILD, sources[0]], capture_output=True, text=True, check=False)
        if result.returncode != 0:
            print(result.stdout + result.stderr, flush=True)
            return False
    elif (result := run_together(sources)).returncode != 0:
        blamed = [source for source in sources if re.search(re.escape(str(source)) + r"[:\d]+ error", result.stdout)]
        suspects = blamed or sources
        rest = [source for source in sources if source not in suspects]
        verdicts = [check([source]) for source in suspects]
        return (not rest or check(rest)) and all(verdicts)
    for source in sources:
        print("clang-tidy", source.relative_to(ROOT), flush=True)
        stamp_of(source).parent.mkdir(parents=True, exist_ok=True)
        stamp_of(source).touch()
    return True


def main() -> int:
    sources = [source for source in sorted(Path(name).resolve() for name in sys.argv[1:]) if not has_passed(source)]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        verdicts = list(pool.map(check, batches_of(sources)))
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
