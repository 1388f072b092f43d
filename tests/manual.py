#!/usr/bin/env python3
"""Keeps the manual true: manual.py VARIATE [--update] [PAGE...]

In a ```console block, each line that starts with "$ variate" is run from the project's root, and
the lines after it must be what it prints. A block that ends in "..." may stop early.
"""
import re
import shlex
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
EXAMPLE = re.compile(r"^\$ variate (.*)\n((?:(?!\$ |```).*\n)*)", re.MULTILINE)


def output_of(variate: Path, arguments: str, shown: str) -> str:
    done = subprocess.run([variate, *shlex.split(arguments)], cwd=ROOT, encoding="utf-8",
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    if not shown.endswith("...\n"):
        return done.stdout
    return "".join(done.stdout.splitlines(True)[:shown.count("\n") - 1]) + "...\n"


def main() -> int:
    variate = Path(sys.argv[1]).resolve()
    pages = [Path(word) for word in sys.argv[2:] if word != "--update"]
    passed = failed = 0
    for page in pages or [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]:
        text = page.read_text(encoding="utf-8")
        for example in reversed(list(EXAMPLE.finditer(text))):
            actual = output_of(variate, example[1], example[2])
            if "--update" in sys.argv:
                text = text[:example.start(2)] + actual + text[example.end(2):]
                page.write_text(text, encoding="utf-8")
            elif actual != example[2]:
                print(f"{page.name}: variate {example[1]} now prints:\n{actual}")
                failed += 1
                continue
            passed += 1
    print(f"manual: {passed} passed, {failed} failed")
    return 1 if failed or not passed else 0


if __name__ == "__main__":
    sys.exit(main())
